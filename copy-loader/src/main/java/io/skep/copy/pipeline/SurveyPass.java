package io.skep.copy.pipeline;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.FieldEvidence;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.FormatReader.Piece;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads files only to see which columns and values they have. */
public final class SurveyPass {

  /** A sample has so many files at most, spread over all of them. */
  private static final int SAMPLED_FILES = 16;

  private final List<SourceFile> files;
  private final CopyOptions options;
  private final Progress progress;
  private final FieldEvidence records;
  private final FieldEvidence folders;
  private final Notes notes = new Notes();
  private final Map<Integer, Evidence> opened = new ConcurrentSkipListMap<>();
  private final Map<Integer, LoadResult.FileError> faults = new ConcurrentSkipListMap<>();
  private volatile boolean cutShort;

  /** One file, whose pieces any thread may take. */
  private final class Reading {
    private final int index;
    private final SourceFile file;
    private final Notes own = new Notes();
    private @Nullable FormatReader reader;
    private long piecesLeft;
    private int piecesOut;
    private volatile boolean ended;

    Reading(int index, long pieces) {
      this.index = index;
      this.file = files.get(index);
      this.piecesLeft = pieces;
    }

    void readPiece(Batch batch) {
      try {
        Piece piece = take();
        if (piece != null) {
          piece.read(batch, batch::clear);
        }
      } catch (BadFileException e) {
        batch.clear();
        faults.putIfAbsent(index, new LoadResult.FileError(file, e.toError()));
        ended = true;
      } catch (IOException | UncheckedIOException | NotFoundException e) {
        throw LoadPipeline.storageFailure("read " + file.name(), e);
      } finally {
        giveBack();
      }
    }

    synchronized void close() {
      if (reader != null) {
        IOUtils.closeQuietly(reader);
        reader = null;
        notes.addFile(file.name(), index, own);
      }
    }

    private synchronized @Nullable Piece take() throws IOException {
      piecesOut++;
      if (ended) {
        return null;
      }
      try {
        return next();
      } catch (IOException | RuntimeException e) {
        ended = true;
        throw e;
      }
    }

    private @Nullable Piece next() throws IOException {
      if (reader == null) {
        Evidence evidence = new Evidence(records, index, options);
        ReadRequest request = ReadRequest.toSurvey(evidence, records.columnNames(), options, own);
        reader = FileReaders.open(file, request, this::content);
        opened.put(index, evidence);
      }
      Piece piece = reader.next();
      if (piece != null && piecesLeft-- == 0) {
        cutShort = true;
        piece = null;
      }
      ended = piece == null;
      return piece;
    }

    private InputStream content() {
      return Uncheck.get(
          () ->
              BoundedInputStream.builder()
                  .setInputStream(file.content().newStream())
                  .setMaxCount(file.part().end())
                  .get());
    }

    private synchronized void giveBack() {
      if (--piecesOut == 0 && ended) {
        close();
      }
    }
  }

  /**
   * What it finds is charged to the thread's reservation.
   *
   * @param table the columns that the files are to be loaded into, if those exist
   */
  public SurveyPass(
      List<SourceFile> files,
      CopyOptions options,
      Types.@Nullable StructType table,
      Progress progress) {
    this.files = files;
    this.options = options;
    this.progress = progress;
    this.records = FieldEvidence.ofRecords(options, table);
    this.folders = FieldEvidence.ofRecords(options, table);
  }

  public Survey readAll(Resources resources) {
    return read(
        IntStream.range(0, files.size()).mapToObj(i -> new Reading(i, Long.MAX_VALUE)).toList(),
        resources);
  }

  /** Reads about so many pieces, from the start of files that include the first and the last. */
  public Survey readSample(int pieces, Resources resources) {
    int count = Math.min(files.size(), SAMPLED_FILES);
    cutShort = count < files.size();
    return read(
        IntStream.range(0, count)
            .map(i -> (int) (i * (files.size() - 1L) / Math.max(1, count - 1)))
            .mapToObj(i -> new Reading(i, Math.max(1, pieces / count)))
            .toList(),
        resources);
  }

  private Survey read(List<Reading> readings, Resources resources) {
    int threads = LoadPipeline.threadsFor(files, resources);
    ParallelTask task = new ParallelTask(threads, progress);
    AtomicInteger next = new AtomicInteger();
    try (Reservation memory =
        resources.reserve(threads * LoadPipeline.READING_PER_THREAD, progress)) {
      task.run(
          thread -> {
            Batch batch = new Batch(List.of());
            // At the end, each thread goes round again to help with what is left.
            for (int i = next.getAndIncrement(); i < readings.size(); i = next.getAndIncrement()) {
              drain(readings.get(i), batch, task, memory);
            }
            readings.forEach(reading -> drain(reading, batch, task, memory));
          });
    } catch (IOException e) {
      throw LoadPipeline.storageFailure("read the files", e);
    } finally {
      readings.forEach(Reading::close);
    }
    for (int i = 0; i < files.size(); i++) {
      Evidence path = new Evidence(folders, i, options);
      Folders.of(files.get(i).name())
          .forEach((key, found) -> found.forEach(folder -> path.folder(key, folder.value())));
    }
    Map<SourceFile, Evidence> byFile = new LinkedHashMap<>();
    opened.forEach((index, evidence) -> byFile.put(files.get(index), evidence));
    return new Survey(
        records, folders, byFile, !cutShort, List.copyOf(faults.values()), notes.list());
  }

  private static void drain(Reading reading, Batch batch, ParallelTask task, Reservation memory) {
    while (!reading.ended) {
      task.check();
      Reservation ofPiece = memory.part();
      try (ofPiece) {
        reading.readPiece(batch);
      }
    }
  }
}
