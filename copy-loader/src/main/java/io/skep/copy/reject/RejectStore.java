package io.skep.copy.reject;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.Bytes;
import io.skep.copy.pipeline.FileOutcome;
import io.skep.copy.pipeline.Rejects;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.RecordSet;
import io.skep.copy.source.RetriedRecords;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.FileFormat;
import io.skep.core.postgres.Row;
import io.skep.core.postgres.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of {@code load_rejected_files} and {@code load_rejected_records}, for one load. */
public record RejectStore(UUID load) {
  /** A file of which records were kept. */
  @SuppressWarnings("ArrayRecordComponent")
  record KeptFile(int position, String name, FileFormat format, byte @Nullable [] header) {}

  private record InFile(int file, Rejects.Kept kept) {}

  /** The driver holds several copies of what a statement binds. */
  private static final long SLICE_BYTES = 1 << 20;

  /** Costs a load that rejected nothing no statement. */
  public void add(Transaction transaction, List<FileOutcome> outcomes) {
    List<FileOutcome> files = outcomes.stream().filter(FileOutcome::hasRejects).toList();
    if (files.isEmpty()) {
      return;
    }
    inSlices(
        files, it -> it.rejects().weight(), (some, before) -> addFiles(transaction, some, before));
    List<InFile> records = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      for (Rejects.Kept kept : files.get(i).rejects().kept()) {
        records.add(new InFile(i + 1, kept));
      }
    }
    inSlices(
        records, it -> it.kept().weight(), (some, before) -> addRecords(transaction, some, before));
    transaction
        .query("UPDATE skep.loads SET kept_records = ? WHERE id = ?::uuid")
        .bind(records.size())
        .bind(load.toString())
        .defer();
  }

  public List<RejectedFile> files(Transaction transaction) {
    return transaction
        .query(
            """
            SELECT position, name, uri, size, stamp, format, start, stop, start_hash, text_start, line,
                   footer_before, origin_load_id, content_hash, records, copy IS NOT NULL AS copied
            FROM skep.load_rejected_files WHERE load_id = ?::uuid ORDER BY position
            """)
        .bind(load.toString())
        .list(RejectStore::readFile);
  }

  /** The bytes of a file that was copied. Empty if the load has just expired. */
  public Optional<byte[]> copyOf(Transaction transaction, RejectedFile file) {
    return transaction
        .query("SELECT copy FROM skep.load_rejected_files WHERE load_id = ?::uuid AND position = ?")
        .bind(load.toString())
        .bind(file.position())
        .first(row -> row.getBytes("copy"));
  }

  List<KeptFile> keptFiles(Transaction transaction) {
    return transaction
        .query(
            """
            SELECT position, name, format, header FROM skep.load_rejected_files
            WHERE load_id = ?::uuid AND position IN (
              SELECT file_position FROM skep.load_rejected_records WHERE load_id = ?::uuid)
            ORDER BY position
            """)
        .bind(load.toString())
        .bind(load.toString())
        .list(
            row ->
                new KeptFile(
                    row.getInt("position"),
                    row.getString("name"),
                    FileFormat.valueOf(row.getString("format")),
                    row.getNullableBytes("header")));
  }

  /** Gives each record in order, with the position of its file. */
  void forEachRecord(Transaction transaction, ObjIntConsumer<byte[]> sink) {
    transaction
        .query(
            """
            SELECT file_position, record, bytes FROM skep.load_rejected_records
            WHERE load_id = ?::uuid ORDER BY position
            """)
        .bind(load.toString())
        .forEachRow(
            row ->
                sink.accept(
                    row.isNull("bytes")
                        ? row.getString("record").getBytes(UTF_8)
                        : row.getBytes("bytes"),
                    row.getInt("file_position")));
  }

  /** Gives the rows a few at a time, with the number of those before them. */
  private static <T> void inSlices(
      List<T> rows, ToLongFunction<T> weight, ObjIntConsumer<List<T>> statement) {
    int start = 0;
    long bytes = 0;
    for (int end = 1; end <= rows.size(); end++) {
      bytes += weight.applyAsLong(rows.get(end - 1));
      if (bytes >= SLICE_BYTES || end == rows.size()) {
        statement.accept(rows.subList(start, end), start);
        start = end;
        bytes = 0;
      }
    }
  }

  private void addRecords(Transaction transaction, List<InFile> rows, int before) {
    List<Rejects.Kept> records = rows.stream().map(InFile::kept).toList();
    transaction
        .query(
            """
            INSERT INTO skep.load_rejected_records
              (load_id, position, file_position, line, column_name, reason, record, bytes)
            SELECT ?::uuid, *
            FROM unnest(?::int[], ?::int[], ?::bigint[], ?::text[], ?::text[], ?::text[], ?::bytea[])
            """)
        .bind(load.toString())
        .bindIntArray(positions(rows, before))
        .bindIntArray(each(rows, InFile::file))
        .bindLongArray(each(records, Rejects.Kept::line))
        .bindTextArray(each(records, Rejects.Kept::column))
        .bindTextArray(each(records, Rejects.Kept::reason))
        .bindTextArray(each(records, it -> new String(it.text(), UTF_8)))
        .bindBytesArray(
            each(records, it -> Bytes.isUtf8(it.text(), 0, it.text().length) ? null : it.text()))
        .update();
  }

  private void addFiles(Transaction transaction, List<FileOutcome> outcomes, int before) {
    List<SourceFile> files = outcomes.stream().map(FileOutcome::file).toList();
    List<FilePart> parts = outcomes.stream().map(it -> RejectedFile.leftBy(load, it)).toList();
    transaction
        .query(
            """
            INSERT INTO skep.load_rejected_files
              (load_id, name, uri, size, stamp, format, start, stop, start_hash, text_start, line,
               origin_load_id, content_hash, records, header, copy, footer_before, position)
            SELECT ?::uuid, *
            FROM unnest(?::text[], ?::text[], ?::bigint[], ?::text[], ?::text[], ?::bigint[],
                        ?::bigint[], ?::text[], ?::bigint[], ?::bigint[], ?::text[]::uuid[], ?::text[],
                        ?::bytea[], ?::bytea[], ?::bytea[], ?::int[], ?::int[])
            """)
        .bind(load.toString())
        .bindTextArray(each(files, SourceFile::name))
        .bindTextArray(each(files, SourceFile::uri))
        .bindLongArray(each(files, SourceFile::size))
        .bindTextArray(each(files, SourceFile::stamp))
        .bindTextArray(each(files, it -> it.format().name()))
        .bindLongArray(each(parts, FilePart::start))
        .bindLongArray(each(parts, FilePart::end))
        .bindTextArray(each(parts, FilePart::startHash))
        .bindLongArray(each(parts, FilePart::textStart))
        .bindLongArray(each(parts, FilePart::line))
        .bindTextArray(each(parts, it -> it.only() == null ? null : it.only().origin().toString()))
        .bindTextArray(each(parts, it -> it.only() == null ? null : it.only().hash()))
        .bindBytesArray(each(parts, it -> it.only() == null ? null : it.only().records().toBytes()))
        .bindBytesArray(each(outcomes, it -> it.rejects().header()))
        .bindBytesArray(each(outcomes, it -> it.rejects().copy()))
        .bindIntArray(parts.stream().map(FilePart::footerBefore).toList())
        .bindIntArray(positions(outcomes, before))
        .update();
  }

  private static List<Integer> positions(List<?> rows, int before) {
    return IntStream.rangeClosed(before + 1, before + rows.size()).boxed().toList();
  }

  private static <T, V> List<@Nullable V> each(List<T> rows, Function<T, @Nullable V> value) {
    return rows.stream().<@Nullable V>map(value).toList();
  }

  private static RejectedFile readFile(Row row) throws SQLException {
    return new RejectedFile(
        row.getInt("position"),
        row.getString("name"),
        row.getString("uri"),
        row.getLong("size"),
        row.getString("stamp"),
        FileFormat.valueOf(row.getString("format")),
        new FilePart(
            row.getLong("start"),
            row.getLong("stop"),
            row.getNullableString("start_hash"),
            row.getLong("text_start"),
            row.getLong("line"),
            row.getInt("footer_before"),
            row.isNull("records")
                ? null
                : new RetriedRecords(
                    UUID.fromString(row.getString("origin_load_id")),
                    row.getString("content_hash"),
                    RecordSet.fromBytes(row.getBytes("records")))),
        row.getBoolean("copied"));
  }
}
