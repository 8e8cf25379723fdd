package io.skep.server.statement;

import io.skep.common.Secrets;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.auth.access.VisibleObjects;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.database.CatalogStore;
import io.skep.core.catalog.database.DatabaseStore;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.TableListingStore;
import io.skep.core.filter.NamePattern;
import io.skep.core.filter.Wildcards;
import io.skep.core.model.Caller;
import io.skep.core.model.DatabaseKey;
import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKey;
import io.skep.core.model.TableKinds;
import io.skep.core.operations.TableReads;
import io.skep.iceberg.EntryKind;
import io.skep.iceberg.IcebergTables;
import io.skep.infoschema.catalog.Descriptions;
import io.skep.infoschema.catalog.InformationSchemaCatalog.Column;
import io.skep.infoschema.query.InformationSchema;
import io.skep.infoschema.query.QueryResult;
import io.skep.sql.SqlText;
import io.skep.sql.grammar.StatementParser.DescribeContext;
import io.skep.sql.grammar.StatementParser.PatternContext;
import io.skep.sql.grammar.StatementParser.ShowCreateTableContext;
import io.skep.sql.grammar.StatementParser.ShowDatabasesContext;
import io.skep.sql.grammar.StatementParser.ShowTablesContext;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/** SHOW and DESCRIBE. */
record ShowStatements(
    Settings settings,
    Access access,
    CatalogStore catalogs,
    DatabaseStore databases,
    Constraints constraints,
    IcebergTables iceberg,
    Descriptions descriptions,
    InformationSchema informationSchema,
    TableListingStore tableListings,
    TableReads tableReads) {

  QueryResult databases(Caller caller, ShowDatabasesContext statement) {
    String catalog =
        Names.catalog(
            statement.identifier() == null ? null : SqlText.identifier(statement.identifier()));
    catalogs.get(catalog);
    SortedSet<String> names = new TreeSet<>(databases.names(catalog, NamePattern.of(null)));
    VisibleObjects visibleObjects = access.visibleObjects(caller);
    names.removeIf(name -> !visibleObjects.has(new DatabaseKey(catalog, name)));
    if (catalog.equals(ObjectNames.INFORMATION_SCHEMA.catalog())) {
      names.add(ObjectNames.INFORMATION_SCHEMA.name());
    }
    return names("database_name", names, statement.pattern());
  }

  QueryResult tables(Caller caller, ShowTablesContext statement) {
    DatabaseKey database =
        statement.name() == null
            ? new DatabaseKey(Names.DEFAULT_CATALOG, Names.DEFAULT_DATABASE)
            : ObjectNames.database(statement.name());
    if (database.equals(ObjectNames.INFORMATION_SCHEMA)) {
      return names("table_name", descriptions.ownViews(), statement.pattern());
    }
    databases.get(access.visible(caller, database));
    VisibleObjects visibleObjects = access.visibleObjects(caller, database);
    return names(
        "table_name",
        tableListings.names(database, NamePattern.of(null), List.of()).stream()
            .filter(name -> visibleObjects.has(new TableKey(database, name)))
            .toList(),
        statement.pattern());
  }

  QueryResult describe(Caller caller, DescribeContext statement) {
    List<String> notices = informationSchema.catchUp();
    TableKey key = ObjectNames.table(statement.name());
    if (!key.database().equals(ObjectNames.INFORMATION_SCHEMA)
        || !descriptions.ownViews().contains(key.name())) {
      access.require(caller, Permission.SEE, key);
    }
    return QueryResult.of(
            List.of(
                "column_name",
                "data_type",
                "is_nullable",
                "column_default",
                "is_partition_key",
                "comment"),
            columns(key).stream()
                .map(
                    column ->
                        Arrays.asList(
                            column.columnName(),
                            column.fullDataType(),
                            column.isNullable() ? "YES" : "NO",
                            column.columnDefault(),
                            column.isPartitionKey() ? "YES" : "NO",
                            column.comment()))
                .toList())
        .withNotices(notices);
  }

  QueryResult createTable(Caller caller, ShowCreateTableContext statement) {
    informationSchema.catchUp();
    TableKey key = ObjectNames.table(statement.name());
    StoredTable stored = tableReads.stored(caller, key);
    Table table = stored.definition();
    CreateStatement writer = new CreateStatement(key, table, constraints.of(caller, key));
    String sql =
        TableKinds.isView(table) || TableKinds.isMaterializedView(table)
            ? writer.ofView(descriptions.viewDefinition(key))
            : EntryKind.TABLE.holds(stored)
                ? writer.ofIcebergTable(iceberg.current(caller, stored).table())
                : writer.ofHiveTable(columns(key));
    return QueryResult.of(List.of("create_statement"), List.of(List.of(sql)));
  }

  QueryResult sources(Caller caller) {
    return QueryResult.of(
        List.of("source_name", "uri"),
        settings.sources().entrySet().stream()
            .filter(source -> access.allowsSource(caller, source.getKey()))
            .map(source -> List.of(source.getKey(), Secrets.maskUrls(source.getValue().uri())))
            .toList());
  }

  private List<Column> columns(TableKey key) {
    return descriptions
        .columns(key)
        .orElseThrow(() -> Failure.NOT_FOUND.because("%s table not found", key));
  }

  private static QueryResult names(
      String title, Collection<String> names, @Nullable PatternContext like) {
    return QueryResult.of(
        List.of(title), names.stream().filter(matcher(like)).map(List::of).toList());
  }

  static Predicate<String> matcher(@Nullable PatternContext like) {
    return like == null ? name -> true : matcher(SqlText.string(like.string()));
  }

  /** Takes both SQL's wildcards, which Hive 4 uses, and the * and | of Spark and older Hive. */
  private static Predicate<String> matcher(String like) {
    List<Wildcards> alternatives =
        Arrays.stream(like.toLowerCase(Locale.ROOT).split("(?<!\\\\)\\|"))
            .map(one -> Wildcards.of(one, List.of("%", "*"), '_', '\\'))
            .toList();
    return name -> alternatives.stream().anyMatch(one -> one.matches(name));
  }
}
