package io.skep.server.statement;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.infoschema.query.QueryResult;
import java.util.Optional;
import java.util.function.Supplier;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** IF EXISTS and IF NOT EXISTS. They catch the change's own failure, so there is no race. */
final class IfExists {
  private IfExists() {}

  static QueryResult unless(
      @Nullable ParserRuleContext condition, Failure excused, Supplier<QueryResult> change) {
    try {
      return change.get();
    } catch (MetastoreException e) {
      return excuse(e, condition, excused);
    }
  }

  /** Empty if the check passes. */
  static Optional<QueryResult> refusal(
      @Nullable ParserRuleContext condition, Failure excused, Runnable check) {
    try {
      check.run();
      return Optional.empty();
    } catch (MetastoreException e) {
      return Optional.of(excuse(e, condition, excused));
    }
  }

  private static QueryResult excuse(
      MetastoreException fault, @Nullable ParserRuleContext condition, Failure excused) {
    if (condition == null || fault.failure() != excused) {
      throw fault;
    }
    return QueryResult.done(fault.getMessage() + ". Nothing changed.");
  }
}
