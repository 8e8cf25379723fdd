package io.skep.server.statement;

import static org.apache.iceberg.TableProperties.WRITE_DISTRIBUTION_MODE;

import io.skep.core.model.Caller;
import io.skep.core.model.DatabaseKey;
import io.skep.core.model.TableKey;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.IcebergTypes;
import io.skep.infoschema.query.QueryResult;
import io.skep.sql.SqlText;
import io.skep.sql.grammar.StatementParser.AlterLayoutContext;
import io.skep.sql.grammar.StatementParser.AlterPropertiesContext;
import io.skep.sql.grammar.StatementParser.CommentOnContext;
import io.skep.sql.grammar.StatementParser.LayoutChangeContext;
import io.skep.sql.grammar.StatementParser.NameContext;
import io.skep.sql.grammar.StatementParser.PropertyChangeContext;
import io.skep.sql.grammar.StatementParser.RenameTableContext;
import io.skep.upkeep.alter.DefinitionChanges;
import io.skep.upkeep.alter.DefinitionChanges.Change;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdatePartitionSpec;

/** The forms of ALTER that change properties, comments, a name, partitioning or a sort order. */
record AlterStatements(DefinitionChanges definitions, IcebergTables iceberg) {
  static QueryResult altered(TableKey key) {
    return QueryResult.done("Altered table " + ObjectNames.write(key) + ".");
  }

  QueryResult properties(Caller caller, AlterPropertiesContext statement) {
    PropertyChangeContext clause = statement.propertyChange();
    return change(
        caller,
        statement.table != null,
        statement.name(),
        new Change(
            Clauses.properties(List.of(clause), PropertyChangeContext::properties),
            clause.string().stream().map(SqlText::string).collect(Collectors.toSet())));
  }

  QueryResult comment(Caller caller, CommentOnContext statement) {
    Change change =
        statement.string() == null
            ? new Change(Map.of(), Set.of(DefinitionChanges.COMMENT))
            : new Change(
                Map.of(DefinitionChanges.COMMENT, SqlText.string(statement.string())), Set.of());
    return change(caller, statement.table != null, statement.name(), change);
  }

  /** A new name without a database stays in the table's own, as in Spark and Trino. */
  QueryResult rename(Caller caller, RenameTableContext statement) {
    TableKey from = ObjectNames.writableTable(statement.name(0));
    TableKey to = ObjectNames.table(statement.name(1), from.database());
    ObjectNames.requireWritable(to.database(), statement.name(1));
    definitions.rename(caller, from, to);
    return QueryResult.done(
        "Renamed table %s to %s.".formatted(ObjectNames.write(from), ObjectNames.write(to)));
  }

  QueryResult layout(Caller caller, AlterLayoutContext statement) {
    TableKey key = ObjectNames.writableTable(statement.name());
    LayoutChangeContext clause = statement.layoutChange();
    iceberg.alter(
        caller,
        key,
        table -> {
          if (clause.transform().isEmpty()) {
            sort(table, clause);
          } else {
            partition(table, clause);
          }
        },
        new SQLAllTableConstraints());
    return altered(key);
  }

  private QueryResult change(Caller caller, boolean ofTable, NameContext name, Change change) {
    if (ofTable) {
      TableKey key = ObjectNames.writableTable(name);
      definitions.setProperties(caller, key, change);
      return altered(key);
    }
    DatabaseKey key = ObjectNames.database(name);
    ObjectNames.requireWritable(key, name);
    definitions.setProperties(caller, key, change);
    return QueryResult.done("Altered database " + ObjectNames.write(key) + ".");
  }

  private static void partition(Table table, LayoutChangeContext clause) {
    UpdatePartitionSpec update = table.updateSpec();
    if (clause.dropped != null) {
      update.removeField(PartitionTransforms.find(table.spec(), clause.dropped).name());
    }
    if (clause.added != null) {
      update.addField(
          clause.identifier() == null ? null : IcebergTypes.name(clause.identifier()),
          PartitionTransforms.term(table.schema(), clause.added));
    }
    update.commit();
  }

  /** WRITE also says how engines are to spread rows over their tasks, as it does in Spark. */
  private static void sort(Table table, LayoutChangeContext clause) {
    ReplaceSortOrder order = table.replaceSortOrder();
    if (clause.sortOrder() != null) {
      SortOrders.addTo(order, table.schema(), clause.sortOrder());
    }
    order.commit();
    if (clause.write != null && clause.locally == null) {
      DistributionMode mode =
          clause.distributed != null
              ? DistributionMode.HASH
              : clause.sortOrder() == null ? DistributionMode.NONE : DistributionMode.RANGE;
      table.updateProperties().set(WRITE_DISTRIBUTION_MODE, mode.modeName()).commit();
    }
  }
}
