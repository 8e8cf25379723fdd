package io.skep.server.statement;

import io.skep.copy.batch.FieldPath;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKey;
import io.skep.core.operations.TableReads;
import io.skep.infoschema.catalog.Descriptions;
import io.skep.infoschema.query.QueryResult;
import io.skep.sql.Select;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import io.skep.sql.grammar.StatementParser.AliasContext;
import io.skep.sql.grammar.StatementParser.QueryContext;
import io.skep.sql.grammar.StatementParser.SelectedContext;
import io.skep.upkeep.query.Columns;
import io.skep.upkeep.query.TableQueries;
import io.skep.upkeep.query.TableReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A SELECT of some rows of an Iceberg table, or of their count. */
record SelectStatement(
    Settings settings, TableReads tableReads, Descriptions descriptions, TableQueries queries) {
  private static final int HEAP_PER_COLUMN = 200;

  private static final Set<String> SCHEMAS_OF_POSTGRES =
      Set.of(ObjectNames.INFORMATION_SCHEMA.name(), "pg_catalog", "skep_info", "skep_visible");

  /** One column of the result. */
  private record Output(String label, NestedField field) {}

  /** A name without a database is a view of information_schema, or else a table in default. */
  boolean readsTable(Select query) {
    List<List<String>> relations = query.relations();
    if (relations.size() == 1 && relations.get(0).size() == 1 && !query.definesNames()) {
      String name = relations.get(0).get(0);
      return tableReads.exists(ObjectNames.DEFAULT_DATABASE.table(name))
          && !descriptions.ownViews().contains(name);
    }
    return relations.stream()
        .anyMatch(
            name -> name.size() > 1 && !SCHEMAS_OF_POSTGRES.contains(name.get(name.size() - 2)));
  }

  static QueryContext parse(String sql) {
    try {
      return Statements.parseQuery(sql);
    } catch (StatementException e) {
      throw new StatementException(
          "of a table's rows, Skep answers only SELECT columns FROM db.t [LIMIT n] and SELECT count(*) FROM db.t. For anything more, use an engine such as Spark or Trino",
          e.line(),
          e.column());
    }
  }

  QueryResult run(Caller caller, QueryContext query) {
    TableKey key = ObjectNames.table(query.name());
    long limit =
        query.limit == null
            ? Long.MAX_VALUE
            : NumberUtils.toLong(query.limit.getText(), Long.MAX_VALUE);
    return queries.run(
        caller,
        key,
        new Deadline(settings),
        reader ->
            query.selected().isEmpty()
                ? QueryResult.of(
                    List.of(label(query.alias(), "count")),
                    limit == 0 ? List.of() : List.of(List.of(reader.count())))
                : rows(reader, outputs(key, reader.table().schema(), query), limit));
  }

  private QueryResult rows(TableReader reader, List<Output> outputs, long limit) {
    Set<Integer> ids = outputs.stream().map(it -> it.field().fieldId()).collect(Collectors.toSet());
    Schema projection =
        new Schema(
            reader.table().schema().columns().stream()
                .filter(it -> !Collections.disjoint(Columns.idsIn(it), ids))
                .toList());
    List<FieldPath> paths =
        outputs.stream().map(it -> FieldPath.of(projection, it.field().fieldId())).toList();
    ResultRows rows =
        new ResultRows(settings, outputs.stream().map(Output::label).toList(), paths, limit);
    if (limit > 0) {
      reader.read(projection, rows::add);
    }
    return rows.result();
  }

  private static List<Output> outputs(TableKey key, Schema schema, QueryContext query) {
    List<Output> outputs = new ArrayList<>();
    for (SelectedContext selected : query.selected()) {
      if (selected.name() == null) {
        Reservation.charge((long) HEAP_PER_COLUMN * schema.columns().size());
        schema.columns().forEach(column -> outputs.add(new Output(column.name(), column)));
        continue;
      }
      List<String> path = SqlText.parts(selected.name());
      boolean qualified =
          path.size() > 1 && path.get(0).equals(key.name()) && Columns.find(schema, path).isEmpty();
      NestedField field =
          Columns.require(key, schema, path.subList(qualified ? 1 : 0, path.size()));
      if (Columns.isRepeated(schema, field)) {
        throw StatementException.at(
            selected.start,
            "%s is inside a list or a map. Select that whole, or use an engine such as Spark or Trino",
            field.name());
      }
      outputs.add(new Output(label(selected.alias(), field.name()), field));
    }
    return outputs;
  }

  private static String label(@Nullable AliasContext alias, String otherwise) {
    return alias == null ? otherwise : SqlText.spelling(alias.identifier());
  }
}
