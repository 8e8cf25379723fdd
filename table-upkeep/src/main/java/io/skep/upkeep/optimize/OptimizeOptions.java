package io.skep.upkeep.optimize;

import io.skep.sql.grammar.StatementParser.ExpressionContext;
import org.jspecify.annotations.Nullable;

/**
 * What an OPTIMIZE asks for. A size that is null comes from the table's target size of files.
 *
 * @param partitions the condition of FOR PARTITIONS
 */
public record OptimizeOptions(
    boolean data,
    boolean manifests,
    boolean everyFile,
    @Nullable ExpressionContext partitions,
    @Nullable Long targetBytes,
    @Nullable Long minBytes,
    @Nullable Long maxBytes,
    @Nullable Integer minInputFiles,
    boolean dryRun) {
  public static final OptimizeOptions DEFAULTS =
      new OptimizeOptions(true, true, false, null, null, null, null, null, false);
}
