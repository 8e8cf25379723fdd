package io.skep.copy.format.xlsx;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.poi.ss.util.CellReference;
import org.jspecify.annotations.Nullable;

/**
 * A cell that has a value.
 *
 * @param column from 0
 * @param text the value, as a string column or a message gets it
 * @param value a number's bits, or else as a vector of the kind's type holds it
 */
record Cell(int column, Kind kind, String text, long value) {
  @SuppressWarnings("ImmutableEnumChecker") // Iceberg's types are immutable.
  enum Kind {
    TEXT(null),
    NUMBER(null),
    /** A number whose format makes it something else, such as a postal code or a duration. */
    FORMATTED(null),
    BOOLEAN(Types.BooleanType.get()),
    DATE(Types.DateType.get()),
    TIME(Types.TimeType.get()),
    TIMESTAMP(Types.TimestampType.withoutZone()),
    /** Such as #DIV/0!. */
    ERROR(null),
    /** A formula whose result was not saved. */
    FORMULA(null);

    final @Nullable Type type;

    Kind(@Nullable Type type) {
      this.type = type;
    }
  }

  /** JSON tells a number from a text, as a sheet does. */
  static String json(Kind kind, String text) {
    return kind == Kind.NUMBER || kind == Kind.BOOLEAN ? text : TextNode.valueOf(text).toString();
  }

  String columnName() {
    return CellReference.convertNumToColString(column);
  }

  static Cell of(int column, Kind kind, String text) {
    return new Cell(column, kind, text, 0);
  }

  static Cell date(int column, LocalDate date) {
    return new Cell(column, Kind.DATE, date.toString(), date.toEpochDay());
  }

  static Cell time(int column, LocalTime time) {
    return new Cell(column, Kind.TIME, time.toString(), DateTimeUtil.microsFromTime(time));
  }

  static Cell timestamp(int column, LocalDateTime time) {
    return new Cell(
        column, Kind.TIMESTAMP, time.toString(), DateTimeUtil.microsFromTimestamp(time));
  }
}
