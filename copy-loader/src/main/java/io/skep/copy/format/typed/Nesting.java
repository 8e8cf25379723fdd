package io.skep.copy.format.typed;

import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.ValueCast;
import io.skep.copy.format.typed.FileColumn.Meaning;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** What stored structs, lists and maps mean, given what their parts do. */
public final class Nesting {
  private Nesting() {}

  public static Meaning struct(List<FileColumn> columns) {
    return wanted -> {
      Function<String, @Nullable Type> wantedField = fields(wanted);
      List<Decoding> parts = new ArrayList<>();
      List<NestedField> fields = new ArrayList<>();
      for (FileColumn column : columns) {
        Decoding part = column.meaning().given(wantedField.apply(column.name()));
        parts.add(part);
        fields.add(NestedField.optional(fields.size(), column.name(), part.type()));
      }
      return nested(Types.StructType.of(fields), parts);
    };
  }

  /** As in Spark, a struct with a field for each branch, of which one is not null. */
  public static Meaning union(List<Meaning> branches) {
    return struct(
        IntStream.range(0, branches.size())
            .mapToObj(i -> new FileColumn("member" + i, branches.get(i)))
            .toList());
  }

  public static Meaning list(Meaning elements) {
    return wanted -> {
      Decoding element = elements.given(part(wanted, 0));
      return nested(Types.ListType.ofOptional(0, element.type()), List.of(element));
    };
  }

  public static Meaning map(Meaning keys, Meaning values) {
    return wanted -> {
      Decoding key = keys.given(part(wanted, 0));
      Decoding value = values.given(part(wanted, 1));
      return nested(Types.MapType.ofOptional(0, 1, key.type(), value.type()), List.of(key, value));
    };
  }

  /** The type of a vector that holds stored structs. */
  public static Type storedStruct(List<Type> fields) {
    return Types.StructType.of(
        IntStream.range(0, fields.size())
            .mapToObj(i -> NestedField.optional(i, "field" + i, fields.get(i)))
            .toList());
  }

  /** What is wanted of a list's element, or of a map's key or value. */
  public static @Nullable Type part(@Nullable Type wanted, int index) {
    return wanted != null && (wanted.isMapType() || (wanted.isListType() && index == 0))
        ? wanted.asNestedType().fields().get(index).type()
        : null;
  }

  /** What is wanted of a struct's field, by its name in the file. */
  public static Function<String, @Nullable Type> fields(@Nullable Type wanted) {
    List<NestedField> targets =
        wanted != null && wanted.isStructType() ? wanted.asStructType().fields() : List.of();
    ColumnNames names = ColumnNames.of(targets);
    return name -> {
      int target = names.closestTo(name);
      return target < 0 ? null : targets.get(target).type();
    };
  }

  private static Decoding nested(Type.NestedType type, List<Decoding> parts) {
    boolean struct = type.isStructType();
    ValueCast decode =
        (from, row, to) -> {
          int start = struct ? row : from.start(row);
          int end = struct ? row + 1 : from.end(row);
          for (int part = 0; part < parts.size(); part++) {
            try {
              for (int i = start; i < end; i++) {
                parts.get(part).add(from.child(part), i, to.child(part));
              }
            } catch (BadValueException e) {
              throw e.within(type.fields().get(part).name());
            }
          }
          to.addNested();
        };
    return new Decoding(
        type,
        decode,
        (values, row) ->
            IntStream.range(0, parts.size()).allMatch(i -> parts.get(i).keeps(values.child(i))));
  }
}
