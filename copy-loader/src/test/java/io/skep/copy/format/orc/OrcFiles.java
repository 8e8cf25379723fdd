package io.skep.copy.format.orc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.UnionColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/** Writes small ORC files, with a stripe for every 5,000 rows or so. */
public final class OrcFiles {
  private OrcFiles() {}

  public static byte[] write(TypeDescription schema, CompressionKind codec, List<List<Object>> rows)
      throws IOException {
    Path path = Files.createTempFile("skep", ".orc");
    Configuration settings = new Configuration(false);
    settings.setLong("orc.stripe.row.count", 5_000);
    RawLocalFileSystem local = new RawLocalFileSystem();
    local.initialize(URI.create("file:///"), settings);
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(settings)
            .setSchema(schema)
            .compress(codec)
            .bufferSize(1 << 12)
            .rowIndexStride(0)
            .overwrite(true)
            .fileSystem(local);
    try (Writer writer =
        OrcFile.createWriter(new org.apache.hadoop.fs.Path(path.toUri()), options)) {
      VectorizedRowBatch batch = schema.createRowBatch();
      for (List<Object> row : rows) {
        for (int i = 0; i < row.size(); i++) {
          set(batch.cols[i], batch.size, row.get(i));
        }
        if (++batch.size == batch.getMaxSize()) {
          writer.addRowBatch(batch);
          batch.reset();
        }
      }
      writer.addRowBatch(batch);
    }
    byte[] bytes = Files.readAllBytes(path);
    Files.delete(path);
    return bytes;
  }

  /** A nested value is a list of its parts. A map's are its keys and values in turn. */
  private static void set(ColumnVector vector, int row, Object value) {
    vector.ensureSize(Math.max(vector.isNull.length, 2 * Integer.highestOneBit(row)), true);
    if (value == null) {
      vector.noNulls = false;
      vector.isNull[row] = true;
    } else if (vector instanceof UnionColumnVector union) {
      union.tags[row] = value instanceof Long ? 0 : 1;
      set(union.fields[union.tags[row]], row, value);
    } else if (value instanceof List<?> parts) {
      setParts(vector, row, parts);
    } else if (value instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      ((BytesColumnVector) vector).setRef(row, bytes, 0, bytes.length);
    } else if (value instanceof BigDecimal number) {
      ((DecimalColumnVector) vector).set(row, HiveDecimal.create(number));
    } else if (value instanceof Timestamp time) {
      ((TimestampColumnVector) vector).set(row, time);
    } else if (value instanceof Double number) {
      ((DoubleColumnVector) vector).vector[row] = number;
    } else {
      ((LongColumnVector) vector).vector[row] = (Long) value;
    }
  }

  private static void setParts(ColumnVector vector, int row, List<?> parts) {
    if (vector instanceof ListColumnVector list) {
      list.offsets[row] = list.childCount;
      list.lengths[row] = parts.size();
      parts.forEach(part -> set(list.child, list.childCount++, part));
    } else if (vector instanceof MapColumnVector map) {
      map.offsets[row] = map.childCount;
      map.lengths[row] = parts.size() / 2;
      for (int i = 0; i < parts.size(); i += 2) {
        set(map.keys, map.childCount, parts.get(i));
        set(map.values, map.childCount++, parts.get(i + 1));
      }
    } else {
      for (int i = 0; i < parts.size(); i++) {
        set(((StructColumnVector) vector).fields[i], row, parts.get(i));
      }
    }
  }
}
