package io.skep.copy.format.parquet;

import io.skep.copy.format.typed.Nesting;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.LogicalType;
import org.jspecify.annotations.Nullable;

/** A file's column as a tree of Iceberg types, whichever of Parquet's list layouts it uses. */
sealed interface Shape {
  Type type();

  record Scalar(Field field, Leaf leaf) implements Shape {
    @Override
    public Type type() {
      return leaf.type();
    }
  }

  /** Null below the definition level. */
  record Optional(int definition, Shape present) implements Shape {
    @Override
    public Type type() {
      return present.type();
    }
  }

  record Struct(Type type, List<Shape> fields) implements Shape {}

  /** A list, whose one part is its element, or a map, whose parts are its key and value. */
  record Repeated(Type type, Field entries, List<Shape> parts) implements Shape {}

  record Variant(Struct stored) implements Shape {
    @Override
    public Type type() {
      return Types.VariantType.get();
    }
  }

  /** The type that is wanted, if known, settles what the file leaves open. */
  static Shape of(Field field, @Nullable Type wanted, Leaves leaves) {
    if (field.isRepeated()) {
      return list(field, present(field, Nesting.part(wanted, 0), leaves));
    }
    Shape present = present(field, wanted, leaves);
    return field.isOptional() ? new Optional(field.definition(), present) : present;
  }

  private static Shape present(Field field, @Nullable Type wanted, Leaves leaves) {
    if (field.isLeaf()) {
      return new Scalar(field, leaves.of(field, wanted));
    }
    if (field.children().isEmpty()) {
      throw Faults.unsupported("a group with no fields, " + Names.abbreviate(field.name()));
    }
    if (field.isList() || field.isMap()) {
      Field entries = field.children().get(0);
      if (field.children().size() != 1 || !entries.isRepeated()) {
        throw malformed(field);
      }
      return field.isList()
          ? list(entries, element(field, entries, Nesting.part(wanted, 0), leaves))
          : map(entries, wanted, leaves);
    }
    Struct struct = struct(field, wanted, leaves);
    // Spark 4.0 does not annotate its variants.
    boolean wantsVariant = wanted != null && wanted.isVariantType();
    boolean annotated = field.is(LogicalType._Fields.VARIANT);
    if ((annotated || wantsVariant) && StoredVariants.isVariant(struct.type().asStructType())) {
      return new Variant(struct);
    }
    if (annotated) {
      throw malformed(field);
    }
    return struct;
  }

  /** The format's rules for telling an old two-level list from a three-level one. */
  private static Shape element(Field list, Field entries, @Nullable Type wanted, Leaves leaves) {
    boolean twoLevels =
        entries.children().size() != 1
            || entries.children().get(0).isRepeated()
            || Set.of("array", list.name() + "_tuple").contains(entries.name());
    return twoLevels
        ? present(entries, wanted, leaves)
        : of(entries.children().get(0), wanted, leaves);
  }

  private static Shape list(Field entries, Shape element) {
    return new Repeated(Types.ListType.ofOptional(0, element.type()), entries, List.of(element));
  }

  private static Shape map(Field entries, @Nullable Type wanted, Leaves leaves) {
    List<Field> parts = entries.children();
    if (parts.isEmpty() || parts.size() > 2) {
      throw malformed(entries);
    }
    Shape key = of(parts.get(0), Nesting.part(wanted, 0), leaves);
    if (parts.size() == 1) {
      return list(entries, key);
    }
    Shape value = of(parts.get(1), Nesting.part(wanted, 1), leaves);
    return new Repeated(
        Types.MapType.ofOptional(0, 1, key.type(), value.type()), entries, List.of(key, value));
  }

  static Struct struct(Field group, @Nullable Type wanted, Leaves leaves) {
    Function<String, @Nullable Type> wantedField = Nesting.fields(wanted);
    List<Shape> shapes = new ArrayList<>();
    List<Types.NestedField> fields = new ArrayList<>();
    for (Field child : group.children()) {
      Shape shape = of(child, wantedField.apply(child.name()), leaves);
      shapes.add(shape);
      fields.add(Types.NestedField.optional(fields.size(), child.name(), shape.type()));
    }
    return new Struct(Types.StructType.of(fields), shapes);
  }

  private static RuntimeException malformed(Field field) {
    return Faults.corrupt(
        "the fields of " + Names.abbreviate(field.name()) + " do not suit its logical type");
  }
}
