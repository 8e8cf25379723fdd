package io.skep.copy.convert;

import static io.skep.copy.convert.ColumnNames.ABSENT;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Casts of structs by field name, and of lists and maps by element, that are not null. */
record NestedCasts(Casts casts, CopyOptions options, Notes notes) {
  /** A long list of narrow structs grows with every field that its column adds to them. */
  private static final long MAX_GROWN_BYTES = 32 << 20;

  @Nullable ValueCast between(Type from, Type to) {
    if (from.typeId() != to.typeId()) {
      return null;
    }
    List<Types.NestedField> sources = from.asNestedType().fields();
    List<Types.NestedField> targets = to.asNestedType().fields();
    return to.isStructType() ? struct(sources, targets) : repeated(sources, targets);
  }

  private ValueCast struct(List<Types.NestedField> sources, List<Types.NestedField> targets) {
    int[] matches = match(sources, targets);
    List<ValueCast> parts = new ArrayList<>();
    for (int i = 0; i < matches.length; i++) {
      Type from = matches[i] == ABSENT ? Types.UnknownType.get() : sources.get(matches[i]).type();
      parts.add(part(from, targets.get(i)));
    }
    return (source, row, target) -> {
      for (int i = 0; i < matches.length; i++) {
        Vector field = matches[i] == ABSENT ? source : source.child(matches[i]);
        parts.get(i).add(field, row, target.child(i));
      }
      target.addNested();
    };
  }

  private int[] match(List<Types.NestedField> sources, List<Types.NestedField> targets) {
    List<String> given = sources.stream().map(Types.NestedField::name).toList();
    int[] matches = ColumnNames.of(targets).match(given, "field");
    List<String> unused = new ArrayList<>(given);
    List<String> absent = new ArrayList<>();
    for (int i = 0; i < matches.length; i++) {
      if (matches[i] == ABSENT) {
        absent.add(targets.get(i).name());
      } else {
        unused.remove(given.get(matches[i]));
      }
    }
    if (absent.size() == targets.size()) {
      throw new BadValueException(
          "it has none of the fields %s. Its fields are %s"
              .formatted(ColumnNames.show(absent), ColumnNames.show(given)));
    }
    new ColumnMismatch(unused, absent).checkFields("", options, notes);
    return matches;
  }

  private ValueCast repeated(List<Types.NestedField> sources, List<Types.NestedField> targets) {
    List<ValueCast> parts = new ArrayList<>();
    for (int i = 0; i < targets.size(); i++) {
      parts.add(part(sources.get(i).type(), targets.get(i)));
    }
    return (source, row, target) -> {
      for (int i = 0; i < parts.size(); i++) {
        Vector elements = target.child(i);
        long maxWeight = elements.weight() + MAX_GROWN_BYTES;
        for (int element = source.start(row); element < source.end(row); element++) {
          parts.get(i).add(source.child(i), element, elements);
          if (elements.weight() > maxWeight) {
            throw new BadValueException(
                "it converts to more than " + (MAX_GROWN_BYTES >> 20) + " MiB");
          }
        }
      }
      target.addNested();
      if (target.type().isMapType()) {
        requireDistinctKeys(target, target.size() - 1);
      }
    };
  }

  /** Engines fail on a map that repeats a key, and a cast can make two keys equal. */
  private static void requireDistinctKeys(Vector maps, int row) {
    Vector keys = maps.child(0);
    if (maps.end(row) - maps.start(row) < 2 || !keys.type().isPrimitiveType()) {
      return;
    }
    Set<@Nullable Object> seen = new HashSet<>();
    for (int key = maps.start(row); key < maps.end(row); key++) {
      if (!seen.add(Values.get(keys, key))) {
        throw new BadValueException(
            "it has the key " + Names.abbreviate(Values.show(keys, key)) + " twice");
      }
    }
  }

  private ValueCast part(Type from, Types.NestedField to) {
    ValueCast cast;
    try {
      cast = casts.between(from, to.type());
    } catch (BadValueException e) {
      throw e.within(to.name());
    }
    return (source, row, target) -> {
      try {
        cast.add(source, row, target);
      } catch (BadValueException e) {
        throw e.within(to.name());
      }
      if (to.isRequired() && target.isNull(target.size() - 1)) {
        throw new BadValueException("its " + to.name() + " is required, but is NULL");
      }
    };
  }
}
