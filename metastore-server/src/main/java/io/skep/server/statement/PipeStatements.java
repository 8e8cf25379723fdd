package io.skep.server.statement;

import io.skep.copy.pipe.PipeDefinition;
import io.skep.copy.pipe.Pipes;
import io.skep.copy.statement.CopyParser;
import io.skep.copy.statement.CopyStatement;
import io.skep.core.model.Caller;
import io.skep.core.model.DatabaseKey;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.infoschema.query.InformationSchema;
import io.skep.infoschema.query.QueryResult;
import io.skep.server.audit.AuditEntry;
import io.skep.sql.Select;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.AlterPipeContext;
import io.skep.sql.grammar.StatementParser.CreatePipeContext;
import io.skep.sql.grammar.StatementParser.DropPipeContext;
import io.skep.sql.grammar.StatementParser.PeriodContext;
import io.skep.sql.grammar.StatementParser.ShowPipesContext;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Predicate;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** CREATE, ALTER and DROP PIPE, and SHOW PIPES. */
record PipeStatements(Pipes pipes, InformationSchema informationSchema) {
  private static final Duration LONGEST_PERIOD = Duration.ofDays(7);

  /** SHOW PIPES reads the view, so that both show a user the same pipes. */
  private static final String SHOW =
      """
      SELECT pipe_schema, pipe_name, table_schema || '.' || table_name AS table_name, state,
             lag_seconds, files_waiting, files_set_aside, last_load_at, last_error
      FROM information_schema.pipes %s ORDER BY pipe_catalog, pipe_schema, pipe_name
      """;

  QueryResult create(Caller caller, CreatePipeContext statement, String sql, AuditEntry action) {
    TableKey name = ObjectNames.writableTable(statement.name());
    CopyStatement copy = CopyParser.parse(sql);
    action.with("to", copy.table()).with("source", copy.location());
    PipeDefinition pipe =
        new PipeDefinition(
            name,
            period(statement.every, "EVERY", 1, PipeDefinition.DEFAULT_EVERY),
            period(statement.settle, "SETTLE", 0, PipeDefinition.DEFAULT_SETTLE),
            sql.strip());
    return IfExists.unless(
        statement.ifNotExists(),
        Failure.ALREADY_EXISTS,
        () -> done("Created", name).withNotices(pipes.create(caller, pipe)));
  }

  QueryResult alter(Caller caller, AlterPipeContext statement) {
    TableKey name = ObjectNames.table(statement.name());
    switch (statement.verb.getText().toLowerCase(Locale.ROOT)) {
      case "pause" -> {
        pipes.pause(caller, name);
        return done("Paused", name);
      }
      case "resume" -> {
        pipes.resume(caller, name);
        return done("Resumed", name);
      }
      default -> {
        pipes.refresh(caller, name);
        return done("Refreshed", name);
      }
    }
  }

  QueryResult drop(Caller caller, DropPipeContext statement) {
    TableKey name = ObjectNames.table(statement.name());
    return IfExists.unless(
        statement.ifExists(),
        Failure.NOT_FOUND,
        () -> {
          pipes.drop(caller, name);
          return done("Dropped", name);
        });
  }

  QueryResult show(Caller caller, ShowPipesContext statement) {
    String where = "";
    if (statement.name() != null) {
      DatabaseKey database = ObjectNames.database(statement.name());
      where =
          "WHERE pipe_catalog = %s AND pipe_schema = %s"
              .formatted(literal(database.catalog()), literal(database.name()));
    }
    QueryResult all = informationSchema.select(caller, new Select(SHOW.formatted(where)));
    Predicate<String> matches = ShowStatements.matcher(statement.pattern());
    return new QueryResult(
        all.columns(),
        all.rows().stream().filter(row -> matches.test(String.valueOf(row.get(1)))).toList(),
        all.truncated(),
        all.notices(),
        null);
  }

  /** In standard SQL, where a backslash is data. */
  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private static QueryResult done(String verb, TableKey name) {
    return QueryResult.done("%s pipe %s.".formatted(verb, ObjectNames.write(name)));
  }

  private static Duration period(
      @Nullable PeriodContext clause, String word, int leastSeconds, Duration otherwise) {
    if (clause == null) {
      return otherwise;
    }
    long count = NumberUtils.toInt(clause.INTEGER().getText(), Integer.MAX_VALUE);
    Duration period =
        clause.minutes == null ? Duration.ofSeconds(count) : Duration.ofMinutes(count);
    if (period.toSeconds() < leastSeconds || period.compareTo(LONGEST_PERIOD) > 0) {
      throw StatementException.at(
          clause.start,
          "%s must be from %d s to %d days",
          word,
          leastSeconds,
          LONGEST_PERIOD.toDays());
    }
    return period;
  }
}
