package io.skep.server.statement;

import io.skep.core.model.DatabaseKey;
import io.skep.core.model.Names;
import io.skep.core.model.TableKey;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.NameContext;
import java.util.List;

/** The objects that a statement names. Missing parts are the default catalog and database. */
final class ObjectNames {
  static final DatabaseKey INFORMATION_SCHEMA =
      new DatabaseKey(Names.DEFAULT_CATALOG, "information_schema");

  static final DatabaseKey DEFAULT_DATABASE =
      new DatabaseKey(Names.DEFAULT_CATALOG, Names.DEFAULT_DATABASE);

  private ObjectNames() {}

  static DatabaseKey database(NameContext name) {
    List<String> parts = parts(name, 2, "catalog.database");
    return new DatabaseKey(Names.catalog(parts.size() == 2 ? parts.get(0) : null), last(parts));
  }

  static TableKey table(NameContext name) {
    return table(name, DEFAULT_DATABASE);
  }

  static TableKey writableTable(NameContext name) {
    TableKey key = table(name);
    requireWritable(key.database(), name);
    return key;
  }

  static TableKey table(NameContext name, DatabaseKey home) {
    return TableKey.fromParts(parts(name, 3, "catalog.database.table"), home);
  }

  /** As a statement would write it. */
  static String write(DatabaseKey key) {
    String name = SqlText.quoteName(key.name());
    return key.catalog().equals(Names.DEFAULT_CATALOG)
        ? name
        : SqlText.quoteName(key.catalog()) + "." + name;
  }

  static String write(TableKey key) {
    return write(key.database()) + "." + SqlText.quoteName(key.name());
  }

  static void requireWritable(DatabaseKey database, NameContext name) {
    if (database.equals(INFORMATION_SCHEMA)) {
      throw StatementException.at(name.start, "information_schema is read-only");
    }
  }

  private static List<String> parts(NameContext name, int most, String form) {
    if (name.identifier().size() > most) {
      throw StatementException.at(name.start, "a name has at most the parts %s", form);
    }
    return SqlText.parts(name).stream().map(String::trim).toList();
  }

  private static String last(List<String> parts) {
    return parts.get(parts.size() - 1);
  }
}
