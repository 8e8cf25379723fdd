package io.skep.server.statement;

import io.skep.copy.history.Checkpoints;
import io.skep.copy.job.Loads;
import io.skep.copy.job.TableDefiner;
import io.skep.core.Metastore;
import io.skep.core.auth.access.Access;
import io.skep.core.catalog.constraint.ConstraintUses;
import io.skep.core.memory.Reservation;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Settings;
import io.skep.iceberg.IcebergTables;
import io.skep.infoschema.catalog.Descriptions;
import io.skep.infoschema.query.InformationSchema;
import io.skep.infoschema.query.QueryResult;
import io.skep.infoschema.query.QuerySettings;
import io.skep.server.audit.AuditEntry;
import io.skep.server.audit.CallLog;
import io.skep.sql.CopyInto;
import io.skep.sql.Select;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import io.skep.sql.grammar.StatementParser.QueryContext;
import io.skep.upkeep.alter.DefinitionChanges;
import io.skep.upkeep.alter.SchemaChanges;
import io.skep.upkeep.alter.SnapshotEdits;
import io.skep.upkeep.job.TableJobs;
import io.skep.upkeep.query.TableQueries;
import java.util.Optional;

/** Runs one statement. A fault is a {@link StatementException} or a {@link MetastoreException}. */
public final class SqlExecutor implements AutoCloseable {
  /** A shorter statement's tokens are not worth counting. */
  private static final int LONG_STATEMENT = 1_000;

  private static final int HEAP_PER_CHARACTER = 16;

  /** A query is only split into tokens. Other statements get a parse tree. */
  private static final int HEAP_PER_QUERY_TOKEN = 160;

  private static final int HEAP_PER_PARSED_TOKEN = 600;

  private final CallLog log;
  private final InformationSchema informationSchema;
  private final int maxRows;
  private final SelectStatement tableSelects;
  private final SourceStatements files;
  private final Topics topics;

  public SqlExecutor(
      Metastore metastore,
      InformationSchema informationSchema,
      IcebergTables iceberg,
      Loads loads,
      TableJobs jobs,
      CallLog log) {
    Settings settings = metastore.settings;
    Access access = metastore.access;
    DropNotices dropNotices = new DropNotices(settings);
    Descriptions descriptions = new Descriptions(metastore.postgres);
    this.log = log;
    this.informationSchema = informationSchema;
    this.maxRows = settings.get(QuerySettings.SQL_MAX_ROWS);
    GrantStatements grants =
        new GrantStatements(
            settings,
            metastore.warehouse,
            metastore.roles,
            metastore.privileges,
            metastore.resourceGrants,
            metastore.alterTable,
            metastore.databaseDdl);
    DatabaseStatements databases = new DatabaseStatements(metastore.databaseDdl, dropNotices);
    TableStatements tables = tables(metastore, iceberg);

    UndropStatements undrops = new UndropStatements(metastore.undrop, metastore.purgeDropped);
    CompactStatement compactions = new CompactStatement(metastore.compactions);
    ShowStatements show =
        new ShowStatements(
            settings,
            access,
            metastore.catalogs,
            metastore.databases,
            metastore.constraints,
            iceberg,
            descriptions,
            informationSchema,
            metastore.tableListings,
            metastore.tableReads);
    SchemaChanges schemas =
        new SchemaChanges(access, iceberg, metastore.constraints, constraintUses(metastore));
    AddedConstraints additions =
        new AddedConstraints(access, metastore.constraints, metastore.tableReads);
    ConstraintStatements constraints =
        new ConstraintStatements(
            settings, metastore.constraints, metastore.tableReads, additions, schemas);
    this.topics =
        new Topics(
            grants,
            databases,
            tables,
            new ColumnStatements(settings, access, metastore.constraints, schemas),
            new AlterStatements(definitionChanges(metastore, iceberg), iceberg),
            snapshots(metastore, iceberg, loads),
            constraints,
            undrops,
            compactions,
            show,
            new PipeStatements(loads.pipes(), informationSchema),
            new LoadStatements(loads, jobs));
    this.files = new SourceStatements(settings, loads.previews());
    this.tableSelects =
        new SelectStatement(
            settings,
            metastore.tableReads,
            descriptions,
            new TableQueries(metastore.postgres, access, metastore.tableReads, iceberg));
  }

  /**
   * Runs the statement as the action's caller, and audits it. Unless it may wait, a statement that
   * would wait for a load returns its state at once.
   */
  public StatementResult run(AuditEntry action, String sql, boolean mayWait) {
    return log.around(action, () -> answer(action, sql, mayWait));
  }

  @Override
  public void close() {
    topics.loads().close();
  }

  private StatementResult answer(AuditEntry action, String sql, boolean mayWait) {
    if (sql.length() > LONG_STATEMENT) {
      long perToken = Select.isQuery(sql) ? HEAP_PER_QUERY_TOKEN : HEAP_PER_PARSED_TOKEN;
      Reservation.current()
          .grow((long) sql.length() * HEAP_PER_CHARACTER + perToken * Select.countTokens(sql));
    }
    if (CopyInto.isRetry(sql)) {
      return topics.loads().retry(sql, mayWait, action);
    }
    Optional<CopyInto.Kind> kind = CopyInto.kindOf(sql);
    if (kind.isPresent()) {
      return switch (kind.get()) {
        case COPY -> topics.loads().copy(action.caller(), sql, mayWait, action);
        case LIST -> StatementResult.ready(files.list(sql, action));
        case DESCRIBE -> StatementResult.ready(files.describe(sql, action));
        case SELECT -> StatementResult.ready(files.select(sql, action));
      };
    }
    if (Select.isQuery(sql)) {
      action.is("select", false);
      return StatementResult.ready(select(action, sql));
    }
    return Statements.parse(sql).accept(new Dispatch(topics, maxRows, sql, action, mayWait));
  }

  private QueryResult select(AuditEntry action, String sql) {
    Select query = new Select(sql);
    if (!tableSelects.readsTable(query)) {
      return informationSchema.select(action.caller(), query);
    }
    Reservation.current().grow((long) HEAP_PER_PARSED_TOKEN * Select.countTokens(sql));
    QueryContext parsed = SelectStatement.parse(sql);
    action.with("object", ObjectNames.table(parsed.name()));
    return tableSelects.run(action.caller(), parsed);
  }

  /** For the replicas that run loads, whether or not they serve SQL. */
  public static TableDefiner tableDefiner(Metastore metastore, IcebergTables iceberg) {
    return tables(metastore, iceberg)::define;
  }

  private static TableStatements tables(Metastore metastore, IcebergTables iceberg) {
    return new TableStatements(
        metastore.access,
        metastore.databases,
        metastore.constraints,
        iceberg,
        new DropNotices(metastore.settings),
        metastore.tableReads);
  }

  static SnapshotStatements snapshots(Metastore metastore, IcebergTables iceberg, Loads loads) {
    return new SnapshotStatements(
        metastore.settings,
        metastore.access,
        metastore.tableReads,
        iceberg,
        metastore.constraints,
        new SnapshotEdits(
            metastore.access,
            metastore.tableReads,
            metastore.tables,
            iceberg,
            constraintUses(metastore),
            new Checkpoints(metastore.postgres, metastore.tables, loads.targets())));
  }

  private static ConstraintUses constraintUses(Metastore metastore) {
    return new ConstraintUses(
        metastore.postgres, metastore.access, metastore.eventLog, metastore.pendingConstraints);
  }

  private static DefinitionChanges definitionChanges(Metastore metastore, IcebergTables iceberg) {
    return new DefinitionChanges(
        metastore.postgres,
        metastore.warehouse,
        metastore.access,
        metastore.eventLog,
        metastore.databases,
        metastore.tables,
        metastore.tableReads,
        metastore.alterTable,
        metastore.databaseDdl,
        iceberg);
  }
}
