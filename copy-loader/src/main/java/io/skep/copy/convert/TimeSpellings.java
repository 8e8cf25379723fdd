package io.skep.copy.convert;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Asks the load's own converters whether text is a date or a time. Safe for several threads. */
final class TimeSpellings {
  private final CopyOptions options;
  private final Map<ValueKind, List<TextConverter>> converters = new EnumMap<>(ValueKind.class);
  private final Set<ValueKind> withPattern = EnumSet.noneOf(ValueKind.class);
  private final ThreadLocal<Vector> scratch =
      ThreadLocal.withInitial(() -> new Vector(Types.LongType.get()));

  TimeSpellings(CopyOptions options) {
    this.options = options;
    add(ValueKind.DATE, Types.DateType.get());
    add(ValueKind.TIME, Types.TimeType.get());
    add(ValueKind.TIMESTAMP, Types.TimestampType.withoutZone());
    add(ValueKind.INSTANT, Types.TimestampType.withZone());
  }

  /** The kinds for which the statement gives a pattern. */
  Set<ValueKind> withPattern() {
    return withPattern;
  }

  /** Whether the statement says what timestamps without a zone are in. */
  boolean knowsZone() {
    return options.text(Option.TIME_ZONE).isPresent();
  }

  /** Whether the text is of that kind, with its day or its month first. */
  boolean reads(ValueKind kind, byte[] text, int from, int to) {
    Vector out = scratch.get();
    out.truncate(0);
    boolean monthFirst = DateOrder.shownBy(text, from, to) == DateOrder.MONTH_FIRST;
    try {
      requireNonNull(converters.get(kind)).get(monthFirst ? 1 : 0).add(text, from, to, out);
      return true;
    } catch (BadValueException e) {
      return false;
    }
  }

  private void add(ValueKind kind, Type type) {
    converters.put(
        kind,
        Stream.of(DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST)
            .<TextConverter>map(order -> new TimeConverter(type, options, () -> order, new Notes()))
            .toList());
    Option option = TimeConverter.optionFor(type);
    options
        .text(option)
        .filter(format -> EpochUnit.named(option, format).isEmpty())
        .filter(format -> format.matches("(?is).*TZ[OD].*") == (kind == ValueKind.INSTANT))
        .ifPresent(format -> withPattern.add(kind));
  }
}
