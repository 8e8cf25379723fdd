package io.skep.copy.convert;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Casts of structs by field name, and of lists and maps by element, that are not null. */
final class NestedCasts {
  private static final int ABSENT = -1;
  private static final int REPEATED_NAME = -2;

  /** A long list of narrow structs grows with every field that its column adds to them. */
  private static final long MAX_GROWN_BYTES = 32 << 20;

  private final Notes notes;

  NestedCasts(Notes notes) {
    this.notes = notes;
  }

  @Nullable ValueCast between(Type from, Type to, Casts casts) {
    if (from.typeId() != to.typeId()) {
      return null;
    }
    List<Types.NestedField> sources = from.asNestedType().fields();
    List<Types.NestedField> targets = to.asNestedType().fields();
    return to.isStructType() ? struct(sources, targets, casts) : repeated(sources, targets, casts);
  }

  private ValueCast struct(
      List<Types.NestedField> sources, List<Types.NestedField> targets, Casts casts) {
    int[] matches = match(sources, targets);
    List<ValueCast> parts = new ArrayList<>();
    for (int i = 0; i < matches.length; i++) {
      Type from = matches[i] == ABSENT ? Types.UnknownType.get() : sources.get(matches[i]).type();
      parts.add(part(from, targets.get(i), casts));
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
    Map<String, Integer> unused = new HashMap<>();
    for (int i = 0; i < sources.size(); i++) {
      unused.merge(ColumnNames.fold(sources.get(i).name()), i, (first, second) -> REPEATED_NAME);
    }
    Map<String, Integer> positions = Map.copyOf(unused);
    int[] matches = new int[targets.size()];
    List<String> absent = new ArrayList<>();
    for (int i = 0; i < matches.length; i++) {
      String name = ColumnNames.fold(targets.get(i).name());
      matches[i] = positions.getOrDefault(name, ABSENT);
      unused.remove(name);
      if (matches[i] == REPEATED_NAME) {
        throw new BadValueException("it has the field " + name + " twice");
      }
      if (matches[i] == ABSENT) {
        absent.add(name);
      }
    }
    if (absent.size() == targets.size()) {
      throw new BadValueException("it has none of the fields " + show(absent));
    }
    if (!absent.isEmpty()) {
      notes.add("Struct fields with no match, which get NULL: " + show(absent) + ".");
    }
    if (!unused.isEmpty()) {
      notes.add("Ignored struct fields: " + show(unused.keySet().stream().sorted().toList()) + ".");
    }
    return matches;
  }

  private static ValueCast repeated(
      List<Types.NestedField> sources, List<Types.NestedField> targets, Casts casts) {
    List<ValueCast> parts = new ArrayList<>();
    for (int i = 0; i < targets.size(); i++) {
      parts.add(part(sources.get(i).type(), targets.get(i), casts));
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

  private static ValueCast part(Type from, Types.NestedField to, Casts casts) {
    ValueCast cast;
    try {
      cast = casts.between(from, to.type());
    } catch (BadValueException e) {
      throw within(to, e);
    }
    return (source, row, target) -> {
      try {
        cast.add(source, row, target);
      } catch (BadValueException e) {
        throw within(to, e);
      }
      if (to.isRequired() && target.isNull(target.size() - 1)) {
        throw new BadValueException("its " + to.name() + " is required, but is NULL");
      }
    };
  }

  private static BadValueException within(Types.NestedField field, BadValueException cause) {
    return new BadValueException("in its " + field.name() + ", " + cause.getMessage());
  }

  private static String show(List<String> names) {
    return Names.abbreviate(String.join(", ", names));
  }
}
