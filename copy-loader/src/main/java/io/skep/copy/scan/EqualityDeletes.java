package io.skep.copy.scan;

import static java.util.stream.Collectors.groupingBy;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.FieldPath;
import io.skep.copy.write.ByteSink;
import io.skep.copy.write.RowCodec;
import io.skep.core.model.Failure;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.StructLikeWrapper;

/**
 * The keys that equality deletes remove. All files of one partition share one map, so a row costs
 * one lookup however many of them a streaming writer has left.
 */
final class EqualityDeletes {
  private static final int HEAP_PER_KEY = 130;

  /** Whether a row has a deleted key. */
  interface RowTest {
    boolean test(Batch batch, int row);
  }

  /** The delete files that have the same columns and the same partition. */
  private record Scope(int specId, StructLikeWrapper partition, SortedSet<Integer> fieldIds) {}

  /** For each key, the latest sequence number that deletes it. */
  private record Keys(Set<String> read, Map<ByteBuffer, Long> sequenceNumbers) {}

  private final FileRows files;
  private final TableMetadata table;
  private final LongConsumer reserve;
  private final Map<Scope, Keys> scopes = new ConcurrentHashMap<>();

  EqualityDeletes(FileRows files, TableMetadata table, LongConsumer reserve) {
    this.files = files;
    this.table = table;
    this.reserve = reserve;
  }

  /** The projection, followed by the other columns that the task's deletes compare. */
  Schema withKeys(Schema projection, FileScanTask task) {
    List<Types.NestedField> columns = new ArrayList<>(projection.columns());
    for (int id : of(task).flatMap(it -> it.equalityFieldIds().stream()).distinct().toList()) {
      if (new Schema(columns).findField(id) == null) {
        Types.NestedField column = columnWith(id);
        if (columns.stream().anyMatch(it -> it.fieldId() == column.fieldId())) {
          throw Failure.UNSUPPORTED.because(
              "Equality deletes of %s compare a field of %s that has been dropped",
              task.file().location(), column.name());
        }
        // A dropped column's name may be in use again.
        boolean taken = columns.stream().anyMatch(it -> it.name().equals(column.name()));
        columns.add(
            taken
                ? Types.NestedField.from(column).withName(column.name() + "#" + id).build()
                : column);
      }
    }
    return new Schema(columns);
  }

  /** Tests the rows of the task's file, read with {@link #withKeys}. For one thread. */
  RowTest test(FileScanTask task, Schema schema) {
    RowTest deleted = (batch, row) -> false;
    Map<Scope, List<DeleteFile>> byScope = of(task).collect(groupingBy(this::scopeOf));
    for (Map.Entry<Scope, List<DeleteFile>> entry : byScope.entrySet()) {
      Set<Integer> ids = entry.getKey().fieldIds();
      Keys keys =
          scopes.computeIfAbsent(
              entry.getKey(), same -> new Keys(new HashSet<>(), new ConcurrentHashMap<>()));
      entry.getValue().forEach(file -> read(file, TypeUtil.select(schema, ids), ids, keys));
      long written = task.file().dataSequenceNumber();
      KeyEncoder encoder = new KeyEncoder(schema, ids);
      RowTest others = deleted;
      deleted =
          (batch, row) ->
              others.test(batch, row)
                  || keys.sequenceNumbers().getOrDefault(encoder.encode(batch, row), written)
                      > written;
    }
    return deleted;
  }

  private static Stream<DeleteFile> of(FileScanTask task) {
    return task.deletes().stream().filter(file -> file.content() == FileContent.EQUALITY_DELETES);
  }

  private Scope scopeOf(DeleteFile file) {
    return new Scope(
        file.specId(),
        StructLikeWrapper.forType(table.spec(file.specId()).partitionType()).set(file.partition()),
        new TreeSet<>(file.equalityFieldIds()));
  }

  /** The top-level column that holds the field, from the latest schema that has it. */
  private Types.NestedField columnWith(int id) {
    Stream<Schema> newestFirst =
        table.schemas().stream().sorted(Comparator.comparingInt(Schema::schemaId).reversed());
    return Stream.concat(Stream.of(table.schema()), newestFirst)
        .flatMap(schema -> schema.columns().stream())
        .filter(column -> new Schema(column).findField(id) != null)
        .findFirst()
        .orElseThrow(
            () ->
                Failure.REFUSED.because(
                    "Equality deletes compare the field %d, which the table never had", id));
  }

  private void read(DeleteFile file, Schema schema, Set<Integer> ids, Keys keys) {
    synchronized (keys.read()) {
      if (keys.read().contains(file.location())) {
        return;
      }
      KeyEncoder encoder = new KeyEncoder(schema, ids);
      files.read(
          file,
          schema,
          Map.of(),
          batch -> {
            reserve.accept((long) HEAP_PER_KEY * batch.size() + batch.weight());
            for (int row = 0; row < batch.size(); row++) {
              keys.sequenceNumbers()
                  .merge(
                      ByteBuffers.copy(encoder.encode(batch, row)),
                      file.dataSequenceNumber(),
                      Math::max);
            }
            return true;
          });
      keys.read().add(file.location());
    }
  }

  /** Turns some fields of a row into bytes that are equal if the values are. */
  private static final class KeyEncoder {
    private final List<FieldPath> fields;
    private final ByteSink bytes = new ByteSink();

    KeyEncoder(Schema schema, Set<Integer> ids) {
      this.fields = ids.stream().map(id -> FieldPath.of(schema, id)).toList();
    }

    /** Valid until the next call. */
    ByteBuffer encode(Batch batch, int row) {
      bytes.clear();
      for (FieldPath field : fields) {
        RowCodec.write(field.in(batch.columns()), row, bytes);
      }
      return ByteBuffer.wrap(bytes.array(), 0, bytes.size());
    }
  }
}
