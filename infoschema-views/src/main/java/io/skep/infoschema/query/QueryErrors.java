package io.skep.infoschema.query;

import io.skep.core.model.Failure;
import io.skep.core.model.Settings;
import io.skep.sql.Select;
import io.skep.sql.StatementException;
import java.sql.SQLException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Puts PostgreSQL's errors in terms of the query that the user wrote. */
final class QueryErrors {
  private static final String SYNTAX_ERROR = "42601";
  private static final String UNKNOWN_TABLE = "42P01";
  private static final String NO_RIGHT = "42501";
  private static final String CANCELLED = "57014";

  private QueryErrors() {}

  static RuntimeException translate(
      SQLException failure, Select.Rendered rendered, Settings settings) {
    String state = String.valueOf(failure.getSQLState());
    ServerErrorMessage report =
        failure instanceof PSQLException known ? known.getServerErrorMessage() : null;
    if (state.equals(CANCELLED)) {
      return QuerySettings.timedOut(settings);
    }
    if (report == null || state.matches("(08|57|58|XX).*")) {
      return Failure.UNAVAILABLE.because(
          "PostgreSQL could not run the query: %s", failure.getMessage());
    }
    String message = String.valueOf(report.getMessage());
    if (report.getPosition() == 0) {
      return Failure.REFUSED.because("The query failed: %s", shown(message));
    }
    if (state.equals(SYNTAX_ERROR) && message.startsWith("syntax error")) {
      return Select.syntaxErrorAt(rendered.tokenAt(report.getPosition()));
    }
    String advice = report.getHint();
    if (advice == null && (state.equals(UNKNOWN_TABLE) || state.equals(NO_RIGHT))) {
      advice =
          "A query can only read the views that SHOW TABLES IN information_schema lists, or some rows of one table, as in SELECT * FROM db.t LIMIT 10. For anything more, use an engine such as Spark or Trino.";
    }
    return StatementException.at(
        rendered.tokenAt(report.getPosition()),
        "%s",
        shown(advice == null ? message : message + ". " + advice));
  }

  private static String shown(String message) {
    return message
        .replace(ViewSet.EVERYTHING.schema + ".", QueryNames.SHOWN_SCHEMA + ".")
        .replace(ViewSet.VIEWERS.schema + ".", QueryNames.SHOWN_SCHEMA + ".");
  }
}
