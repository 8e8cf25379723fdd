package io.skep.copy.statement;

import io.skep.sql.SqlText;
import io.skep.sql.grammar.StatementParser.ExpressionContext;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** The value of one item of a load's SELECT. */
public sealed interface Selected {
  /** A file's column, by its name in any letter case. */
  record Named(String name) implements Selected {}

  /** {@code $n}, from 1. */
  record Numbered(int position) implements Selected {}

  /** A literal, which is converted as a file's text is. Null stands for NULL. */
  record Constant(@Nullable String text, boolean quoted) implements Selected {}

  record FileName() implements Selected {}

  /** Only part of an expression. */
  record RowNumber() implements Selected {}

  /** Of one of the above. Any other cast is part of an expression. */
  record Cast(Selected value, Type type) implements Selected {}

  /** {@code *}, which fills by name the columns that no other item names. */
  record Star() implements Selected {}

  /**
   * Any other expression.
   *
   * @param uses each column of the file that it names, and the like
   */
  record Computed(ExpressionContext tree, List<Selected> uses) implements Selected {
    /** As it was written. */
    public String text() {
      return SqlText.source(tree);
    }
  }
}
