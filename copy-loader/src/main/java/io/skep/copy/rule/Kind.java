package io.skep.copy.rule;

import java.util.Locale;

/** The kinds of value in an expression, each with the class that holds it. */
enum Kind {
  /** The literal NULL, which fits anywhere. */
  NULL,
  /** Boolean. */
  BOOLEAN,
  /** Long. The four kinds of number are in the order in which Hive widens them. */
  INTEGER,
  /** BigDecimal. */
  DECIMAL,
  /** A Double that a float can hold. */
  FLOAT,
  /** Double. */
  DOUBLE,
  /** String. */
  STRING,
  /** ByteBuffer. */
  BINARY,
  /** LocalDate. */
  DATE,
  /** LocalTime. */
  TIME,
  /** LocalDateTime, in UTC. */
  TIMESTAMP,
  /** Long, counting months. */
  MONTH_INTERVAL,
  /** Duration. */
  DAY_INTERVAL,
  /** {@link Cells.Cell}: a struct, list, map or variant. */
  NESTED;

  boolean isExact() {
    return this == INTEGER || this == DECIMAL;
  }

  boolean isNumber() {
    return isExact() || this == FLOAT || this == DOUBLE;
  }

  boolean isMoment() {
    return this == DATE || this == TIMESTAMP;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
