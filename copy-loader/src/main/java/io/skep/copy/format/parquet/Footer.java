package io.skep.copy.format.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.typed.StoredBytes;
import io.skep.copy.format.typed.WriterConventions;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.jspecify.annotations.Nullable;

/** What the reader needs of a file's footer. */
record Footer(Field root, List<RowGroup> rowGroups, WriterConventions conventions) {
  private static final int MAX_BYTES = 32 << 20;
  private static final int MAGIC_BYTES = 4;
  private static final int TRAILER_BYTES = Integer.BYTES + MAGIC_BYTES;

  /** Most footers, and all of a small file, come with one read of this size. */
  private static final int TAIL_BYTES = 256 << 10;

  /** A parsed footer is many times its stored size, so large ones are parsed one at a time. */
  private static final int LARGE_BYTES = 1 << 20;

  private static final Object LARGE_TURN = new Object();

  /** It has a chunk for each leaf of the schema. */
  record RowGroup(long rowsBefore, long rows, List<Chunk> chunks) {}

  record Chunk(CompressionCodec codec, long start, long length, long plainLength, long entries) {}

  /** The zone is the writer's, if the load gives one. */
  static Footer read(StoredBytes file, long length, @Nullable ZoneId zone) throws IOException {
    return read(file, length, zone, metadata -> {});
  }

  /** Also shows all that the footer holds to the sink. */
  static Footer read(
      StoredBytes file, long length, @Nullable ZoneId zone, Consumer<FileMetaData> sink)
      throws IOException {
    if (length < MAGIC_BYTES + TRAILER_BYTES) {
      throw new BadFileException("it is too short to be a Parquet file");
    }
    int tail = (int) Math.min(length, TAIL_BYTES);
    file.hold(length - tail, tail);
    byte[] trailer = new byte[TRAILER_BYTES];
    file.read(length - TRAILER_BYTES, trailer, 0, TRAILER_BYTES);
    String magic = new String(trailer, Integer.BYTES, MAGIC_BYTES, US_ASCII);
    if (magic.equals("PARE")) {
      throw encrypted();
    }
    if (!magic.equals("PAR1")) {
      throw new BadFileException("it is not a Parquet file, or its end is missing");
    }
    int size = Slice.intAt(trailer, 0);
    long start = length - TRAILER_BYTES - size;
    if (size <= 0 || start < MAGIC_BYTES) {
      throw Faults.corrupt("its footer's length is wrong");
    }
    if (size > MAX_BYTES) {
      throw BadFileException.tooLarge("its footer is", MAX_BYTES);
    }
    if (size < LARGE_BYTES) {
      return parse(file, start, size, zone, sink);
    }
    synchronized (LARGE_TURN) {
      try (Reservation memory = Reservation.current().part()) {
        memory.grow(2L * size);
        return parse(file, start, size, zone, sink);
      }
    }
  }

  private static Footer parse(
      StoredBytes file, long start, int size, @Nullable ZoneId zone, Consumer<FileMetaData> sink)
      throws IOException {
    byte[] bytes = new byte[size];
    file.read(start, bytes, 0, size);
    FileMetaData metadata = new FileMetaData();
    if (!BoundedThrift.read(new Slice(bytes, 0, size), metadata)) {
      throw Faults.corrupt("its footer cannot be parsed");
    }
    if (metadata.isSetEncryption_algorithm()) {
      throw encrypted();
    }
    Field root = Field.root(metadata.getSchema());
    List<RowGroup> groups = new ArrayList<>();
    long rows = 0;
    long stored = 0;
    for (org.apache.parquet.format.RowGroup group : metadata.getRow_groups()) {
      if (group.getNum_rows() < 0 || rows + group.getNum_rows() < 0) {
        throw Faults.corrupt("a row group's count of rows is wrong");
      }
      if (group.getNum_rows() > 0) {
        if (group.getColumnsSize() != root.leafCount()) {
          throw Faults.corrupt("a row group's columns are not those of the schema");
        }
        List<Chunk> chunks = group.getColumns().stream().map(c -> chunk(c, start)).toList();
        stored += chunks.stream().mapToLong(Chunk::length).sum();
        if (stored > start) {
          throw Faults.corrupt("its columns overlap");
        }
        groups.add(new RowGroup(rows, group.getNum_rows(), chunks));
        rows += group.getNum_rows();
      }
    }
    // Some early writers left the total at zero.
    if (metadata.getNum_rows() != rows && metadata.getNum_rows() != 0) {
      throw Faults.corrupt("its row groups do not add up to its count of rows");
    }
    sink.accept(metadata);
    return new Footer(root, groups, WriterConventions.ofParquet(metadata, zone));
  }

  private static Chunk chunk(ColumnChunk chunk, long dataEnd) {
    if (chunk.isSetFile_path() && !chunk.getFile_path().isEmpty()) {
      throw Faults.unsupported("columns kept in other files");
    }
    if (!chunk.isSetMeta_data()) {
      throw Faults.corrupt("a column has no metadata");
    }
    ColumnMetaData column = chunk.getMeta_data();
    long dictionary = column.getDictionary_page_offset();
    long data = column.getData_page_offset();
    long start = dictionary > 0 && dictionary < data ? dictionary : data;
    long length = column.getTotal_compressed_size();
    if (start < MAGIC_BYTES || length < 0 || length > dataEnd - start) {
      throw Faults.corrupt("a column lies outside the file");
    }
    return new Chunk(
        column.getCodec(),
        start,
        length,
        column.getTotal_uncompressed_size(),
        column.getNum_values());
  }

  private static BadFileException encrypted() {
    return Faults.unsupported("Parquet encryption");
  }
}
