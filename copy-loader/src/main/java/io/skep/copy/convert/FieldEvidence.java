package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * What files have shown of a column, of a field inside one, or of the records themselves. Safe for
 * several threads.
 */
public final class FieldEvidence {
  /** An object with more keys is a map, such as one by user id, and is kept as its JSON. */
  private static final int MAX_KEYS = 1_000;

  private static final int MAX_NAME_LENGTH = 1_000;
  private static final int MAX_FIELDS = 10_000;
  private static final int HEAP_PER_FIELD = 600;

  /** What all the fields of one survey share. */
  private record Shared(
      TimeSpellings times, AtomicInteger fields, Reservation memory, boolean hasTable) {}

  final ValueEvidence values;
  private final String name;
  private final byte[] utf8;
  private final Shared shared;
  private final @Nullable NestedField column;
  private final @Nullable ColumnNames known;
  private final Map<String, FieldEvidence> members = new ConcurrentHashMap<>();

  /** The members that headers have named, which a JSON key may spell in another way. */
  private final Map<String, FieldEvidence> byHeaderWords = new ConcurrentHashMap<>();

  private volatile @Nullable FieldEvidence elements;
  private volatile @Nullable FieldEvidence mapKeys;
  private volatile long place = Long.MAX_VALUE;

  /** The member that followed this one last time. Threads may race, which only costs a lookup. */
  @Nullable FieldEvidence next;

  /** The same for its own first member. */
  @Nullable FieldEvidence first;

  private FieldEvidence(String name, Shared shared, @Nullable NestedField column) {
    this.name = name;
    this.utf8 = name.getBytes(UTF_8);
    this.shared = shared;
    this.column = column;
    this.values = new ValueEvidence(shared.times());
    this.known =
        column != null && column.type().isStructType()
            ? ColumnNames.of(column.type().asStructType().fields())
            : null;
  }

  /**
   * For the records of some files. It charges the thread's reservation as it grows.
   *
   * @param table the columns that they are to be loaded into, if those exist
   */
  public static FieldEvidence ofRecords(CopyOptions options, Types.@Nullable StructType table) {
    return new FieldEvidence(
        "",
        new Shared(
            new TimeSpellings(options), new AtomicInteger(), Reservation.current(), table != null),
        table == null ? null : NestedField.optional(-1, "", table));
  }

  /** As the files spell it. */
  public String name() {
    return name;
  }

  /** The table's field that takes these values, if it has one. */
  public @Nullable NestedField column() {
    return column;
  }

  /** The names of that field's own fields. */
  public ColumnNames columnNames() {
    return known == null ? ColumnNames.of(List.of()) : known;
  }

  /** In the order in which the files have them. */
  public List<FieldEvidence> members() {
    return members.values().stream()
        .sorted(
            Comparator.<FieldEvidence>comparingLong(it -> it.place).thenComparing(it -> it.name))
        .toList();
  }

  /** Of a list, or the values of a map. */
  public @Nullable FieldEvidence elements() {
    return elements;
  }

  /** The place of the first file that has it. */
  public int firstFile() {
    return Evidence.fileOf(place);
  }

  /** Whether it has had nothing but NULLs. */
  public boolean isEmpty() {
    return values.isEmpty();
  }

  /** Under the files' names, and with no field ids. Where no value was seen, it is unknown. */
  public Type type() {
    if (values.isOnly(ValueKind.ARRAY)) {
      Type element = elements == null ? Types.UnknownType.get() : elements.type();
      return mapKeys == null
          ? Types.ListType.ofOptional(0, element)
          : Types.MapType.ofOptional(0, 1, mapKeys.type(), element);
    }
    if (values.isOnly(ValueKind.OBJECT) && !members.isEmpty()) {
      List<NestedField> fields = new ArrayList<>();
      members().forEach(it -> fields.add(NestedField.optional(fields.size(), it.name, it.type())));
      return Types.StructType.of(fields);
    }
    return requireNonNullElse(values.type(), Types.UnknownType.get());
  }

  /** The type of its {@link #column}, or the widening of it that these values need. */
  public Type widened() {
    return values.widen(requireNonNull(column).type());
  }

  public @Nullable String whyText() {
    return type().isNestedType() || values.isOnly(ValueKind.OBJECT) ? null : values.whyText();
  }

  /** What the dates here and in every field below show, for those fields that have any in doubt. */
  public Stream<DateOrder> dateOrders() {
    Type type = type();
    if (type.isNestedType()) {
      return Stream.concat(members.values().stream(), Stream.ofNullable(elements))
          .flatMap(FieldEvidence::dateOrders);
    }
    return type.equals(Types.StringType.get())
        ? Stream.of()
        : Stream.ofNullable(values.dateOrder());
  }

  /** Whether further values can change anything. */
  boolean isOpen() {
    return column == null ? !values.isSettled() : column.type().isNestedType() || isNumeric();
  }

  /** Whether it goes into a numeric column, which takes numbers in any spelling. */
  boolean isNumeric() {
    return column != null
        && switch (column.type().typeId()) {
          case INTEGER, FLOAT, DECIMAL -> true;
          default -> false;
        };
  }

  boolean isMap() {
    return column != null && column.type().isMapType();
  }

  boolean hasName(JsonText key) {
    return Arrays.equals(utf8, 0, utf8.length, key.bytes(), key.from(), key.to());
  }

  /** Null if the object has proved to be a map. */
  @Nullable FieldEvidence member(String key) {
    FieldEvidence member = members.get(key);
    if (member != null) {
      return member;
    }
    FieldEvidence inHeader =
        byHeaderWords.isEmpty() ? null : byHeaderWords.get(ColumnNames.wordsOf(key));
    if (inHeader != null) {
      return inHeader;
    }
    boolean isRecord = place == Long.MAX_VALUE;
    if (!isRecord
        && column == null
        && (members.size() >= MAX_KEYS || key.length() > MAX_NAME_LENGTH)) {
      values.add(ValueKind.TEXT);
      return null;
    }
    return member(key, columnNames().closestTo(key));
  }

  /** For the columns of a header. Other files may spell them with other capitals or spaces. */
  synchronized List<FieldEvidence> members(List<String> header, int[] columns) {
    values.add(ValueKind.OBJECT);
    Map<String, FieldEvidence> byWords = new HashMap<>();
    if (!members.keySet().containsAll(header)) {
      Set<String> here = new HashSet<>(header);
      members.values().stream()
          .filter(it -> it.column == null && !here.contains(it.name))
          .forEach(it -> byWords.put(ColumnNames.wordsOf(it.name), it));
    }
    List<FieldEvidence> found = new ArrayList<>();
    for (int i = 0; i < header.size(); i++) {
      String key = header.get(i);
      FieldEvidence alike =
          members.containsKey(key) ? null : byWords.remove(ColumnNames.wordsOf(key));
      boolean isNew = !members.containsKey(key);
      found.add(alike == null ? member(key, columns[i]) : alike);
      if (isNew) {
        byHeaderWords.putIfAbsent(ColumnNames.wordsOf(key), found.get(i));
      }
    }
    return found;
  }

  synchronized FieldEvidence addElements() {
    values.add(ValueKind.ARRAY);
    FieldEvidence all = elements;
    if (all == null) {
      boolean repeats = column != null && (column.type().isListType() || isMap());
      List<NestedField> parts =
          repeats ? requireNonNull(column).type().asNestedType().fields() : List.of();
      all = create("element", repeats ? parts.get(parts.size() - 1) : null);
      all.place = 0;
      elements = all;
    }
    return all;
  }

  synchronized FieldEvidence addMapKeys() {
    FieldEvidence keys = mapKeys;
    if (keys == null) {
      keys = create("key", null);
      mapKeys = keys;
    }
    return keys;
  }

  void seenAt(long where) {
    if (where < place) {
      synchronized (this) {
        place = Math.min(place, where);
      }
    }
  }

  private FieldEvidence member(String key, int index) {
    return members.computeIfAbsent(
        key,
        any ->
            create(
                key,
                index == ColumnNames.ABSENT
                    ? null
                    : requireNonNull(column).type().asStructType().fields().get(index)));
  }

  private FieldEvidence create(String key, @Nullable NestedField field) {
    if (key.length() > MAX_NAME_LENGTH) {
      throw new BadFileException(
          "the name %s is longer than %d characters"
              .formatted(Names.abbreviate(key), MAX_NAME_LENGTH));
    }
    if (field == null && shared.fields().incrementAndGet() > MAX_FIELDS) {
      // One file must not hold up the others' load into a table that exists.
      String reason = "the columns and their fields pass the limit of " + MAX_FIELDS;
      throw shared.hasTable()
          ? new BadFileException("with it, " + reason)
          : Failure.INVALID_INPUT.because("Cannot infer a table, since %s", reason);
    }
    synchronized (shared) {
      shared.memory().grow(HEAP_PER_FIELD + 3L * key.length());
    }
    return new FieldEvidence(key, shared, field);
  }
}
