package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.skep.core.model.Names;
import io.skep.iceberg.IcebergTypes;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What the values of one column, or of one field, have shown of its type. It only ever widens, so
 * threads read it without a lock, and take one to change it.
 */
final class ValueEvidence {
  private static final Set<ValueKind> LOCAL_TIMES = Set.of(ValueKind.DATE, ValueKind.TIMESTAMP);

  private final TimeSpellings times;
  private volatile Set<ValueKind> kinds = EnumSet.noneOf(ValueKind.class);
  private volatile Set<DateOrder> orders = EnumSet.noneOf(DateOrder.class);

  /** The kinds whose pattern every value has fitted. */
  private volatile List<ValueKind> patterns;

  private volatile @Nullable NumberShape numbers;
  private volatile boolean nanos;
  private volatile boolean settled;
  private @Nullable Type declared;
  private @Nullable String firstText;

  ValueEvidence(TimeSpellings times) {
    this.times = times;
    this.patterns = List.copyOf(times.withPattern());
  }

  /** Whether the type is a string, whatever else comes. */
  boolean isSettled() {
    return settled;
  }

  boolean isEmpty() {
    return kinds.isEmpty() && declared == null;
  }

  boolean isOnly(ValueKind kind) {
    return kinds.size() == 1 && kinds.contains(kind) && declared == null;
  }

  /** Text that may be of any kind. The spellings are null if it is known to be a string. */
  void addText(byte[] text, int from, int to, @Nullable NumberSpellings spellings) {
    fitPatterns(text, from, to);
    NumberShape number =
        spellings == null || isTime(text, from, to) ? null : spellings.shapeOf(text, from, to);
    if (number != null) {
      addNumber(number);
    } else if (spellings != null && ValueKind.isBoolean(text, from, to)) {
      add(ValueKind.BOOLEAN);
    } else if (!addTime(text, from, to)) {
      addString(text, from, to);
    }
  }

  void addNumber(NumberShape number) {
    add(ValueKind.NUMBER);
    NumberShape known = numbers;
    if (known == null || !known.covers(number)) {
      synchronized (this) {
        NumberShape latest = numbers;
        numbers = latest == null ? number : latest.plus(number);
      }
    }
  }

  /** For a value that no pattern reads, such as JSON's own numbers. */
  void dropPatterns() {
    if (!patterns.isEmpty()) {
      synchronized (this) {
        patterns = List.of();
      }
    }
  }

  void add(ValueKind kind) {
    if (!kinds.contains(kind)) {
      synchronized (this) {
        kinds = with(kinds, kind);
        boolean mixed = kinds.size() > 1 && !kinds.stream().allMatch(ValueEvidence::isDated);
        settled = patterns.isEmpty() && (mixed || kinds.contains(ValueKind.TEXT));
      }
    }
  }

  synchronized void declare(Type type) {
    declared = declared == null ? type : DeclaredTypes.common(declared, type);
  }

  /** For values that are not nested. Null if there has been none. */
  synchronized @Nullable Type type() {
    Type shown = kinds.isEmpty() ? null : requireNonNullElse(shownType(), Types.StringType.get());
    if (shown == null || declared == null) {
      return shown == null ? declared : shown;
    }
    return DeclaredTypes.common(declared, shown);
  }

  /** The type, or the widening of it that Iceberg allows and the numbers need. */
  synchronized Type widen(Type type) {
    NumberShape exact = declared == null ? null : NumberShape.of(declared);
    NumberShape seen = numbers;
    NumberShape all = seen == null ? exact : exact == null ? seen : seen.plus(exact);
    if (type.typeId() == Type.TypeID.FLOAT) {
      boolean precise =
          all != null
              && (all.digits() > NumberShape.FLOAT_DIGITS
                  || (all.digits() > 0
                      && Math.max(all.whole(), all.scale()) > NumberShape.MAX_DIGITS));
      return precise || Types.DoubleType.get().equals(declared) ? Types.DoubleType.get() : type;
    }
    if (all != null && type.typeId() == Type.TypeID.INTEGER && all.bits() > Integer.SIZE) {
      return Types.LongType.get();
    }
    if (all != null && type instanceof Types.DecimalType decimal) {
      int digits = Math.min(NumberShape.MAX_DIGITS, all.whole() + decimal.scale());
      return digits > decimal.precision() ? Types.DecimalType.of(digits, decimal.scale()) : type;
    }
    return type;
  }

  /** UNSURE if some of its dates could have either order, and none tells. Null if none could. */
  @Nullable DateOrder dateOrder() {
    return orders.stream().min(Comparator.naturalOrder()).orElse(null);
  }

  /** Why the type is a string although some values are not, if so. */
  synchronized @Nullable String whyText() {
    if (kinds.isEmpty() || kinds.equals(Set.of(ValueKind.TEXT)) || shownType() != null) {
      return null;
    }
    if (firstText != null) {
      return "Text because of '%s'.%s".formatted(firstText, advice(firstText));
    }
    if (isOnly(ValueKind.NUMBER)) {
      return "Text because no numeric type keeps all its digits.";
    }
    if (kinds.equals(Set.of(ValueKind.OBJECT, ValueKind.TEXT))) {
      return "JSON text, because it has too many different keys.";
    }
    return hasBothOrders()
        ? "Text because some dates have their day first, and others their month."
        : kinds.stream()
            .map(kind -> kind.name().toLowerCase(Locale.ROOT) + "s")
            .collect(joining(" and ", "Text because it mixes ", "."));
  }

  private static String advice(String text) {
    if (NullMarkers.looksLikeNull(text)) {
      return " If that means NULL, put it in NULL_IF.";
    }
    return text.matches("(?i)(grand )?totals?:?|sum")
        ? " If that is a footer, set SKIP_FOOTER."
        : "";
  }

  private @Nullable Type shownType() {
    ValueKind kind = patterns.isEmpty() ? commonKind() : patterns.get(0);
    return switch (kind) {
      case BOOLEAN -> Types.BooleanType.get();
      case NUMBER -> requireNonNull(numbers).roomyType();
      case DATE -> Types.DateType.get();
      case TIME -> Types.TimeType.get();
      case TIMESTAMP, INSTANT ->
          IcebergTypes.timestamp(nanos, kind == ValueKind.INSTANT || times.knowsZone());
      case TEXT, OBJECT, ARRAY -> null;
    };
  }

  private ValueKind commonKind() {
    if (hasBothOrders()) {
      return ValueKind.TEXT;
    }
    if (kinds.size() == 1) {
      return kinds.iterator().next();
    }
    return LOCAL_TIMES.containsAll(kinds)
            || (times.knowsZone() && kinds.stream().allMatch(ValueEvidence::isDated))
        ? ValueKind.TIMESTAMP
        : ValueKind.TEXT;
  }

  private boolean hasBothOrders() {
    return orders.contains(DateOrder.DAY_FIRST) && orders.contains(DateOrder.MONTH_FIRST);
  }

  private void fitPatterns(byte[] text, int from, int to) {
    for (ValueKind kind : patterns) {
      if (!times.reads(kind, text, from, to)) {
        synchronized (this) {
          patterns = patterns.stream().filter(it -> it != kind).toList();
        }
      }
    }
  }

  /** Spares the commonest dates the slow patterns of numbers. */
  private static boolean isTime(byte[] text, int from, int to) {
    return to - from >= IsoTimes.DATE_LENGTH && IsoTimes.epochDay(text, from) != IsoTimes.NONE;
  }

  private boolean addTime(byte[] text, int from, int to) {
    ValueKind kind = ValueKind.ofTime(text, from, to);
    if (kind != ValueKind.DATE && !nanos && ValueKind.hasNanos(text, from, to)) {
      nanos = true;
    }
    if (kind == ValueKind.TEXT
        || times.withPattern().contains(kind)
        || !times.reads(kind, text, from, to)) {
      return false;
    }
    add(kind);
    DateOrder order = DateOrder.shownBy(text, from, to);
    if (order != null && !orders.contains(order)) {
      synchronized (this) {
        orders = with(orders, order);
      }
    }
    return true;
  }

  private synchronized void addString(byte[] text, int from, int to) {
    if (firstText == null) {
      firstText = Names.abbreviate(new String(text, from, to - from, UTF_8));
    }
    add(ValueKind.TEXT);
  }

  private static boolean isDated(ValueKind kind) {
    return kind == ValueKind.INSTANT || LOCAL_TIMES.contains(kind);
  }

  private static <E extends Enum<E>> Set<E> with(Set<E> some, E another) {
    Set<E> more = EnumSet.of(another);
    more.addAll(some);
    return more;
  }
}
