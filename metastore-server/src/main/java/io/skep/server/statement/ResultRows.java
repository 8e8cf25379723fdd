package io.skep.server.statement;

import com.fasterxml.jackson.core.JsonGenerator;
import io.skep.common.Json;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.FieldPath;
import io.skep.copy.batch.JsonCells;
import io.skep.copy.infer.Previews;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.Settings;
import io.skep.core.storage.StorageSettings;
import io.skep.infoschema.query.JsonRows;
import io.skep.infoschema.query.QueryResult;
import io.skep.infoschema.query.QuerySettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;

/** Gathers rows from batches, up to a statement's LIMIT and the limits of a result. */
final class ResultRows implements Previews.Rows {
  /** A value as a string, and a buffer that doubles and is then copied. */
  private static final int HEAP_PER_BYTE = 5;

  private final List<String> labels;
  private final List<FieldPath> paths;
  private final int maxRows;
  private final long wanted;
  private final JsonRows rows;
  private boolean full;

  ResultRows(Settings settings, List<String> labels, List<FieldPath> paths, long limit) {
    this.labels = labels;
    this.paths = paths;
    this.maxRows = settings.get(QuerySettings.SQL_MAX_ROWS);
    this.wanted = Math.min(limit, maxRows + 1L);
    this.rows = new JsonRows(StorageSettings.scratchDirectory(settings), text -> text);
  }

  @Override
  public boolean add(Batch batch) {
    for (int row = 0; row < batch.size() && rows.size() < wanted && !full; row++) {
      full = !batch.isRejected(row) && !append(batch, row);
    }
    return rows.size() < wanted && !full;
  }

  QueryResult result() {
    return full ? rows.cutShort(labels) : QueryResult.of(labels, rows).limitedTo(maxRows);
  }

  /** False if the row would take the result past its size limit. */
  private boolean append(Batch batch, int row) {
    RowBuffer buffer = new RowBuffer(JsonRows.MAX_BYTES - rows.bytes());
    try (JsonGenerator json = Json.MAPPER.createGenerator(buffer)) {
      json.writeStartObject();
      for (int i = 0; i < paths.size() && !buffer.overflowed; i++) {
        json.writeFieldName(Integer.toString(i));
        JsonCells.write(paths.get(i).in(batch.columns()), row, json);
      }
    } catch (IOException e) {
      throw Failure.REFUSED.because("Row %d cannot be shown: %s", rows.size() + 1, e.getMessage());
    }
    if (!buffer.overflowed) {
      rows.append(buffer.toByteArray());
    }
    return !buffer.overflowed;
  }

  /** One row's JSON. It reserves memory as it grows, and keeps nothing past its limit. */
  private static final class RowBuffer extends ByteArrayOutputStream {
    private final long limit;
    private boolean overflowed;

    RowBuffer(long limit) {
      this.limit = limit;
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
      long total = (long) count + length;
      overflowed |= total > limit;
      if (!overflowed) {
        Reservation.current().cover(HEAP_PER_BYTE * total);
        super.write(bytes, offset, length);
      }
    }
  }
}
