package io.skep.upkeep.convert;

import io.skep.copy.batch.BadFileException;
import io.skep.iceberg.IcebergTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Matches files' columns to the table's as Hive's engines do, and gathers the one name mapping by
 * which Iceberg's readers will do the same. A file that they would read differently gets a
 * BadFileException. Safe for several threads.
 */
final class ColumnMapping {
  private static final int ROOT = 0;

  /**
   * Columns that only files have get ids from here on, which no table reaches. PyIceberg cannot
   * read a file that has a name outside the mapping.
   */
  private static final int FIRST_UNUSED_ID = 1_000_000_000;

  private static final int REMEMBERED_SCHEMAS = 64;
  private static final int MOST_NAMES = 100_000;

  /** What Hive 1 and earlier wrote to ORC files in place of names. */
  private static final Pattern NUMBERED = Pattern.compile("_col\\d+");

  private final HiveTable table;
  private final Schema declared;

  /** By the id of a nested field, the id that each name inside it stands for. */
  private final Map<Integer, Map<String, Integer>> names = new HashMap<>();

  private final Map<Integer, Type> timestamps = new HashMap<>();
  private final Map<List<Object>, Map<Integer, NestedField>> matched = new HashMap<>();
  private int nextUnusedId = FIRST_UNUSED_ID;
  private int nameCount;

  ColumnMapping(HiveTable table) {
    this.table = table;
    this.declared = new Schema(table.schema().columns().fields());
    table.schema().dataColumns().forEach(column -> declare(ROOT, column));
  }

  /** The table's field for each of the file's leaves that has one. */
  synchronized Map<Integer, NestedField> match(FileFormat format, List<FileColumn> columns) {
    if (matched.size() == REMEMBERED_SCHEMAS) {
      matched.clear();
    }
    return matched.computeIfAbsent(
        List.of(format, columns), key -> new Match(format, columns).leaves);
  }

  /** The table's schema, in which a timestamp has a zone if the files store instants. */
  synchronized Schema schema() {
    return TypeUtil.replaceFieldTypes(declared, timestamps);
  }

  /** The columns that are declared without a zone, but get one. */
  synchronized List<String> zoned() {
    return timestamps.keySet().stream()
        .filter(id -> !declared.findType(id).equals(timestamps.get(id)))
        .map(declared::findColumnName)
        .sorted()
        .toList();
  }

  /**
   * A partition key is mapped only if no file has a column of its name. Hive ignores such a column,
   * but Iceberg's readers would filter by it.
   */
  synchronized NameMapping nameMapping() {
    List<MappedField> fields = new ArrayList<>(mapped(ROOT));
    for (NestedField key : table.schema().keys()) {
      if (!inside(ROOT).containsKey(key.name())) {
        fields.add(MappedField.of(key.fieldId(), key.name()));
      }
    }
    return NameMapping.of(fields);
  }

  private List<MappedField> mapped(int parent) {
    Map<Integer, List<String>> byId = new LinkedHashMap<>();
    inside(parent)
        .forEach((name, id) -> byId.computeIfAbsent(id, same -> new ArrayList<>()).add(name));
    List<MappedField> fields = new ArrayList<>();
    byId.forEach(
        (id, spellings) ->
            fields.add(
                names.containsKey(id)
                    ? MappedField.of(id, spellings, MappedFields.of(mapped(id)))
                    : MappedField.of(id, spellings)));
    return fields;
  }

  private Map<String, Integer> inside(int parent) {
    return names.computeIfAbsent(parent, id -> new LinkedHashMap<>());
  }

  private void declare(int parent, NestedField field) {
    inside(parent).put(field.name(), field.fieldId());
    if (field.type().isNestedType()) {
      field.type().asNestedType().fields().forEach(child -> declare(field.fieldId(), child));
    }
  }

  /** The match of one schema that files have. */
  private final class Match {
    final Map<Integer, NestedField> leaves = new HashMap<>();
    private final FileFormat format;
    private final boolean hasIds;

    Match(FileFormat format, List<FileColumn> columns) {
      this.format = format;
      this.hasIds = columns.stream().anyMatch(FileColumn::hasFieldIds);
      // No name mapping helps: ORC's own reader would match a query's columns to these by position.
      if (format == FileFormat.ORC
          && columns.stream().allMatch(it -> NUMBERED.matcher(it.name()).matches())) {
        throw bad(
            "an old Hive wrote it without column names (_col0), so Iceberg's readers would mix its columns up");
      }
      struct(ROOT, table.schema().dataColumns(), columns, table.byPosition().contains(format));
    }

    private void struct(
        int parent, List<NestedField> fields, List<FileColumn> columns, boolean byPosition) {
      Map<String, NestedField> byName = new HashMap<>();
      fields.forEach(field -> byName.put(HiveSchema.lower(field.name()), field));
      Set<NestedField> missing = new LinkedHashSet<>(fields);
      Map<NestedField, String> displaced = new LinkedHashMap<>();
      for (int i = 0; i < columns.size(); i++) {
        FileColumn column = columns.get(i);
        NestedField inPlace = i < fields.size() ? fields.get(i) : null;
        NestedField field = byPosition ? inPlace : byName.get(HiveSchema.lower(column.name()));
        if (field == null) {
          ignore(parent, column);
          if (inPlace != null && !isPartitionKey(parent, column)) {
            displaced.put(inPlace, column.name());
          }
        } else if (missing.remove(field)) {
          field(parent, field, column);
        } else {
          throw bad("it has two columns named %s, in any letter case", pathOf(field));
        }
      }
      if (missing.size() == fields.size()) {
        throw bad(
            "it has none of the %s",
            parent == ROOT ? "table's columns" : "fields of " + declared.findColumnName(parent));
      }
      missing.forEach(field -> requireNull(field, displaced.get(field)));
    }

    private boolean isPartitionKey(int parent, FileColumn column) {
      return parent == ROOT
          && table.schema().keys().stream()
              .anyMatch(it -> it.name().equalsIgnoreCase(column.name()));
    }

    /** Iceberg reads a field that the file lacks as NULL. */
    private void requireNull(NestedField field, @Nullable String inItsPlace) {
      String path = pathOf(field);
      if (format == FileFormat.ORC && inItsPlace != null) {
        throw bad(
            "it has %s where the table has %s, and engines differ on whether ORC's columns go by name"
                + " or by position. If the column was renamed, set the table's property"
                + " orc.force.positional.evolution to true",
            inItsPlace, path);
      }
      if (table
          .schema()
          .defaulted()
          .contains(HiveSchema.lower(StringUtils.substringBefore(path, '.')))) {
        throw bad("it lacks the column %s, for which engines may read a default or an alias", path);
      }
    }

    private void field(int parent, NestedField field, FileColumn column) {
      if (hasIds && !Objects.equals(column.fieldId(), field.fieldId())) {
        throw otherIds();
      }
      name(parent, column.name(), field.fieldId());
      Type type = field.type();
      if (type.isStructType() && column.kind() == FileColumn.Kind.STRUCT) {
        struct(field.fieldId(), type.asStructType().fields(), column.children(), false);
      } else if ((type.isListType() && column.kind() == FileColumn.Kind.LIST)
          || (type.isMapType() && column.kind() == FileColumn.Kind.MAP)) {
        for (int i = 0; i < column.children().size(); i++) {
          field(field.fieldId(), type.asNestedType().fields().get(i), column.children().get(i));
        }
      } else if (readsAs(column, field)) {
        leaves.put(column.leaf(), field);
      } else {
        throw bad(
            "its column %s is stored as %s, which Iceberg's readers do not read as the table's %s",
            pathOf(field), column.storedAs(), IcebergTypes.write(type));
      }
    }

    private boolean readsAs(FileColumn column, NestedField field) {
      Type stored = column.type();
      Type wanted = field.type();
      if (stored == null || !wanted.isPrimitiveType()) {
        return false;
      }
      if (stored.typeId() == Type.TypeID.TIMESTAMP && wanted.typeId() == Type.TypeID.TIMESTAMP) {
        if (!timestamps.computeIfAbsent(field.fieldId(), id -> stored).equals(stored)) {
          throw bad(
              "its column %s is a %s, unlike in other files, and Iceberg's type must be one or the other",
              pathOf(field), IcebergTypes.write(stored));
        }
        return true;
      }
      return column.kind() == FileColumn.Kind.NARROW_LEAF
          ? stored.equals(wanted)
          : TypeUtil.isPromotionAllowed(stored, wanted.asPrimitiveType());
    }

    private void ignore(int parent, FileColumn column) {
      if (hasIds) {
        throw otherIds();
      }
      Integer known = inside(parent).get(column.name());
      int id = known != null && known >= FIRST_UNUSED_ID ? known : nextUnusedId++;
      name(parent, column.name(), id);
      column.children().forEach(child -> ignore(id, child));
    }

    private void name(int parent, String name, int id) {
      Integer earlier = inside(parent).putIfAbsent(name, id);
      if (earlier != null && earlier != id) {
        throw bad(
            "by its position, its column %s is not the one that has this name in the table or in"
                + " other files, and Iceberg finds columns by name",
            name);
      }
      if (earlier == null && ++nameCount > MOST_NAMES) {
        throw bad("with it, the files have over %d names that the table lacks", MOST_NAMES);
      }
    }

    private BadFileException otherIds() {
      return bad(
          "it has field ids, which Iceberg prefers to names, and they are not the new table's");
    }

    private String pathOf(NestedField field) {
      return declared.findColumnName(field.fieldId());
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static BadFileException bad(String reason, Object... arguments) {
    return new BadFileException(reason.formatted(arguments));
  }
}
