package io.skep.infoschema.query;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import io.skep.common.Json;
import io.skep.core.memory.JsonSize;
import io.skep.core.memory.Reservation;
import io.skep.core.memory.Spool;
import io.skep.core.model.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rows that wait in a spool, as JSON objects, until the call that made them ends. */
public final class JsonRows extends AbstractList<List<@Nullable Object>> implements RandomAccess {
  public static final int MAX_BYTES = 64 << 20;

  /** The most that a PostgreSQL numeric can have. */
  private static final int MAX_DIGITS = 150_000;

  private static final ObjectReader READER =
      Json.builder(limits -> limits.maxNumberLength(MAX_DIGITS).maxNestingDepth(100))
          .build()
          .readerForMapOf(Object.class)
          .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final Spool spool;
  private final UnaryOperator<String> decoding;
  private int[] ends = new int[16];
  private int size;

  /** The decoding applies to the texts among a row's values, and in its lists. */
  public JsonRows(Path scratch, UnaryOperator<String> decoding) {
    this.decoding = decoding;
    this.spool = new Spool(scratch);
    Reservation.current().onClose(spool::close);
  }

  /** Takes a row in UTF-8. */
  public void append(byte[] row) {
    if (size == ends.length) {
      Reservation.charge((long) size * Integer.BYTES);
      ends = Arrays.copyOf(ends, 2 * size);
    }
    spool.write(row, 0, row.length);
    ends[size++] = Math.toIntExact(spool.size());
  }

  public long bytes() {
    return spool.size();
  }

  /** The rows as a result, for when the next one would have passed {@link #MAX_BYTES}. */
  public QueryResult cutShort(List<String> columns) {
    String notice = "The result was cut at the size limit of " + (MAX_BYTES >> 20) + " MB.";
    return new QueryResult(columns, this, true, List.of(notice), null);
  }

  @Override
  public List<@Nullable Object> get(int index) {
    int start = Objects.checkIndex(index, size) == 0 ? 0 : ends[index - 1];
    Reservation.current().cover(ends[index] - start);
    byte[] row = spool.copy(start, ends[index]);
    Reservation.current().cover(row.length + JsonSize.parsed(row));
    try {
      Map<String, @Nullable Object> fields = READER.readValue(row);
      return fields.values().stream().map(this::restore).toList();
    } catch (JsonProcessingException e) {
      throw Failure.REFUSED.because(
          "Row %d cannot be shown: %s", index + 1, e.getOriginalMessage());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public int size() {
    return size;
  }

  private @Nullable Object restore(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(this::restore).toList();
    }
    return value instanceof String stored ? decoding.apply(stored) : value;
  }
}
