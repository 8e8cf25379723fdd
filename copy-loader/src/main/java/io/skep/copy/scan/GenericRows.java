package io.skep.copy.scan;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.VariantCasts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

/** Reads a file of any format with Iceberg's own readers, which make an object for each value. */
record GenericRows(ContentFile<?> file, InputFile input, @Nullable NameMapping names) {
  private static final int ROWS_BETWEEN_WEIGHINGS = 16;

  /** Gives the rows after the first so many. */
  boolean read(Schema schema, Map<Integer, ?> constants, long skipped, Predicate<Batch> sink) {
    Batch batch = Batch.of(schema);
    long rows = 0;
    try (CloseableIterable<Record> records = guarded(() -> open(schema, constants))) {
      Iterator<Record> iterator = guarded(records::iterator);
      for (; rows < skipped; rows++) {
        guarded(iterator::next);
      }
      while (guarded(() -> addNext(iterator, batch))) {
        int row = batch.addRow(++rows);
        if (row + 1 == batch.capacity() || (row % ROWS_BETWEEN_WEIGHINGS == 0 && batch.isFull())) {
          if (!sink.test(batch)) {
            return false;
          }
          batch.clear();
        }
      }
    } catch (IOException e) {
      throw FileRows.unreadable(file, e);
    }
    FileRows.requireCount(file, rows);
    return batch.size() == 0 || sink.test(batch);
  }

  private CloseableIterable<Record> open(Schema schema, Map<Integer, ?> constants) {
    Map<Integer, @Nullable Object> converted = new HashMap<>();
    constants.forEach(
        (id, value) -> {
          Type type = schema.findType(id);
          if (type != null) {
            converted.put(id, IdentityPartitionConverters.convertConstant(type, value));
          }
        });
    // Without any column, a reader would have nothing to count rows by.
    Schema wanted = schema.columns().isEmpty() ? new Schema(MetadataColumns.ROW_POSITION) : schema;
    ReadBuilder<Record, ?> builder =
        FormatModelRegistry.readBuilder(file.format(), Record.class, input);
    if (names != null) {
      builder.withNameMapping(names);
    }
    return builder.project(wanted).idToConstant(converted).build();
  }

  private <T> T guarded(Supplier<T> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      throw FileRows.unreadable(file, e);
    }
  }

  private static boolean addNext(Iterator<Record> records, Batch batch) {
    if (!records.hasNext()) {
      return false;
    }
    addFields(batch.columns(), records.next());
    return true;
  }

  private static void addFields(List<Vector> fields, Record record) {
    for (int i = 0; i < fields.size(); i++) {
      add(fields.get(i), record.get(i));
    }
  }

  private static void add(Vector vector, @Nullable Object value) {
    if (value == null) {
      vector.addNull();
    } else if (value instanceof Variant variant) {
      VariantCasts.add(variant.metadata(), variant.value(), vector);
    } else if (value instanceof Record record) {
      addFields(vector.children(), record);
      vector.addNested();
    } else if (value instanceof List<?> list) {
      list.forEach(element -> add(vector.child(0), element));
      vector.addNested();
    } else if (value instanceof Map<?, ?> map) {
      map.forEach(
          (key, mapped) -> {
            add(vector.child(0), key);
            add(vector.child(1), mapped);
          });
      vector.addNested();
    } else {
      Batch.coverRecord(
          value instanceof String text
              ? text.length()
              : value instanceof ByteBuffer bytes ? bytes.remaining() : 0);
      Values.add(vector, internal(vector.type(), value));
    }
  }

  private static Object internal(Type type, Object value) {
    boolean nanos = type.typeId() == Type.TypeID.TIMESTAMP_NANO;
    if (value instanceof LocalDate date) {
      // A date may have been promoted to a timestamp since the file was written.
      return type.typeId() == Type.TypeID.DATE
          ? DateTimeUtil.daysFromDate(date)
          : internal(type, date.atStartOfDay());
    } else if (value instanceof LocalTime time) {
      return DateTimeUtil.microsFromTime(time);
    } else if (value instanceof LocalDateTime time) {
      return nanos ? DateTimeUtil.nanosFromTimestamp(time) : DateTimeUtil.microsFromTimestamp(time);
    } else if (value instanceof OffsetDateTime time) {
      return nanos
          ? DateTimeUtil.nanosFromTimestamptz(time)
          : DateTimeUtil.microsFromTimestamptz(time);
    } else if (value instanceof Float number && type.typeId() == Type.TypeID.DOUBLE) {
      return number.doubleValue();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
