package io.skep.server.statement;

import static java.util.stream.Collectors.joining;

import io.skep.core.model.DatabaseKey;
import io.skep.sql.SqlText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLCheckConstraint;
import org.apache.hadoop.hive.metastore.api.SQLDefaultConstraint;
import org.apache.hadoop.hive.metastore.api.SQLForeignKey;
import org.apache.hadoop.hive.metastore.api.SQLNotNullConstraint;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.hadoop.hive.metastore.api.SQLUniqueConstraint;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table's constraints in Hive's syntax, where NOT NULL and DEFAULT follow their column.
 */
final class ConstraintClauses {
  private final List<String> ofTable = new ArrayList<>();
  private final Map<String, List<String>> ofColumn = new HashMap<>();
  private final boolean mayValidate;

  /** Hive refuses VALIDATE, so only the text of an Iceberg table may have it. */
  ConstraintClauses(SQLAllTableConstraints all, boolean mayValidate) {
    this.mayValidate = mayValidate;
    for (SQLNotNullConstraint it : all.getNotNullConstraints()) {
      add(
          it.getColumn_name(),
          it.getNn_name(),
          "NOT NULL",
          it.isEnable_cstr(),
          it.isValidate_cstr(),
          it.isRely_cstr());
    }
    for (SQLDefaultConstraint it : all.getDefaultConstraints()) {
      String body = "DEFAULT " + it.getDefault_value();
      add(
          it.getColumn_name(),
          it.getDc_name(),
          body,
          it.isEnable_cstr(),
          it.isValidate_cstr(),
          it.isRely_cstr());
    }
    for (List<SQLPrimaryKey> key : byName(all.getPrimaryKeys(), SQLPrimaryKey::getPk_name)) {
      SQLPrimaryKey first = key.get(0);
      String body = "PRIMARY KEY " + columns(key, SQLPrimaryKey::getColumn_name);
      add(
          null,
          first.getPk_name(),
          body,
          first.isEnable_cstr(),
          first.isValidate_cstr(),
          first.isRely_cstr());
    }
    for (List<SQLUniqueConstraint> key :
        byName(all.getUniqueConstraints(), SQLUniqueConstraint::getUk_name)) {
      SQLUniqueConstraint first = key.get(0);
      String body = "UNIQUE " + columns(key, SQLUniqueConstraint::getColumn_name);
      add(
          null,
          first.getUk_name(),
          body,
          first.isEnable_cstr(),
          first.isValidate_cstr(),
          first.isRely_cstr());
    }
    byName(all.getForeignKeys(), SQLForeignKey::getFk_name).forEach(this::addForeignKey);
    for (SQLCheckConstraint it : all.getCheckConstraints()) {
      String body = "CHECK (" + it.getCheck_expression() + ")";
      add(
          it.getColumn_name(),
          it.getDc_name(),
          body,
          it.isEnable_cstr(),
          it.isValidate_cstr(),
          it.isRely_cstr());
    }
  }

  List<String> ofTable() {
    return ofTable;
  }

  /** The column's constraint clauses, each with a leading space. */
  String ofColumn(String name) {
    return String.join("", ofColumn.getOrDefault(name.toLowerCase(Locale.ROOT), List.of()));
  }

  private void addForeignKey(List<SQLForeignKey> key) {
    SQLForeignKey first = key.get(0);
    String body =
        "FOREIGN KEY %s REFERENCES %s %s"
            .formatted(
                columns(key, SQLForeignKey::getFkcolumn_name),
                ObjectNames.write(
                    new DatabaseKey(first.getCatName(), first.getPktable_db())
                        .table(first.getPktable_name())),
                columns(key, SQLForeignKey::getPkcolumn_name));
    add(
        null,
        first.getFk_name(),
        body,
        first.isEnable_cstr(),
        first.isValidate_cstr(),
        first.isRely_cstr());
  }

  private void add(
      @Nullable String column,
      String name,
      String body,
      boolean enable,
      boolean validate,
      boolean rely) {
    String clause =
        "CONSTRAINT %s %s %s %s %s"
            .formatted(
                SqlText.quoteName(name),
                body,
                enable ? "ENABLE" : "DISABLE",
                validate && mayValidate ? "VALIDATE" : "NOVALIDATE",
                rely ? "RELY" : "NORELY");
    if (column == null) {
      ofTable.add(clause);
    } else {
      ofColumn.computeIfAbsent(column, none -> new ArrayList<>()).add(" " + clause);
    }
  }

  private static <T> Collection<List<T>> byName(List<T> rows, Function<T, String> name) {
    return rows.stream()
        .collect(Collectors.groupingBy(name, TreeMap::new, Collectors.toList()))
        .values();
  }

  private static <T> String columns(List<T> key, Function<T, String> column) {
    return key.stream().map(column).map(SqlText::quoteName).collect(joining(", ", "(", ")"));
  }
}
