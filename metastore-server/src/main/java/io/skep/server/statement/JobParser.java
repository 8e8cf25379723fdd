package io.skep.server.statement;

import io.skep.core.Metastore;
import io.skep.core.model.Settings;
import io.skep.iceberg.IcebergTables;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import io.skep.sql.grammar.StatementParser.NameContext;
import io.skep.sql.grammar.StatementParser.StartJobContext;
import io.skep.sql.grammar.StatementParser.StatementContext;
import io.skep.upkeep.job.TableJob;
import org.antlr.v4.runtime.ParserRuleContext;

/** Makes a job of a long statement's text. */
public final class JobParser {
  private final Settings settings;

  public JobParser(Metastore metastore, IcebergTables iceberg) {
    this.settings = metastore.settings;
  }

  public TableJob parse(String sql) {
    StatementContext statement = Statements.parse(sql);
    throw StatementException.at(
        statement.start, "this statement is not supported: %s", settings.getClass());
  }

  /** The table that the statement is about. */
  static NameContext tableIn(StartJobContext statement) {
    return statement.job().getChild(ParserRuleContext.class, 0).getChild(NameContext.class, 0);
  }
}
