package io.skep.server.statement;

import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Creations;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.infoschema.query.QueryResult;
import io.skep.server.audit.AuditEntry;
import io.skep.sql.SqlText;
import io.skep.sql.grammar.StatementParser.AddConstraintContext;
import io.skep.sql.grammar.StatementParser.AlterColumnsContext;
import io.skep.sql.grammar.StatementParser.AlterLayoutContext;
import io.skep.sql.grammar.StatementParser.AlterPipeContext;
import io.skep.sql.grammar.StatementParser.AlterPropertiesContext;
import io.skep.sql.grammar.StatementParser.ColumnChangeContext;
import io.skep.sql.grammar.StatementParser.CommentOnContext;
import io.skep.sql.grammar.StatementParser.CompactContext;
import io.skep.sql.grammar.StatementParser.CreateDatabaseContext;
import io.skep.sql.grammar.StatementParser.CreatePipeContext;
import io.skep.sql.grammar.StatementParser.CreateTableAsContext;
import io.skep.sql.grammar.StatementParser.CreateTableContext;
import io.skep.sql.grammar.StatementParser.DescribeContext;
import io.skep.sql.grammar.StatementParser.DropConstraintContext;
import io.skep.sql.grammar.StatementParser.DropDatabaseContext;
import io.skep.sql.grammar.StatementParser.DropIdContext;
import io.skep.sql.grammar.StatementParser.DropPipeContext;
import io.skep.sql.grammar.StatementParser.DropTableContext;
import io.skep.sql.grammar.StatementParser.GrantContext;
import io.skep.sql.grammar.StatementParser.GrantRoleContext;
import io.skep.sql.grammar.StatementParser.IdentifierContext;
import io.skep.sql.grammar.StatementParser.JobCommandContext;
import io.skep.sql.grammar.StatementParser.LoadCommandContext;
import io.skep.sql.grammar.StatementParser.NameContext;
import io.skep.sql.grammar.StatementParser.PurgeDroppedDatabaseContext;
import io.skep.sql.grammar.StatementParser.PurgeDroppedTableContext;
import io.skep.sql.grammar.StatementParser.RenameTableContext;
import io.skep.sql.grammar.StatementParser.RoleCommandContext;
import io.skep.sql.grammar.StatementParser.RollbackTableContext;
import io.skep.sql.grammar.StatementParser.SetOwnerContext;
import io.skep.sql.grammar.StatementParser.ShowCreateTableContext;
import io.skep.sql.grammar.StatementParser.ShowDatabasesContext;
import io.skep.sql.grammar.StatementParser.ShowGrantsContext;
import io.skep.sql.grammar.StatementParser.ShowPipesContext;
import io.skep.sql.grammar.StatementParser.ShowRolesContext;
import io.skep.sql.grammar.StatementParser.ShowSnapshotsContext;
import io.skep.sql.grammar.StatementParser.ShowSourcesContext;
import io.skep.sql.grammar.StatementParser.ShowTablesContext;
import io.skep.sql.grammar.StatementParser.StartJobContext;
import io.skep.sql.grammar.StatementParser.StatementContext;
import io.skep.sql.grammar.StatementParser.TruncateTableContext;
import io.skep.sql.grammar.StatementParser.UndropDatabaseContext;
import io.skep.sql.grammar.StatementParser.UndropTableContext;
import io.skep.sql.grammar.StatementVisitor;
import java.util.Locale;
import org.antlr.v4.runtime.tree.AbstractParseTreeVisitor;
import org.jspecify.annotations.Nullable;

/**
 * Gives each statement of the grammar its audit action, and then runs it. The visitor interface is
 * generated, so a new statement does not compile until it has a method here.
 */
final class Dispatch extends AbstractParseTreeVisitor<StatementResult>
    implements StatementVisitor<StatementResult> {
  private final Topics topics;
  private final int maxRows;
  private final String sql;
  private final AuditEntry action;
  private final Caller caller;
  private final boolean mayWait;

  Dispatch(Topics topics, int maxRows, String sql, AuditEntry action, boolean mayWait) {
    this.topics = topics;
    this.maxRows = maxRows;
    this.sql = sql;
    this.action = action;
    this.caller = action.caller();
    this.mayWait = mayWait;
  }

  @Override
  public StatementResult visitCreateDatabase(CreateDatabaseContext statement) {
    onDatabase("create_database", statement.name());
    return ready(topics.databases().create(caller, statement));
  }

  @Override
  public StatementResult visitDropDatabase(DropDatabaseContext statement) {
    onDatabase("drop_database", statement.name()).with("cascade", statement.cascade != null);
    return ready(topics.databases().drop(caller, statement));
  }

  @Override
  public StatementResult visitCreateTable(CreateTableContext statement) {
    onTable("create_table", true, statement.name());
    return ready(topics.tables().create(caller, statement));
  }

  @Override
  public StatementResult visitCreateTableAs(CreateTableAsContext statement) {
    onTable("create_table_as", true, statement.name());
    CopyStatement load = Creations.parse(sql, ObjectNames.table(statement.name())).load();
    action.with("source", load.location());
    return IfExists.refusal(
            statement.ifNotExists(),
            Failure.ALREADY_EXISTS,
            () -> topics.tables().checkCreateAs(caller, statement))
        .map(this::ready)
        .orElseGet(() -> topics.loads().create(sql, load, mayWait, action));
  }

  @Override
  public StatementResult visitDropTable(DropTableContext statement) {
    onTable("drop_table", true, statement.name()).with("purge", statement.purge != null);
    return ready(topics.tables().drop(caller, statement));
  }

  @Override
  public StatementResult visitUndropTable(UndropTableContext statement) {
    onTable("undrop_table", true, statement.name(0))
        .with("id", id(statement.dropId()))
        .with("to", statement.name(1) == null ? null : statement.name(1).getText());
    return ready(topics.undrops().table(caller, statement));
  }

  @Override
  public StatementResult visitUndropDatabase(UndropDatabaseContext statement) {
    onDatabase("undrop_database", statement.name()).with("id", id(statement.dropId()));
    return ready(topics.undrops().database(caller, statement));
  }

  @Override
  public StatementResult visitPurgeDroppedTable(PurgeDroppedTableContext statement) {
    onTable("purge_dropped_table", true, statement.name()).with("id", id(statement.dropId()));
    return ready(topics.undrops().purgeTable(caller, statement));
  }

  @Override
  public StatementResult visitPurgeDroppedDatabase(PurgeDroppedDatabaseContext statement) {
    onDatabase("purge_dropped_database", statement.name()).with("id", id(statement.dropId()));
    return ready(topics.undrops().purgeDatabase(caller, statement));
  }

  @Override
  public StatementResult visitAddConstraint(AddConstraintContext statement) {
    onTable("add_constraint", true, statement.name());
    // The rule's first identifier is a name only if the word CONSTRAINT precedes it.
    if (statement.tableConstraint().getChild(1) instanceof IdentifierContext name) {
      action.with("constraint", SqlText.identifier(name));
    }
    return addConstraints(statement.name(), statement);
  }

  private StatementResult addConstraints(NameContext table, StatementContext statement) {
    return DeclaredConstraints.validateIn(statement).isPresent()
        ? topics.loads().startJob(table, sql, true, mayWait, action)
        : ready(topics.constraints().add(caller, table, statement));
  }

  @Override
  public StatementResult visitAlterColumns(AlterColumnsContext statement) {
    ColumnChangeContext clause = statement.columnChange();
    if (clause.target == null) {
      onTable(clause.dropped.isEmpty() ? "add_columns" : "drop_columns", true, statement.name());
    } else {
      onTable(clause.newName == null ? "change_column" : "rename_column", true, statement.name())
          .with("column", String.join(".", SqlText.parts(clause.target)));
    }
    return topics.constraints().additions().onlyConstrains(caller, statement)
        ? addConstraints(statement.name(), statement)
        : ready(topics.columns().alter(caller, statement.name(), clause));
  }

  @Override
  public StatementResult visitAlterLayout(AlterLayoutContext statement) {
    boolean sorts = statement.layoutChange().transform().isEmpty();
    onTable(sorts ? "set_sort_order" : "change_partitioning", true, statement.name());
    return ready(topics.alters().layout(caller, statement));
  }

  @Override
  public StatementResult visitRenameTable(RenameTableContext statement) {
    onTable("rename_table", true, statement.name(0)).with("to", statement.name(1).getText());
    return ready(topics.alters().rename(caller, statement));
  }

  @Override
  public StatementResult visitAlterProperties(AlterPropertiesContext statement) {
    boolean sets = statement.propertyChange().properties() != null;
    onEither(
        sets ? "set_properties" : "unset_properties", statement.table != null, statement.name());
    return ready(topics.alters().properties(caller, statement));
  }

  @Override
  public StatementResult visitCommentOn(CommentOnContext statement) {
    if (statement.onColumn != null) {
      action
          .is("comment", true)
          .with("object", statement.name().getText())
          .with("object", ColumnStatements.tableOfColumn(statement.name()));
      return ready(topics.columns().comment(caller, statement));
    }
    onEither("comment", statement.table != null, statement.name());
    return ready(topics.alters().comment(caller, statement));
  }

  @Override
  public StatementResult visitTruncateTable(TruncateTableContext statement) {
    onTable("truncate_table", true, statement.name());
    return ready(topics.snapshots().truncate(caller, statement));
  }

  @Override
  public StatementResult visitRollbackTable(RollbackTableContext statement) {
    onTable("rollback_table", true, statement.name());
    return topics.snapshots().needsJob(caller, statement)
        ? topics.loads().startJob(statement.name(), sql, true, mayWait, action)
        : ready(topics.snapshots().rollBack(caller, statement, action));
  }

  @Override
  public StatementResult visitShowSnapshots(ShowSnapshotsContext statement) {
    onTable("show_snapshots", false, statement.name());
    return ready(topics.snapshots().show(caller, statement));
  }

  @Override
  public StatementResult visitDropConstraint(DropConstraintContext statement) {
    onTable("drop_constraint", true, statement.name());
    if (statement.identifier() != null) {
      action.with("constraint", SqlText.identifier(statement.identifier()));
    }
    return ready(topics.constraints().drop(caller, statement));
  }

  @Override
  public StatementResult visitCompact(CompactContext statement) {
    onTable("compact", true, statement.name());
    return ready(topics.compactions().run(caller, statement));
  }

  @Override
  public StatementResult visitShowDatabases(ShowDatabasesContext statement) {
    action.is("show_databases", false);
    return ready(topics.show().databases(caller, statement));
  }

  @Override
  public StatementResult visitShowTables(ShowTablesContext statement) {
    action.is("show_tables", false);
    return ready(topics.show().tables(caller, statement));
  }

  @Override
  public StatementResult visitShowCreateTable(ShowCreateTableContext statement) {
    onTable("show_create_table", false, statement.name());
    return ready(topics.show().createTable(caller, statement));
  }

  @Override
  public StatementResult visitDescribe(DescribeContext statement) {
    onTable("describe", false, statement.name());
    return ready(topics.show().describe(caller, statement));
  }

  @Override
  public StatementResult visitShowSources(ShowSourcesContext statement) {
    action.is("show_sources", false);
    return ready(topics.show().sources(caller));
  }

  @Override
  public StatementResult visitLoadCommand(LoadCommandContext statement) {
    return topics.loads().run(statement.verb, "load", statement.string(), mayWait, action);
  }

  @Override
  public StatementResult visitCreatePipe(CreatePipeContext statement) {
    onTable("create_pipe", true, statement.name());
    return ready(topics.pipes().create(caller, statement, sql, action));
  }

  @Override
  public StatementResult visitAlterPipe(AlterPipeContext statement) {
    onTable(statement.verb.getText().toLowerCase(Locale.ROOT) + "_pipe", true, statement.name());
    return ready(topics.pipes().alter(caller, statement));
  }

  @Override
  public StatementResult visitDropPipe(DropPipeContext statement) {
    onTable("drop_pipe", true, statement.name());
    return ready(topics.pipes().drop(caller, statement));
  }

  @Override
  public StatementResult visitShowPipes(ShowPipesContext statement) {
    action.is("show_pipes", false);
    return ready(topics.pipes().show(caller, statement));
  }

  @Override
  public StatementResult visitStartJob(StartJobContext statement) {
    NameContext table = JobParser.tableIn(statement);
    onTable("start_job", true, table);
    return topics.loads().startJob(table, sql, statement.background() == null, mayWait, action);
  }

  @Override
  public StatementResult visitJobCommand(JobCommandContext statement) {
    return topics.loads().run(statement.verb, "job", statement.string(), mayWait, action);
  }

  // These four hold only names, so their whole text is safe to log.

  @Override
  public StatementResult visitGrant(GrantContext statement) {
    action.is("grant", true).with("statement", SqlText.source(statement));
    return ready(topics.grants().change(caller, statement));
  }

  @Override
  public StatementResult visitGrantRole(GrantRoleContext statement) {
    action.is("grant_role", true).with("statement", SqlText.source(statement));
    return ready(topics.grants().changeRole(caller, statement));
  }

  @Override
  public StatementResult visitRoleCommand(RoleCommandContext statement) {
    action.is("role_command", true).with("statement", SqlText.source(statement));
    return ready(topics.grants().role(caller, statement));
  }

  @Override
  public StatementResult visitSetOwner(SetOwnerContext statement) {
    onEither("set_owner", statement.table != null, statement.name())
        .with("statement", SqlText.source(statement));
    return ready(topics.grants().setOwner(caller, statement));
  }

  @Override
  public StatementResult visitShowGrants(ShowGrantsContext statement) {
    action.is("show_grants", false);
    return ready(topics.grants().show(caller, statement));
  }

  @Override
  public StatementResult visitShowRoles(ShowRolesContext statement) {
    action.is("show_roles", false);
    return ready(topics.grants().showRoles());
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

  private AuditEntry onEither(String what, boolean isTable, NameContext name) {
    return isTable ? onTable(what, true, name) : onDatabase(what, name);
  }

  private StatementResult ready(QueryResult result) {
    return StatementResult.ready(result.limitedTo(maxRows));
  }

  private static @Nullable String id(@Nullable DropIdContext clause) {
    return clause == null ? null : clause.INTEGER().getText();
  }
}
