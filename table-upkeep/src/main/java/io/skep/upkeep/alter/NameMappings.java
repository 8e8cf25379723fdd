package io.skep.upkeep.alter;

import static org.apache.iceberg.TableProperties.DEFAULT_NAME_MAPPING;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;

/**
 * Keeps the columns of files without field ids, such as a converted Hive table's, with their
 * fields. Iceberg's {@code MappingUtil.update} hands a name to whichever field takes it next, so a
 * new column would show the values of a dropped or renamed one.
 */
final class NameMappings {
  private NameMappings() {}

  /** Runs a change of the schema, after which each mapped name still means the same field. */
  static void keepDuring(Table table, Runnable change) {
    String before = table.properties().get(DEFAULT_NAME_MAPPING);
    change.run();
    String after = table.properties().get(DEFAULT_NAME_MAPPING);
    if (before != null && after != null && !before.equals(after)) {
      MappedFields merged = merge(fieldsOf(before), fieldsOf(after));
      table
          .updateProperties()
          .set(DEFAULT_NAME_MAPPING, NameMappingParser.toJson(NameMapping.of(merged)))
          .commit();
    }
  }

  private static MappedFields fieldsOf(String json) {
    return NameMappingParser.fromJson(json).asMappedFields();
  }

  private static MappedFields merge(MappedFields before, MappedFields after) {
    List<MappedField> merged = new ArrayList<>();
    for (MappedField field : after.fields()) {
      if (field.id() == null) {
        merged.add(field);
        continue;
      }
      MappedField old = before.field(field.id());
      Set<String> names = new LinkedHashSet<>(old == null ? Set.of() : old.names());
      field.names().stream().filter(name -> before.id(name) == null).forEach(names::add);
      MappedFields nested = field.nestedMapping();
      if (nested != null && old != null && old.nestedMapping() != null) {
        nested = merge(old.nestedMapping(), nested);
      }
      merged.add(MappedField.of(field.id(), names, nested));
    }
    return MappedFields.of(merged);
  }
}
