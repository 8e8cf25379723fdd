package io.skep.copy.key;

import io.skep.copy.batch.Vector;
import io.skep.copy.key.KeyGroups.Group;
import io.skep.copy.pipeline.LoadPipeline;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.write.ByteSink;
import io.skep.copy.write.RowCodec;
import io.skep.copy.write.Spill;
import io.skep.core.model.MetastoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Groups the rows in question by their key, and joins them with other rows, in bounded memory. Both
 * wait in scratch files, partitioned by a hash of the key. All the rows in question must be added
 * before any other. Keys with a NULL are left out.
 */
final class KeyIndex implements AutoCloseable {
  /** The id of another row that is in the table. */
  static final int STORED = -1;

  /** More would not make it quicker. */
  private static final long MOST_MEMORY = 64 << 20;

  private static final int PARTITION_BITS = 8;
  private static final int FILTER_BITS = 23;

  /** What to do with the outcome. Rows of one group come in the order in which they were added. */
  @FunctionalInterface
  interface Visitor {
    /** Returns whether to be told of the group's rows. The key's text is made on demand. */
    boolean group(Group group, Supplier<String> key);

    default void row(int id, Group group) {}

    /** Not for a row that is {@link #STORED}. */
    default void other(int id, Group group) {}
  }

  @FunctionalInterface
  private interface Entries {
    void accept(byte[] key, int length, long hash, int id);
  }

  /** Unwinds the reading of a partition whose keys outgrow the memory. */
  private static final class TooMany extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final List<Type> types;
  private final long memory;
  private final Progress progress;
  private final Spill rows;
  private final Spill others;
  private final KeyBounds bounds;

  /** Marks the hashes of the rows in question, which spares the disk most other rows. */
  private final BitSet filter = new BitSet(1 << FILTER_BITS);

  /** No file can be made to collide under a seed that its author does not know. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private final ByteSink encoded = new ByteSink();
  private final Vector key = new Vector(Types.BinaryType.get());
  private final Vector id = new Vector(Types.LongType.get());
  private final List<Vector> entry = List.of(key, id);

  /** The caller has reserved {@link #memoryOf} the resources. */
  KeyIndex(List<Type> types, Resources resources, Progress progress) {
    this.types = types;
    this.memory = memoryOf(resources);
    this.progress = progress;
    this.rows = new Spill(resources.scratch(), memory / 2);
    this.others = new Spill(resources.scratch(), memory / 2);
    this.bounds = new KeyBounds(types);
  }

  static long memoryOf(Resources resources) {
    return Math.min(MOST_MEMORY, resources.memory());
  }

  /** Selects the files that could match the rows in question, by these columns of theirs. */
  Expression filter(KeyColumns columns) {
    return bounds.filter(columns.fields());
  }

  synchronized void addRows(List<Vector> keys, IntUnaryOperator ids) {
    for (int row = 0; row < keys.get(0).size(); row++) {
      if (!KeyColumns.hasNull(keys, row)) {
        long hash = encode(keys, row);
        filter.set(markOf(hash));
        bounds.add(keys, row, encoded.size());
        spill(rows, hash, ids.applyAsInt(row));
      }
    }
  }

  synchronized void addOthers(List<Vector> keys, IntUnaryOperator ids) {
    for (int row = 0; row < keys.get(0).size(); row++) {
      if (!KeyColumns.hasNull(keys, row)) {
        long hash = encode(keys, row);
        if (filter.get(markOf(hash))) {
          spill(others, hash, ids.applyAsInt(row));
        }
      }
    }
  }

  void join(Visitor visitor) {
    try {
      rows.flush();
      others.flush();
      for (int partition : rows.partitions()) {
        join(partition, PARTITION_BITS, visitor);
      }
    } catch (IOException e) {
      throw scratchFailure(e);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(rows, others);
  }

  static MetastoreException scratchFailure(IOException cause) {
    return LoadPipeline.storageFailure("keep the keys in the server's data directory", cause);
  }

  /** Joins the keys whose hashes end in these bits, in two halves if they are too many. */
  private void join(long ending, int bits, Visitor visitor) throws IOException {
    if (!tryJoin(ending, bits, visitor)) {
      join(ending, bits + 1, visitor);
      join(ending | 1L << bits, bits + 1, visitor);
    }
  }

  private boolean tryJoin(long ending, int bits, Visitor visitor) throws IOException {
    KeyGroups groups = new KeyGroups();
    try {
      read(
          rows,
          ending,
          bits,
          (bytes, length, hash, row) -> {
            groups.add(bytes, length, hash, row);
            if (groups.weight() > memory && groups.all().size() > 1 && bits < Integer.SIZE) {
              throw new TooMany();
            }
          });
    } catch (TooMany e) {
      return false;
    }
    read(
        others,
        ending,
        bits,
        inGroups(
            groups,
            (group, row) -> {
              group.stored |= row == STORED;
              group.matched |= row != STORED;
            }));
    boolean wanted = false;
    boolean matched = false;
    for (Group group : groups.all()) {
      group.wanted = visitor.group(group, () -> show(groups.key(group)));
      wanted |= group.wanted;
      matched |= group.wanted && group.matched;
    }
    if (wanted) {
      read(rows, ending, bits, inWanted(groups, (group, row) -> visitor.row(row, group)));
    }
    if (matched) {
      read(others, ending, bits, inWanted(groups, (group, row) -> visitor.other(row, group)));
    }
    return true;
  }

  private static Entries inWanted(KeyGroups groups, ObjIntConsumer<Group> sink) {
    return inGroups(
        groups,
        (group, row) -> {
          if (group.wanted && row != STORED) {
            sink.accept(group, row);
          }
        });
  }

  private static Entries inGroups(KeyGroups groups, ObjIntConsumer<Group> sink) {
    return (bytes, length, hash, row) -> {
      Group group = groups.find(bytes, length, hash);
      if (group != null) {
        sink.accept(group, row);
      }
    };
  }

  private void read(Spill spill, long ending, int bits, Entries sink) throws IOException {
    long mask = (1L << bits) - 1;
    spill.read(
        partitionOf(ending),
        segment -> {
          progress.check();
          while (segment.hasRemaining()) {
            key.truncate(0);
            id.truncate(0);
            RowCodec.read(segment, key);
            RowCodec.read(segment, id);
            long hash = KeyGroups.hash(seed, key.bytes(), key.end(0));
            if ((hash & mask) == ending) {
              sink.accept(key.bytes(), key.end(0), hash, (int) id.getLong(0));
            }
          }
        });
  }

  /** Returns the hash. */
  private long encode(List<Vector> keys, int row) {
    encoded.clear();
    for (int i = 0; i < keys.size(); i++) {
      RowCodec.write(keys.get(i), row, encoded);
    }
    return KeyGroups.hash(seed, encoded.array(), encoded.size());
  }

  private void spill(Spill spill, long hash, int row) {
    key.truncate(0);
    id.truncate(0);
    key.addBytes(encoded.array(), 0, encoded.size());
    id.addLong(row);
    try {
      spill.add(partitionOf(hash), entry, 0);
    } catch (IOException e) {
      throw scratchFailure(e);
    }
  }

  private String show(byte[] bytes) {
    ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(bytes, bytes.length + Long.BYTES));
    List<Vector> values = types.stream().map(Vector::new).toList();
    values.forEach(it -> RowCodec.read(padded, it));
    return KeyColumns.show(values, 0);
  }

  private static int partitionOf(long hash) {
    return (int) hash & ((1 << PARTITION_BITS) - 1);
  }

  private static int markOf(long hash) {
    return (int) (hash >>> (Long.SIZE - FILTER_BITS));
  }
}
