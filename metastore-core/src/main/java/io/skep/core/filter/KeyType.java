package io.skep.core.filter;

import io.skep.core.filter.Literal.Kind;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The families of partition key types. Within one, values compare in the same way. */
enum KeyType {
  /** Strings, varchars, and every type that has no other order here. */
  TEXT,
  CHAR,
  INTEGER,
  DECIMAL,
  FLOAT,
  DOUBLE,
  DATE,
  TIMESTAMP,
  /** A timestamp with local time zone. */
  INSTANT,
  BOOLEAN;

  static KeyType of(@Nullable String hiveType) {
    String name = hiveType == null ? "" : hiveType.split("\\(", 2)[0];
    return switch (name.trim().toLowerCase(Locale.ROOT)) {
      case "char" -> CHAR;
      case "tinyint", "smallint", "int", "integer", "bigint" -> INTEGER;
      case "decimal", "numeric" -> DECIMAL;
      case "float" -> FLOAT;
      case "double", "double precision" -> DOUBLE;
      case "date" -> DATE;
      case "timestamp" -> TIMESTAMP;
      case "timestamp with local time zone" -> INSTANT;
      case "boolean" -> BOOLEAN;
      default -> TEXT;
    };
  }

  boolean isText() {
    return this == TEXT || this == CHAR;
  }

  /** The stored sort key of a partition's value; null if the value is not of this type. */
  @Nullable String sortKey(String value) {
    return switch (this) {
      case TEXT -> value;
      case CHAR -> SortKeys.padded(value);
      case INTEGER -> SortKeys.integer(value);
      case DECIMAL -> SortKeys.decimal(value);
      case FLOAT -> SortKeys.floatingPoint(value, true);
      case DOUBLE -> SortKeys.floatingPoint(value, false);
      case DATE -> SortKeys.date(value);
      case TIMESTAMP -> SortKeys.timestamp(value);
      case INSTANT -> SortKeys.instant(value);
      case BOOLEAN -> SortKeys.bool(value);
    };
  }

  /**
   * Where the literal falls among this type's sort keys; null if it cannot be compared with them.
   * It may fall between two values, as 2.5 does among integers and noon among dates.
   */
  @Nullable String bound(Literal literal) {
    if (isText() && (literal.kind() == Kind.NUMBER || literal.kind() == Kind.BOOLEAN)) {
      return null;
    }
    return switch (this) {
      case INTEGER -> SortKeys.decimal(literal.text());
      case DATE -> SortKeys.timestamp(literal.text());
      default -> sortKey(literal.text());
    };
  }
}
