package io.skep.copy.convert;

import io.skep.copy.batch.Filler;
import io.skep.copy.batch.Vector;
import io.skep.core.model.Names;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends the members of JSON objects to the columns, or struct fields, that their keys name. Safe
 * for several threads: what it learns about keys is only a shortcut, so a lost update does no harm.
 */
public final class JsonMembers {
  private static final int SPARE_SLOTS = 64;
  private static final int MAX_PROBES = 8;
  private static final int MAX_REMEMBERED_BYTES = 256;
  private static final int[] NONE = {};

  /**
   * A column or field. Several may share a key.
   *
   * @param label for messages
   */
  public record Target(String label, String key, JsonValue value, Filler ifAbsent) {}

  /** One spelling of a key, and the key that followed it last time. */
  private static final class Key {
    private final byte[] name;

    /** With its quotes and colon. */
    private final byte[] written;

    private final int[] targets;
    private final boolean remembered;
    private @Nullable Key next;

    Key(byte[] name, byte[] written, int[] targets, boolean remembered) {
      this.name = name;
      this.written = written;
      this.targets = targets;
      this.remembered = remembered;
    }
  }

  private final Target[] targets;
  private final Map<String, int[]> byFoldedKey = new HashMap<>();
  private final Consumer<String> ignored;
  private final AtomicIntegerArray matched;
  private final @Nullable Key[] slots;
  private final Key beforeFirst = new Key(new byte[0], new byte[0], NONE, true);

  /** Tells {@code ignored} of each key that has no target, perhaps more than once. */
  public JsonMembers(List<Target> targets, Consumer<String> ignored) {
    this.targets = targets.toArray(Target[]::new);
    this.ignored = ignored;
    this.matched = new AtomicIntegerArray(targets.size());
    this.slots = new Key[Integer.highestOneBit(targets.size() + SPARE_SLOTS) * 4];
    for (int i = 0; i < targets.size(); i++) {
      byFoldedKey.merge(
          ColumnNames.fold(targets.get(i).key()),
          new int[] {i},
          (some, more) -> IntStream.concat(IntStream.of(some), IntStream.of(more)).toArray());
    }
  }

  /** The labels of the targets that no key has named so far. */
  public List<String> unmatched() {
    return IntStream.range(0, targets.length)
        .filter(i -> matched.get(i) == 0)
        .mapToObj(i -> targets[i].label())
        .toList();
  }

  /**
   * Takes the object that is next, and adds a value to each vector, all of which hold {@code row}
   * values so far. Returns whether any came from the object.
   */
  public boolean add(JsonCursor json, List<Vector> vectors, int row) {
    int found = 0;
    Key previous = beforeFirst;
    for (boolean more = json.enter('}'); more; more = json.more('}')) {
      json.peek();
      Key key = previous.next;
      if (key == null || !json.take(key.written)) {
        key = readKey(json);
        if (key.remembered) {
          previous.next = key;
        }
      }
      previous = key;
      if (key.targets.length == 0) {
        json.skip(true);
      }
      int start = json.position();
      long line = json.line();
      for (int index : key.targets) {
        json.rewind(start, line);
        addMember(json, targets[index], vectors.get(index), row);
        found++;
      }
    }
    for (int i = 0; found < targets.length && i < targets.length; i++) {
      if (vectors.get(i).size() == row) {
        targets[i].ifAbsent().addTo(vectors.get(i));
      }
    }
    return found > 0;
  }

  private static void addMember(JsonCursor json, Target target, Vector out, int row) {
    try {
      if (out.size() > row) {
        throw JsonValues.refuse(json, "its key is given twice");
      }
      target.value().add(json, out);
    } catch (JsonValueException e) {
      throw e.within(target.label());
    }
  }

  private Key readKey(JsonCursor json) {
    int start = json.position();
    long line = json.line();
    JsonText name = json.key();
    int hash = 0;
    for (int i = name.from(); i < name.to(); i++) {
      hash = (hash + name.bytes()[i]) * 0x9e3779b1;
    }
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int slot = ((hash >>> 12) + probe) & (slots.length - 1);
      Key key = slots[slot];
      if (key == null) {
        // Taking a remembered key counts no lines.
        if (json.line() != line || json.position() - start > MAX_REMEMBERED_BYTES) {
          break;
        }
        byte[] spelling = Arrays.copyOfRange(name.bytes(), name.from(), name.to());
        key = new Key(spelling, json.copyFrom(start), match(name.decode()), true);
        slots[slot] = key;
        return key;
      }
      if (Arrays.equals(key.name, 0, key.name.length, name.bytes(), name.from(), name.to())) {
        return key;
      }
    }
    return new Key(new byte[0], new byte[0], match(name.decode()), false);
  }

  private int[] match(String name) {
    int[] indexes = byFoldedKey.getOrDefault(ColumnNames.fold(name), NONE);
    if (indexes.length == 0) {
      ignored.accept(Names.abbreviate(name));
    }
    for (int index : indexes) {
      matched.set(index, 1);
    }
    return indexes;
  }
}
