package io.skep.copy.write;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.FieldPath;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.core.model.Failure;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Numbers the partitions that a load's rows fall into, in the order that it meets them. */
final class Partitioner {
  /** Each costs at least one file, whose metrics stay in memory until the commit. */
  private static final int MAX_PARTITIONS = 20_000;

  /** A partition field that has a value. */
  private record Source(int field, FieldPath path, Function<Object, Object> transform) {}

  private final PartitionSpec spec;
  private final List<Source> sources = new ArrayList<>();
  private final Map<List<@Nullable Object>, Integer> numbers = new ConcurrentHashMap<>();
  private final List<List<@Nullable Object>> partitions = new ArrayList<>();

  @SuppressWarnings("unchecked")
  Partitioner(PartitionSpec spec) {
    this.spec = spec;
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      if (!field.transform().isVoid()) {
        Transform<Object, Object> transform = (Transform<Object, Object>) field.transform();
        FieldPath path = FieldPath.of(spec.schema(), field.sourceId());
        sources.add(new Source(i, path, transform.bind(spec.schema().findType(field.sourceId()))));
      }
    }
  }

  boolean isTrivial() {
    return sources.isEmpty();
  }

  /** Each row's partition, or -1 for one that is rejected. */
  int[] assign(Batch batch) {
    List<Vector> columns = batch.columns();
    int rows = batch.size();
    Vector[] vectors =
        sources.stream().map(source -> source.path().in(columns)).toArray(Vector[]::new);
    int[] assigned = new int[rows];
    @Nullable Object[] values = new Object[spec.fields().size()];
    List<@Nullable Object> key = Arrays.asList(values);
    for (int row = 0; row < rows; row++) {
      if (batch.isRejected(row)) {
        assigned[row] = -1;
        continue;
      }
      for (int i = 0; i < vectors.length; i++) {
        Object value = Values.get(vectors[i], row);
        values[sources.get(i).field()] =
            value == null ? null : sources.get(i).transform().apply(value);
      }
      Integer number = numbers.get(key);
      assigned[row] = number != null ? number : register(new ArrayList<>(key));
    }
    return assigned;
  }

  /** Null if the table has no partition fields. */
  synchronized @Nullable StructLike partition(int number) {
    if (spec.fields().isEmpty()) {
      return null;
    }
    PartitionData data = new PartitionData(spec.partitionType());
    for (Source source : sources) {
      data.set(source.field(), partitions.get(number).get(source.field()));
    }
    return data;
  }

  private synchronized int register(List<@Nullable Object> key) {
    if (!numbers.containsKey(key)) {
      if (partitions.size() == MAX_PARTITIONS) {
        throw Failure.INVALID_INPUT.because(
            "The rows fall into more than the limit of %d partitions. Load fewer files at a time",
            MAX_PARTITIONS);
      }
      checkDecimals(key);
      partitions.add(key);
    }
    return numbers.computeIfAbsent(key, added -> partitions.size() - 1);
  }

  /** Truncation rounds down, which can give a negative decimal one digit more than its type has. */
  private void checkDecimals(List<@Nullable Object> key) {
    for (int i = 0; i < key.size(); i++) {
      Types.NestedField field = spec.partitionType().fields().get(i);
      if (key.get(i) instanceof BigDecimal value
          && value.precision() > ((Types.DecimalType) field.type()).precision()) {
        throw Failure.INVALID_INPUT.because(
            "A row falls into the partition %s = %s, which Iceberg cannot store as %s",
            field.name(), value, field.type());
      }
    }
  }
}
