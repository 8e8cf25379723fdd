package io.skep.copy.key;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.core.memory.MemoryBudget;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyIndexTest {
  private static final List<Type> LONG = List.of(Types.LongType.get());

  @TempDir Path scratch;

  @Test
  void partitionsThatOutgrowTheMemoryAreSplit() {
    Random random = new Random(18);
    long[] rows = random.longs(60_000, -40_000, 40_000).toArray();
    long[] stored = random.longs(20_000, -40_000, 40_000).toArray();
    Set<Long> inTable = Arrays.stream(stored).boxed().collect(toSet());
    Map<Long, Integer> firstRows = new HashMap<>();
    IntStream.range(0, rows.length).forEach(row -> firstRows.putIfAbsent(rows[row], row));
    BitSet told = new BitSet();

    try (KeyIndex index =
        new KeyIndex(
            LONG, new Resources(1, MemoryBudget.ofHeap(), 8 << 10, scratch), new Progress())) {
      index.addRows(longs(rows), row -> row);
      index.addOthers(longs(stored), row -> KeyIndex.STORED);
      index.join(
          new KeyIndex.Visitor() {
            @Override
            public boolean group(KeyGroups.Group group, Supplier<String> key) {
              return true;
            }

            @Override
            public void row(int row, KeyGroups.Group group) {
              boolean right =
                  group.firstRow() == firstRows.get(rows[row])
                      && group.stored == inTable.contains(rows[row]);
              told.set(row, right && !told.get(row));
            }
          });
    }
    assertThat(told.cardinality()).isEqualTo(rows.length);
  }

  @Test
  void keysWithOneHashStayApart() {
    KeyGroups groups = new KeyGroups();
    for (int i = 0; i < 100; i++) {
      groups.add(new byte[] {(byte) (i % 50)}, 1, 7, i);
    }

    assertThat(groups.all()).hasSize(50).allMatch(group -> group.rows == 2);
    assertThat(groups.find(new byte[] {50}, 1, 7)).isNull();
  }

  @Test
  void manyKeysAreKnownByTheirRange() {
    NestedField column = NestedField.optional(1, "k", Types.DecimalType.of(30, 0));
    Vector values = new Vector(column.type());
    KeyBounds bounds = new KeyBounds(List.of(column.type()));
    for (int row = 0; row < 12_000; row++) {
      Values.addUnscaled(values, row % 2 == 0 ? row : -row);
      bounds.add(List.of(values), row, 1);
    }

    assertThat(bounds.filter(List.of(column)))
        .hasToString("(ref(name=\"k\") >= -11999 and ref(name=\"k\") <= 11998)");
  }

  private static List<Vector> longs(long[] values) {
    Vector vector = new Vector(LONG.get(0));
    Arrays.stream(values).forEach(vector::addLong);
    return List.of(vector);
  }
}
