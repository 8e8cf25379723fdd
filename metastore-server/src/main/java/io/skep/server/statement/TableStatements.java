package io.skep.server.statement;

import io.skep.copy.convert.ColumnNames;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.database.DatabaseStore;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.Hints;
import io.skep.core.model.TableKey;
import io.skep.core.operations.DropResult;
import io.skep.core.operations.TableReads;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.IcebergTypes;
import io.skep.iceberg.NewTable;
import io.skep.infoschema.query.QueryResult;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import io.skep.sql.grammar.StatementParser.ColumnContext;
import io.skep.sql.grammar.StatementParser.ColumnOptionContext;
import io.skep.sql.grammar.StatementParser.CreateTableAsContext;
import io.skep.sql.grammar.StatementParser.CreateTableContext;
import io.skep.sql.grammar.StatementParser.DropTableContext;
import io.skep.sql.grammar.StatementParser.IdentifierContext;
import io.skep.sql.grammar.StatementParser.TableClauseContext;
import io.skep.sql.grammar.StatementParser.TableElementContext;
import io.skep.sql.grammar.StatementParser.TransformContext;
import io.skep.upkeep.alter.PrimaryKeys;
import io.skep.upkeep.alter.PropertyRules;
import io.skep.upkeep.job.UpkeepPolicy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** CREATE and DROP TABLE. */
record TableStatements(
    Access access,
    DatabaseStore databases,
    Constraints constraints,
    IcebergTables icebergTables,
    DropNotices dropNotices,
    TableReads tableReads) {
  private static final Set<String> FILE_FORMATS = Set.of("parquet", "orc", "avro");

  QueryResult create(Caller caller, CreateTableContext statement) {
    TableKey key = ObjectNames.table(statement.name());
    ObjectNames.requireWritable(key.database(), statement.name());
    List<ColumnContext> columns =
        statement.tableElement().stream()
            .map(TableElementContext::column)
            .filter(Objects::nonNull)
            .toList();
    if (columns.isEmpty()) {
      throw StatementException.at(statement.name().start, "a table needs at least one column");
    }
    DeclaredConstraints declared =
        new DeclaredConstraints(
            access,
            constraints,
            caller,
            key,
            columns.stream().map(column -> SqlText.identifier(column.identifier())).toList());
    for (TableElementContext element : statement.tableElement()) {
      if (element.column() != null) {
        declared.add(element.column());
      } else {
        declared.add(element.tableConstraint());
      }
    }
    SQLAllTableConstraints all = declared.toThrift();
    IcebergTypes types = new IcebergTypes();
    Schema unkeyed = schema(types, columns, declared.requiredColumns());
    Schema schema =
        new Schema(unkeyed.columns(), PrimaryKeys.identifiers(unkeyed, PrimaryKeys.columnsIn(all)));
    NewTable table = define(key, schema, statement.external != null, statement.tableClause(), all);
    return IfExists.unless(
        statement.ifNotExists(),
        Failure.ALREADY_EXISTS,
        () -> {
          requireCreatable(caller, key);
          icebergTables.create(caller, withUpkeep(table));
          return QueryResult.done("Created table " + ObjectNames.write(key) + ".")
              .withNotices(types.notices())
              .withNotices(declared.notices());
        });
  }

  /** Refuses all that it can of a CREATE TABLE ... AS before its files are read. */
  void checkCreateAs(Caller caller, CreateTableAsContext statement) {
    TableKey key = ObjectNames.writableTable(statement.name());
    properties(statement.tableClause());
    requireCreatable(caller, key);
    icebergTables.locate(caller, key, location(statement.tableClause()));
  }

  /** The table of a CREATE TABLE ... AS, for the replica that has inferred its columns. */
  NewTable define(String sql, Schema columns) {
    try {
      CreateTableAsContext statement = (CreateTableAsContext) Statements.parse(sql);
      return withUpkeep(
          define(
              ObjectNames.table(statement.name()),
              columns,
              statement.external != null,
              statement.tableClause(),
              new SQLAllTableConstraints()));
    } catch (StatementException e) {
      throw Failure.INVALID_INPUT.because(
          "%s. Its columns would be %s",
          e.getMessage(),
          ColumnNames.show(columns.columns().stream().map(NestedField::name).toList()));
    }
  }

  QueryResult drop(Caller caller, DropTableContext statement) {
    TableKey key = ObjectNames.table(statement.name());
    ObjectNames.requireWritable(key.database(), statement.name());
    Hints hints = Hints.NONE.with(Hints.PURGE, statement.purge == null ? null : "true");
    return IfExists.unless(
        statement.ifExists(),
        Failure.NOT_FOUND,
        () -> {
          DropResult result = icebergTables.drop(caller, access.visible(caller, key), hints);
          return QueryResult.done("Dropped table " + ObjectNames.write(key) + ".")
              .withNotices(dropNotices.ofTable(result));
        });
  }

  /** Checks early, to avoid writing a metadata file that would have to be deleted again. */
  private void requireCreatable(Caller caller, TableKey key) {
    access.require(caller, Permission.CREATE, key.database());
    if (tableReads.exists(key)) {
      throw Failure.ALREADY_EXISTS.because("Table %s already exists", key);
    }
  }

  private NewTable withUpkeep(NewTable table) {
    Map<String, String> inherited = databases.get(table.key().database()).getParameters();
    return table.withProperties(UpkeepPolicy.forNewTable(table.properties(), inherited));
  }

  private static NewTable define(
      TableKey key,
      Schema schema,
      boolean external,
      List<TableClauseContext> clauses,
      SQLAllTableConstraints constraints) {
    String location = location(clauses);
    return new NewTable(
        key,
        schema,
        PartitionTransforms.read(schema, transforms(clauses)),
        Clauses.single(clauses, TableClauseContext::sortOrder, "the sort order")
            .map(order -> SortOrders.read(schema, order))
            .orElse(SortOrder.unsorted()),
        location,
        external || location != null,
        properties(clauses),
        constraints);
  }

  private static @Nullable String location(List<TableClauseContext> clauses) {
    return Clauses.text(clauses, clause -> clause.location, "LOCATION").orElse(null);
  }

  private static List<TransformContext> transforms(List<TableClauseContext> clauses) {
    return Clauses.single(
            clauses, clause -> clause.transform().isEmpty() ? null : clause, "PARTITIONED BY")
        .map(TableClauseContext::transform)
        .orElse(List.of());
  }

  private static Map<String, String> properties(List<TableClauseContext> clauses) {
    Map<String, String> properties = Clauses.properties(clauses, TableClauseContext::properties);
    PropertyRules.checkNewTable(properties.keySet());
    Clauses.text(clauses, clause -> clause.comment, "COMMENT")
        .ifPresent(comment -> properties.put("comment", comment));
    Clauses.single(clauses, clause -> clause.format, "the table format")
        .ifPresent(
            format ->
                requireOneOf(format, Set.of("iceberg"), "only Iceberg tables can be created here"));
    Clauses.single(clauses, clause -> clause.fileFormat, "STORED AS")
        .map(format -> requireOneOf(format, FILE_FORMATS, "Iceberg stores PARQUET, ORC or AVRO"))
        .ifPresent(format -> properties.put(TableProperties.DEFAULT_FILE_FORMAT, format));
    return properties;
  }

  private static String requireOneOf(IdentifierContext word, Set<String> allowed, String rule) {
    String value = SqlText.identifier(word);
    if (!allowed.contains(value)) {
      throw StatementException.at(word.start, "%s, not %s", rule, value);
    }
    return value;
  }

  private static Schema schema(
      IcebergTypes types, List<ColumnContext> columns, Set<String> required) {
    Map<String, Types.NestedField> fields = new LinkedHashMap<>();
    for (ColumnContext column : columns) {
      String comment =
          Clauses.text(column.columnOption(), ColumnOptionContext::string, "COMMENT").orElse(null);
      boolean optional = !required.contains(SqlText.identifier(column.identifier()));
      types.add(fields, column.identifier(), column.type(), optional, comment);
    }
    return new Schema(List.copyOf(fields.values()));
  }
}
