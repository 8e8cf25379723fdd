package io.skep.copy.rule;

import io.skep.copy.batch.Notes;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.model.Caller;
import java.time.Instant;
import java.util.List;

/** Compiles the expressions of a load's SELECT, anew for each file, since files differ in type. */
public final class SelectCompiler {
  private final Functions functions;
  private final CopyOptions options;

  SelectCompiler(Functions functions, CopyOptions options) {
    this.functions = functions;
    this.options = options;
  }

  /** For expressions whose types matter, and whose values do not. */
  public static SelectCompiler forTypes(CopyOptions options) {
    return new SelectCompiler(new Functions(Instant.EPOCH, Caller.ANONYMOUS), options);
  }

  /** The operands are in the order of their columns in the file's batches. */
  public FileSelect forFile(String name, List<FileOperand> operands, Notes notes) {
    return new FileSelect(name, operands, functions, options, notes);
  }
}
