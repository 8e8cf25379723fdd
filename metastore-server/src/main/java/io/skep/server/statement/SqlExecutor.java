package io.skep.server.statement;

import io.skep.copy.job.Loads;
import io.skep.core.Metastore;
import io.skep.core.auth.access.Access;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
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
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import io.skep.sql.grammar.StatementParser.AddConstraintContext;
import io.skep.sql.grammar.StatementParser.ChangeColumnContext;
import io.skep.sql.grammar.StatementParser.CompactContext;
import io.skep.sql.grammar.StatementParser.CreateDatabaseContext;
import io.skep.sql.grammar.StatementParser.CreateTableContext;
import io.skep.sql.grammar.StatementParser.DescribeContext;
import io.skep.sql.grammar.StatementParser.DropConstraintContext;
import io.skep.sql.grammar.StatementParser.DropDatabaseContext;
import io.skep.sql.grammar.StatementParser.DropIdContext;
import io.skep.sql.grammar.StatementParser.DropTableContext;
import io.skep.sql.grammar.StatementParser.GrantContext;
import io.skep.sql.grammar.StatementParser.GrantRoleContext;
import io.skep.sql.grammar.StatementParser.IdentifierContext;
import io.skep.sql.grammar.StatementParser.JobCommandContext;
import io.skep.sql.grammar.StatementParser.LoadCommandContext;
import io.skep.sql.grammar.StatementParser.NameContext;
import io.skep.sql.grammar.StatementParser.PurgeDroppedDatabaseContext;
import io.skep.sql.grammar.StatementParser.PurgeDroppedTableContext;
import io.skep.sql.grammar.StatementParser.RoleCommandContext;
import io.skep.sql.grammar.StatementParser.SetOwnerContext;
import io.skep.sql.grammar.StatementParser.ShowCreateTableContext;
import io.skep.sql.grammar.StatementParser.ShowDatabasesContext;
import io.skep.sql.grammar.StatementParser.ShowGrantsContext;
import io.skep.sql.grammar.StatementParser.ShowRolesContext;
import io.skep.sql.grammar.StatementParser.ShowSourcesContext;
import io.skep.sql.grammar.StatementParser.ShowTablesContext;
import io.skep.sql.grammar.StatementParser.StartJobContext;
import io.skep.sql.grammar.StatementParser.UndropDatabaseContext;
import io.skep.sql.grammar.StatementParser.UndropTableContext;
import io.skep.sql.grammar.StatementVisitor;
import io.skep.upkeep.job.TableJobs;
import org.antlr.v4.runtime.tree.AbstractParseTreeVisitor;
import org.jspecify.annotations.Nullable;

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
  private final GrantStatements grants;
  private final DatabaseStatements databases;
  private final TableStatements tables;
  private final ConstraintStatements constraints;
  private final UndropStatements undrops;
  private final CompactStatement compactions;
  private final ShowStatements show;
  private final LoadStatements loads;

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
    this.log = log;
    this.informationSchema = informationSchema;
    this.maxRows = settings.get(QuerySettings.SQL_MAX_ROWS);
    this.grants =
        new GrantStatements(
            settings,
            metastore.warehouse,
            metastore.roles,
            metastore.privileges,
            metastore.resourceGrants,
            metastore.alterTable,
            metastore.databaseDdl);
    this.databases = new DatabaseStatements(metastore.databaseDdl, dropNotices);
    this.tables =
        new TableStatements(
            access, metastore.constraints, iceberg, dropNotices, metastore.tableReads);
    this.constraints =
        new ConstraintStatements(access, metastore.constraints, metastore.tableReads);
    this.undrops = new UndropStatements(metastore.undrop, metastore.purgeDropped);
    this.compactions = new CompactStatement(metastore.compactions);
    this.show =
        new ShowStatements(
            settings,
            access,
            metastore.catalogs,
            metastore.databases,
            metastore.constraints,
            iceberg,
            new Descriptions(metastore.postgres),
            informationSchema,
            metastore.tableListings,
            metastore.tableReads);
    this.loads = new LoadStatements(loads, jobs);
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
    loads.close();
  }

  private StatementResult answer(AuditEntry action, String sql, boolean mayWait) {
    if (sql.length() > LONG_STATEMENT) {
      long perToken = Select.isQuery(sql) ? HEAP_PER_QUERY_TOKEN : HEAP_PER_PARSED_TOKEN;
      Reservation.current()
          .grow((long) sql.length() * HEAP_PER_CHARACTER + perToken * Select.countTokens(sql));
    }
    if (CopyInto.isCopy(sql)) {
      return loads.copy(action.caller(), sql, mayWait, action);
    }
    if (Select.isQuery(sql)) {
      action.is("select", false);
      return StatementResult.ready(informationSchema.select(action.caller(), new Select(sql)));
    }
    return Statements.parse(sql).accept(new Dispatch(sql, action, mayWait));
  }

  /**
   * Gives each statement of the grammar its audit action, and then runs it. The visitor interface
   * is generated, so a new statement does not compile until it has a method here.
   */
  private final class Dispatch extends AbstractParseTreeVisitor<StatementResult>
      implements StatementVisitor<StatementResult> {
    private final String sql;
    private final AuditEntry action;
    private final Caller caller;
    private final boolean mayWait;

    Dispatch(String sql, AuditEntry action, boolean mayWait) {
      this.sql = sql;
      this.action = action;
      this.caller = action.caller();
      this.mayWait = mayWait;
    }

    @Override
    public StatementResult visitCreateDatabase(CreateDatabaseContext statement) {
      onDatabase("create_database", statement.name());
      return ready(databases.create(caller, statement));
    }

    @Override
    public StatementResult visitDropDatabase(DropDatabaseContext statement) {
      onDatabase("drop_database", statement.name()).with("cascade", statement.cascade != null);
      return ready(databases.drop(caller, statement));
    }

    @Override
    public StatementResult visitCreateTable(CreateTableContext statement) {
      onTable("create_table", true, statement.name());
      return ready(tables.create(caller, statement));
    }

    @Override
    public StatementResult visitDropTable(DropTableContext statement) {
      onTable("drop_table", true, statement.name()).with("purge", statement.purge != null);
      return ready(tables.drop(caller, statement));
    }

    @Override
    public StatementResult visitUndropTable(UndropTableContext statement) {
      onTable("undrop_table", true, statement.name(0))
          .with("id", id(statement.dropId()))
          .with("to", statement.name(1) == null ? null : statement.name(1).getText());
      return ready(undrops.table(caller, statement));
    }

    @Override
    public StatementResult visitUndropDatabase(UndropDatabaseContext statement) {
      onDatabase("undrop_database", statement.name()).with("id", id(statement.dropId()));
      return ready(undrops.database(caller, statement));
    }

    @Override
    public StatementResult visitPurgeDroppedTable(PurgeDroppedTableContext statement) {
      onTable("purge_dropped_table", true, statement.name()).with("id", id(statement.dropId()));
      return ready(undrops.purgeTable(caller, statement));
    }

    @Override
    public StatementResult visitPurgeDroppedDatabase(PurgeDroppedDatabaseContext statement) {
      onDatabase("purge_dropped_database", statement.name()).with("id", id(statement.dropId()));
      return ready(undrops.purgeDatabase(caller, statement));
    }

    @Override
    public StatementResult visitAddConstraint(AddConstraintContext statement) {
      onTable("add_constraint", true, statement.name());
      // The rule's first identifier is a name only if the word CONSTRAINT precedes it.
      if (statement.tableConstraint().getChild(1) instanceof IdentifierContext name) {
        action.with("constraint", SqlText.identifier(name));
      }
      return ready(constraints.add(caller, statement));
    }

    @Override
    public StatementResult visitChangeColumn(ChangeColumnContext statement) {
      onTable("change_column", true, statement.name())
          .with("column", SqlText.identifier(statement.identifier()));
      return ready(constraints.addToColumn(caller, statement));
    }

    @Override
    public StatementResult visitDropConstraint(DropConstraintContext statement) {
      onTable("drop_constraint", true, statement.name())
          .with("constraint", SqlText.identifier(statement.identifier()));
      return ready(constraints.drop(caller, statement));
    }

    @Override
    public StatementResult visitCompact(CompactContext statement) {
      onTable("compact", true, statement.name());
      return ready(compactions.run(caller, statement));
    }

    @Override
    public StatementResult visitShowDatabases(ShowDatabasesContext statement) {
      action.is("show_databases", false);
      return ready(show.databases(caller, statement));
    }

    @Override
    public StatementResult visitShowTables(ShowTablesContext statement) {
      action.is("show_tables", false);
      return ready(show.tables(caller, statement));
    }

    @Override
    public StatementResult visitShowCreateTable(ShowCreateTableContext statement) {
      onTable("show_create_table", false, statement.name());
      return ready(show.createTable(caller, statement));
    }

    @Override
    public StatementResult visitDescribe(DescribeContext statement) {
      onTable("describe", false, statement.name());
      return ready(show.describe(caller, statement));
    }

    @Override
    public StatementResult visitShowSources(ShowSourcesContext statement) {
      action.is("show_sources", false);
      return ready(show.sources(caller));
    }

    @Override
    public StatementResult visitLoadCommand(LoadCommandContext statement) {
      return loads.run(statement.verb, "load", statement.string(), mayWait, action);
    }

    @Override
    public StatementResult visitStartJob(StartJobContext statement) {
      NameContext table = JobParser.tableIn(statement);
      onTable("start_job", true, table);
      return loads.startJob(table, sql, statement.background() == null, mayWait, action);
    }

    @Override
    public StatementResult visitJobCommand(JobCommandContext statement) {
      return loads.run(statement.verb, "job", statement.string(), mayWait, action);
    }

    // These four hold only names, so their whole text is safe to log.

    @Override
    public StatementResult visitGrant(GrantContext statement) {
      action.is("grant", true).with("statement", SqlText.source(statement));
      return ready(grants.change(caller, statement));
    }

    @Override
    public StatementResult visitGrantRole(GrantRoleContext statement) {
      action.is("grant_role", true).with("statement", SqlText.source(statement));
      return ready(grants.changeRole(caller, statement));
    }

    @Override
    public StatementResult visitRoleCommand(RoleCommandContext statement) {
      action.is("role_command", true).with("statement", SqlText.source(statement));
      return ready(grants.role(caller, statement));
    }

    @Override
    public StatementResult visitSetOwner(SetOwnerContext statement) {
      AuditEntry named =
          statement.table == null
              ? onDatabase("set_owner", statement.name())
              : onTable("set_owner", true, statement.name());
      named.with("statement", SqlText.source(statement));
      return ready(grants.setOwner(caller, statement));
    }

    @Override
    public StatementResult visitShowGrants(ShowGrantsContext statement) {
      action.is("show_grants", false);
      return ready(grants.show(caller, statement));
    }

    @Override
    public StatementResult visitShowRoles(ShowRolesContext statement) {
      action.is("show_roles", false);
      return ready(grants.showRoles());
    }

    /** Records the name as written first, so that it is still logged if parsing it fails. */
    private AuditEntry onTable(String what, boolean changes, NameContext name) {
      return action
          .is(what, changes)
          .with("object", name.getText())
          .with("object", ObjectNames.table(name));
    }

    private AuditEntry onDatabase(String what, NameContext name) {
      return action
          .is(what, true)
          .with("object", name.getText())
          .with("object", ObjectNames.database(name));
    }

    private StatementResult ready(QueryResult result) {
      return StatementResult.ready(result.limitedTo(maxRows));
    }

    private static @Nullable String id(@Nullable DropIdContext clause) {
      return clause == null ? null : clause.INTEGER().getText();
    }
  }
}
