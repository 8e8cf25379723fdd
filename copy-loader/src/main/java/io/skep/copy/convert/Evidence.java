package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.statement.CopyOptions;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Takes what one file holds, so that types can be inferred. A reader that is given one fills no
 * batch. Safe for several threads.
 */
public final class Evidence {
  private static final int POSITION_BITS = 16;
  private static final int LINE_BITS = 27;

  private final FieldEvidence records;
  private final int file;
  private final CopyOptions options;
  private final NullMarkers nulls;
  private final NumberSpellings spellings;
  private volatile boolean matchesTable;
  private volatile boolean headless;
  private volatile boolean headed;
  private volatile boolean declared;
  private volatile List<NestedField> columns = List.of();
  private volatile boolean hasRecord;
  private volatile boolean hasMoreRecords;

  /** One column of a file with a header. Each method takes one value, and ignores a NULL. */
  public final class Cells {
    private final FieldEvidence field;

    private Cells(FieldEvidence field) {
      this.field = field;
    }

    /** Text that may stand for any type, trimmed and not NULL, as in CSV. */
    public void text(byte[] text, int from, int to, NumberSpellings numbers) {
      if (!field.isOpen()) {
        return;
      }
      if (field.column() == null) {
        field.values.addText(text, from, to, numbers);
      } else {
        addForColumn(field, text, from, to, numbers);
      }
    }

    /** A value that the file stores as a string. It may yet be a date or a time. */
    public void string(String value) {
      addString(field, value);
    }

    /** With a point, and no grouping. */
    public void number(String value) {
      field.values.dropPatterns();
      field.values.addNumber(NumberShape.of(value));
    }

    /** A value whose type the file states, such as a boolean or a timestamp. */
    public void typed(Type type) {
      field.values.declare(type);
    }
  }

  /** The file's place among the others orders the columns. */
  public Evidence(FieldEvidence records, int file, CopyOptions options) {
    this.records = records;
    this.file = file;
    this.options = options;
    this.nulls = new NullMarkers(options);
    this.spellings = new NumberSpellings(options, false, null);
  }

  static int fileOf(long place) {
    return (int) (place >> (LINE_BITS + POSITION_BITS));
  }

  /** Whether the file has any of the table's columns. */
  public boolean matchesTable() {
    return matchesTable;
  }

  /** Whether the file's columns have only positions. */
  public boolean isHeadless() {
    return headless;
  }

  public boolean hasHeader() {
    return headed;
  }

  /** Whether the file is a single JSON object. */
  public boolean isOneDocument() {
    return hasRecord && !hasMoreRecords;
  }

  /** Whether the file states its types, so that none of its values need be read. */
  public boolean isDeclared() {
    return declared;
  }

  /** The columns that the file has declared, in order. */
  public List<NestedField> columns() {
    return columns;
  }

  /** For a file that states its types. */
  public void declare(Types.StructType stated) {
    declared = true;
    columns = stated.fields();
    declare(records, stated);
  }

  /** Names may be blank, or repeated. */
  public List<Cells> header(List<String> names) {
    headed = !headless;
    return members(records, names).stream().map(Cells::new).toList();
  }

  /** For a file without a header. */
  public List<Cells> positions(int width) {
    headless = true;
    return header(Collections.nCopies(width, ""));
  }

  /** A value in the file's path. */
  public void folder(String key, @Nullable String value) {
    FieldEvidence field = requireNonNull(records.member(key));
    records.values.add(ValueKind.OBJECT);
    field.seenAt(place(0, records.members().size()));
    if (value != null && !value.isEmpty() && !options.nullIf().contains(value)) {
      byte[] text = value.getBytes(UTF_8);
      new Cells(field).text(text, 0, text.length, spellings);
    }
  }

  /** Takes the JSON object that is next. */
  public void record(JsonCursor json) {
    if (!hasMoreRecords) {
      hasMoreRecords = hasRecord;
      hasRecord = true;
    }
    addObject(records, json);
  }

  private List<FieldEvidence> members(FieldEvidence parent, List<String> given) {
    List<String> names = ColumnNames.distinct(given);
    int[] targets = new int[names.size()];
    Arrays.fill(targets, ColumnNames.ABSENT);
    try {
      int[] matches = parent.columnNames().match(names, "column");
      IntStream.range(0, matches.length)
          .filter(column -> matches[column] != ColumnNames.ABSENT)
          .forEach(column -> targets[matches[column]] = column);
    } catch (BadValueException e) {
      throw new BadFileException(e.getMessage());
    }
    List<FieldEvidence> members = parent.members(names, targets);
    for (int i = 0; i < members.size(); i++) {
      see(members.get(i), place(0, i));
    }
    return members;
  }

  private void declare(FieldEvidence field, Type type) {
    if (type.isStructType()) {
      List<NestedField> parts = type.asStructType().fields();
      List<FieldEvidence> members = members(field, parts.stream().map(NestedField::name).toList());
      for (int i = 0; i < parts.size(); i++) {
        declare(members.get(i), parts.get(i).type());
      }
    } else if (type.isListType()) {
      declare(field.addElements(), type.asListType().elementType());
    } else if (type.isMapType()) {
      declare(field.addElements(), type.asMapType().valueType());
      declare(field.addMapKeys(), type.asMapType().keyType());
    } else if (type.typeId() != Type.TypeID.UNKNOWN) {
      field.values.declare(type);
    }
  }

  private void add(@Nullable FieldEvidence field, JsonCursor json) {
    int next = json.peek();
    if (field == null || next == 'n' || !field.isOpen()) {
      json.skip(false);
    } else if (next == '"') {
      addString(field, json.string().decode());
    } else {
      field.values.dropPatterns();
      addOther(field, next, json);
    }
  }

  private void addOther(FieldEvidence field, int next, JsonCursor json) {
    if (next == '{') {
      addObject(field, json);
    } else if (next == '[') {
      FieldEvidence known = field.elements();
      FieldEvidence elements = known == null ? field.addElements() : known;
      for (boolean more = json.enter(']'); more; more = json.more(']')) {
        add(elements, json);
      }
    } else if (next == 't' || next == 'f') {
      json.scalar();
      field.values.add(ValueKind.BOOLEAN);
    } else {
      addNumber(field, json.scalar());
    }
  }

  private static void addNumber(FieldEvidence field, JsonText text) {
    NumberShape plain = NumberShape.ofPlain(text.bytes(), text.from(), text.to());
    try {
      field.values.addNumber(
          plain != null ? plain : NumberShape.of(NumberText.bounded(text.decode())));
    } catch (BadValueException | NumberFormatException e) {
      field.values.add(ValueKind.TEXT);
    }
  }

  private void addObject(FieldEvidence field, JsonCursor json) {
    field.values.add(ValueKind.OBJECT);
    FieldEvidence previous = null;
    int position = 0;
    long line = json.line();
    for (boolean more = json.enter('}'); more; more = json.more('}')) {
      JsonText key = json.key();
      if (field.isMap()) {
        add(field.addElements(), json);
        continue;
      }
      FieldEvidence member = previous == null ? field.first : previous.next;
      if (member == null || !member.hasName(key)) {
        member = field.member(key.decode());
        if (previous == null) {
          field.first = member;
        } else {
          previous.next = member;
        }
      }
      if (member != null) {
        see(member, place(line, position++));
        previous = member;
      }
      add(member, json);
    }
  }

  private void addString(FieldEvidence field, String value) {
    String kept = field.isOpen() ? nulls.apply(value, Types.UnknownType.get()) : null;
    if (kept == null) {
      return;
    }
    byte[] text = kept.getBytes(UTF_8);
    if (field.column() == null) {
      field.values.addText(text, 0, text.length, null);
    } else {
      addForColumn(field, text, 0, text.length, spellings);
    }
  }

  /** A value that does not suit its column widens nothing, and is left for the load to reject. */
  private void addForColumn(
      FieldEvidence field, byte[] text, int from, int to, NumberSpellings numbers) {
    if (field.isNumeric()) {
      NumberShape number = numbers.shapeOf(text, from, to);
      if (number != null) {
        field.values.addNumber(number);
      }
    } else if (text[from] == '{' || text[from] == '[') {
      try {
        add(field, new JsonCursor(text, from, to));
      } catch (JsonSyntaxException | JsonValueException e) {
        field.values.add(ValueKind.TEXT);
      }
    }
  }

  private void see(FieldEvidence member, long place) {
    member.seenAt(place);
    if (!matchesTable && member.column() != null) {
      matchesTable = true;
    }
  }

  private long place(long line, int position) {
    return ((long) file << (LINE_BITS + POSITION_BITS))
        | (Math.min(line, (1L << LINE_BITS) - 1) << POSITION_BITS)
        | Math.min(position, (1 << POSITION_BITS) - 1);
  }
}
