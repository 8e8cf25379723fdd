package io.skep.copy.convert;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Gives the columns of files names that need no quotes, and that later loads still match. */
public final class PlainNames {
  private static final int MAX_LENGTH = 100;

  private PlainNames() {}

  /**
   * The fields under plain names, at every depth. One that its file's name would no longer match
   * has that name in its comment.
   *
   * @param existing the fields that they join, whose names are taken
   */
  public static List<NestedField> rename(List<NestedField> fields, List<NestedField> existing) {
    Set<String> taken = new HashSet<>();
    existing.forEach(field -> taken.add(ColumnNames.fold(field.name())));
    // A name that is plain already keeps itself.
    Set<String> kept = new HashSet<>();
    fields.stream()
        .map(NestedField::name)
        .filter(name -> of(name).equals(name) && taken.add(name))
        .forEach(kept::add);
    Map<String, Integer> counts = new HashMap<>();
    List<NestedField> renamed = new ArrayList<>();
    for (NestedField field : fields) {
      String base = of(field.name());
      String name = base;
      if (!kept.remove(field.name())) {
        while (!taken.add(name)) {
          name = base + "_" + (counts.merge(base, 1, Integer::sum) + 1);
        }
      }
      renamed.add(NestedField.optional(field.fieldId(), name, within(field.type())));
    }
    // A comment makes its field a rival for names like its own, so those need one too.
    return commented(commented(renamed, fields, existing), fields, existing);
  }

  /** In snake case, and without accents or signs. */
  static String of(String name) {
    String words =
        StringUtils.stripAccents(
            ColumnNames.wordsOf(name).replace("%", "_pct_").replace("ß", "ss"));
    String plain =
        StringUtils.strip(
            Normalizer.normalize(words, Normalizer.Form.NFC)
                .toLowerCase(Locale.ROOT)
                .replaceAll("['’]", "")
                .replaceAll("[^\\p{L}\\p{M}\\p{Nd}]+", "_")
                .replaceFirst("(?s)^(.{" + MAX_LENGTH + "}).+", "$1"),
            "_");
    if (plain.isEmpty()) {
      return "unnamed";
    }
    return Character.isLetter(plain.codePointAt(0)) ? plain : "c_" + plain;
  }

  private static List<NestedField> commented(
      List<NestedField> renamed, List<NestedField> originals, List<NestedField> existing) {
    ColumnNames names = ColumnNames.of(Stream.concat(renamed.stream(), existing.stream()).toList());
    List<NestedField> fields = new ArrayList<>();
    for (NestedField field : renamed) {
      String original = originals.get(fields.size()).name();
      List<ColumnNames.Candidate> found = names.candidates(original);
      boolean matches = found.size() == 1 && found.get(0).index() == fields.size();
      fields.add(
          matches || original.equals(field.name())
              ? field
              : NestedField.from(field).withDoc(FileNameComment.write(original)).build());
    }
    return fields;
  }

  /** The type with plain names for the fields inside it. */
  public static Type within(Type type) {
    if (type.isStructType()) {
      return Types.StructType.of(rename(type.asStructType().fields(), List.of()));
    }
    if (type.isMapType()) {
      Types.MapType map = type.asMapType();
      return Types.MapType.ofOptional(0, 1, within(map.keyType()), within(map.valueType()));
    }
    return type.isListType()
        ? Types.ListType.ofOptional(0, within(type.asListType().elementType()))
        : type;
  }
}
