package io.skep.server.statement;

import io.skep.copy.job.Loads;
import io.skep.core.Metastore;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.model.Settings;
import io.skep.iceberg.IcebergTables;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import io.skep.sql.grammar.StatementParser.AddConstraintContext;
import io.skep.sql.grammar.StatementParser.AlterColumnsContext;
import io.skep.sql.grammar.StatementParser.IdentifierContext;
import io.skep.sql.grammar.StatementParser.NameContext;
import io.skep.sql.grammar.StatementParser.RollbackTableContext;
import io.skep.sql.grammar.StatementParser.StartJobContext;
import io.skep.sql.grammar.StatementParser.StatementContext;
import io.skep.upkeep.convert.Converter;
import io.skep.upkeep.job.TableJob;
import io.skep.upkeep.optimize.Optimize;
import io.skep.upkeep.vacuum.Vacuums;
import io.skep.upkeep.validate.Validate;
import org.antlr.v4.runtime.ParserRuleContext;

/** Makes a job of a long statement's text. */
public final class JobParser {
  private final Settings settings;
  private final Constraints constraints;
  private final AddedConstraints additions;
  private final IcebergTables iceberg;
  private final SnapshotStatements snapshots;
  private final Vacuums vacuums;
  private final Converter converter;

  public JobParser(Metastore metastore, IcebergTables iceberg, Loads loads) {
    this.snapshots = SqlExecutor.snapshots(metastore, iceberg, loads);
    this.settings = metastore.settings;
    this.constraints = metastore.constraints;
    this.additions = new AddedConstraints(metastore.access, constraints, metastore.tableReads);
    this.iceberg = iceberg;
    this.converter =
        new Converter(
            settings,
            metastore.postgres,
            metastore.warehouse,
            metastore.tables,
            metastore.partitions,
            metastore.locks,
            iceberg,
            metastore.convertTable);
    this.vacuums = new Vacuums(metastore.warehouse, iceberg, converter);
  }

  public TableJob parse(String sql) {
    StatementContext statement = Statements.parse(sql);
    if (statement instanceof AddConstraintContext || statement instanceof AlterColumnsContext) {
      return new Validate(
          constraints, null, (caller, key) -> additions.read(caller, key, statement).toThrift());
    }
    if (statement instanceof RollbackTableContext rollback) {
      return snapshots.job(rollback);
    }
    if (statement instanceof StartJobContext start && start.job().validate() != null) {
      IdentifierContext name = start.job().validate().constraint;
      return new Validate(constraints, name == null ? null : SqlText.identifier(name), null);
    }
    if (statement instanceof StartJobContext start && start.job().optimize() != null) {
      return new Optimize(settings, iceberg, UpkeepStatements.optimize(start.job().optimize()));
    }
    if (statement instanceof StartJobContext start && start.job().vacuum() != null) {
      return UpkeepStatements.vacuum(vacuums, start.job().vacuum());
    }
    if (statement instanceof StartJobContext start && start.job().convert() != null) {
      boolean dryRun = start.job().convert().dryRun() != null;
      return start.job().convert().iceberg != null
          ? converter.toIceberg(dryRun)
          : converter.toHive(dryRun);
    }
    throw StatementException.at(statement.start, "this statement is not supported");
  }

  /** The table that the statement is about. */
  static NameContext tableIn(StartJobContext statement) {
    return statement.job().getChild(ParserRuleContext.class, 0).getChild(NameContext.class, 0);
  }
}
