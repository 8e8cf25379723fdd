package io.skep.server.statement;

import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.JobOptionContext;
import io.skep.sql.grammar.StatementParser.OptimizeContext;
import io.skep.sql.grammar.StatementParser.VacuumContext;
import io.skep.upkeep.job.TableJob;
import io.skep.upkeep.optimize.OptimizeOptions;
import io.skep.upkeep.vacuum.OrphanRemoval;
import io.skep.upkeep.vacuum.SnapshotExpiry;
import io.skep.upkeep.vacuum.Vacuums;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Reads OPTIMIZE and VACUUM. */
final class UpkeepStatements {
  private static final int MEGABYTE_BITS = 20;
  private static final String TARGET = "target_file_size_mb";
  private static final String MIN = "min_file_size_mb";
  private static final String MAX = "max_file_size_mb";
  private static final String MIN_FILES = "min_input_files";

  private UpkeepStatements() {}

  static OptimizeOptions optimize(OptimizeContext statement) {
    Map<String, Integer> options = new HashMap<>();
    for (JobOptionContext option : statement.jobOption()) {
      String name = SqlText.identifier(option.identifier());
      if (!Set.of(TARGET, MIN, MAX, MIN_FILES).contains(name)) {
        throw StatementException.at(
            option.start,
            "OPTIMIZE has the options TARGET_FILE_SIZE_MB, MIN_FILE_SIZE_MB, MAX_FILE_SIZE_MB and MIN_INPUT_FILES");
      }
      if (options.put(name, number(option.INTEGER().getSymbol(), name.equals(MIN) ? 0 : 1))
          != null) {
        throw StatementException.at(option.start, "the option is given twice");
      }
    }
    if (statement.manifests != null && (statement.expression() != null || !options.isEmpty())) {
      throw StatementException.at(
          statement.manifests, "REWRITE MANIFESTS takes no condition or option");
    }
    return new OptimizeOptions(
        statement.manifests == null,
        statement.data == null,
        statement.all != null,
        statement.expression(),
        bytes(options.get(TARGET)),
        bytes(options.get(MIN)),
        bytes(options.get(MAX)),
        options.get(MIN_FILES),
        statement.dryRun() != null);
  }

  static TableJob vacuum(Vacuums vacuums, VacuumContext statement) {
    Instant olderThan =
        statement.olderThan() == null ? null : Clauses.instant(statement.olderThan().string());
    boolean dryRun = statement.dryRun() != null;
    return statement.orphans != null
        ? new OrphanRemoval(vacuums, olderThan, dryRun)
        : new SnapshotExpiry(
            vacuums,
            olderThan,
            statement.retained == null ? null : number(statement.retained, 1),
            dryRun);
  }

  private static int number(Token token, int least) {
    int number = NumberUtils.toInt(token.getText(), -1);
    if (number < least) {
      throw StatementException.at(
          token, "the number must be from %d to %d", least, Integer.MAX_VALUE);
    }
    return number;
  }

  private static @Nullable Long bytes(@Nullable Integer megabytes) {
    return megabytes == null ? null : (long) megabytes << MEGABYTE_BITS;
  }
}
