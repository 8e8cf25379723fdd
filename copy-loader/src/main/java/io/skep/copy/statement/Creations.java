package io.skep.copy.statement;

import static java.util.stream.Collectors.joining;

import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import io.skep.core.model.TableKey;
import io.skep.sql.SqlText;
import io.skep.sql.grammar.CopyIntoParser.QueryContext;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The load of a CREATE TABLE ... AS SELECT. */
public final class Creations {
  /** The options that inference may add to those of the statement. */
  private static final List<Option> INFERRED =
      List.of(Option.EXTRACT_HEADER, Option.DATE_ORDER, Option.ON_ROUNDING);

  private Creations() {}

  /** Refuses what only a preview or a COPY INTO can do. */
  public static SourceQuery parse(String sql, TableKey table) {
    SourceQuery query = CopyParser.parseQuery(sql, table);
    CopyStatement load = query.load();
    if (query.limit() != null && query.limit() > 0) {
      throw Failure.INVALID_INPUT.because(
          "CREATE TABLE ... AS loads its files whole. Only LIMIT 0 is allowed, which loads nothing");
    }
    if (load.options().flag(Option.VALIDATE) || load.options().flag(Option.ASSUME_LOADED)) {
      throw Failure.INVALID_INPUT.because(
          "VALIDATE and ASSUME_LOADED need a table that exists. DESCRIBE '%s' shows the columns that it would get",
          Names.abbreviate(load.location()));
    }
    if (load.select().hasStar()) {
      load.select().requireNames(CopyParser.query(sql).item());
    }
    return load.select().converts()
        ? query
        : new SourceQuery(
            load.withOptions(load.options().withDefault(Option.ON_ROUNDING, "error")),
            query.limit());
  }

  /**
   * A COPY INTO that reads files as this load does, whose columns and options have been inferred.
   */
  public static String asCopy(String sql, CopyStatement load) {
    QueryContext query = CopyParser.query(sql);
    StringJoiner copy = new StringJoiner(" ").add("COPY INTO");
    TableKey table = load.table();
    copy.add(
        Stream.of(table.catalog(), table.database().name(), table.name())
            .map(Creations::quoted)
            .collect(joining(".")));
    if (!load.columns().isEmpty()) {
      copy.add(load.columns().stream().map(Creations::quoted).collect(joining(", ", "(", ")")));
    }
    copy.add(
        query.item().stream().map(SqlText::source).collect(joining(", ", "FROM (SELECT ", "")));
    copy.add("FROM " + query.location.getText());
    copy.add(query.where() == null ? ")" : SqlText.source(query.where()) + ")");
    if (load.format() != null) {
      copy.add("FILE_FORMAT '" + load.format() + "'");
    }
    CopyOptions given = CopyParser.parseQuery(sql, load.table()).load().options();
    StringJoiner options = new StringJoiner(", ", "(", ")").setEmptyValue("");
    query
        .reading()
        .forEach(it -> it.option().forEach(option -> options.add(SqlText.source(option))));
    INFERRED.stream()
        .filter(option -> given.text(option).isEmpty())
        .forEach(
            option ->
                load.options()
                    .text(option)
                    .ifPresent(value -> options.add(option + " '" + value + "'")));
    return copy.add(options.toString()).toString();
  }

  private static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
