package io.skep.copy.pipeline;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.RowError;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.FormatReader.Piece;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.RetriedRecords;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The reading of one file. Any number of threads take its pieces. */
final class FileScan implements Closeable {

  /** A piece, and its place among those of the file. */
  record Numbered(int number, Piece piece) {}

  private final SourceFile file;
  private final int order;
  private final ColumnPlan plan;
  private final Progress progress;

  /** Guards the counts, and is never held while storage is read. */
  private final Object tally = new Object();

  private final RecordTally records = new RecordTally();
  private volatile @Nullable FileColumns columns;
  private @Nullable ContentHash content;
  private @Nullable FormatReader reader;
  private @Nullable String hash;
  private int piecesTaken;
  private int piecesOut;
  private boolean allPiecesRead = true;
  private volatile boolean exhausted;
  private volatile boolean skipped;
  private long accepted;
  private long rejected;
  private long leftOut;
  private boolean written;
  private @Nullable RowError firstError;

  FileScan(SourceFile file, int order, ColumnPlan plan, Progress progress) {
    this.file = file;
    this.order = order;
    this.plan = plan;
    this.progress = progress;
  }

  SourceFile file() {
    return file;
  }

  int order() {
    return order;
  }

  RecordTally records() {
    return records;
  }

  boolean isExhausted() {
    return exhausted;
  }

  /** The caller must call {@link #giveBack} afterwards, whatever comes of this. */
  synchronized @Nullable Numbered take() throws IOException {
    piecesOut++;
    if (exhausted) {
      return null;
    }
    boolean more = false;
    try {
      if (reader == null) {
        open();
      }
      Piece piece = requireNonNull(reader).next();
      more = piece != null;
      if (!more) {
        hash = content == null ? ContentHash.of(file, progress) : content.finish();
      }
      return piece == null ? null : new Numbered(piecesTaken++, piece);
    } finally {
      exhausted = !more;
    }
  }

  /**
   * The last piece to come back ends the file. Returns a fault that only the whole file shows.
   *
   * @param read whether the piece was read to its end
   */
  synchronized @Nullable RowError giveBack(boolean read) {
    allPiecesRead &= read;
    if (--piecesOut > 0 || !exhausted) {
      return null;
    }
    if (reader != null || content != null) {
      progress.files.increment();
      close();
    }
    FileColumns ended = columns;
    columns = null;
    return ended == null || !allPiecesRead || skipped ? null : finish(ended.request().notes());
  }

  /** The batch to read a piece into, once one has been taken. The usual one is the plan's. */
  Batch batchFor(Batch usual) {
    return requireNonNull(columns).batchFor(usual);
  }

  /** The batch must be from a piece that has not been given back. */
  Batch toTable(Batch read) {
    return requireNonNull(columns).toTable(read);
  }

  /** Returns whether the batch's good rows are to be written. */
  boolean count(Batch batch, List<RowError> errors, boolean errorsSkipFile) {
    synchronized (tally) {
      accepted += batch.size() - batch.rejectedCount();
      leftOut += batch.rejectedCount() - errors.size();
      rejected += errors.size();
      if (!errors.isEmpty()) {
        note(errors.get(0));
        skipped |= errorsSkipFile;
      }
      written |= !skipped && batch.size() > batch.rejectedCount();
      return !skipped;
    }
  }

  /** Rejects rows that had been accepted. The errors are the first of theirs. */
  void reject(long rows, List<RowError> errors, boolean errorsSkipFile) {
    synchronized (tally) {
      accepted -= rows;
      rejected += rows;
      errors.stream().findFirst().ifPresent(this::note);
      skipped |= errorsSkipFile && rows > 0;
    }
  }

  boolean isSkipped() {
    return skipped;
  }

  /** Ends the file, with none of it loaded. */
  void abandon(RowError error) {
    synchronized (tally) {
      // The reason for skipping the file matters more than any row's.
      firstError = skipped ? firstError : null;
      note(error);
      skipped = true;
      exhausted = true;
    }
  }

  /** Whether rows were written before the file turned out to be bad. */
  boolean wroteSkippedRows() {
    synchronized (tally) {
      return skipped && written;
    }
  }

  synchronized FileOutcome outcome() {
    synchronized (tally) {
      return skipped
          ? new FileOutcome(file, null, 0, accepted + rejected, firstError)
          : new FileOutcome(file, requireNonNull(hash), accepted, rejected, firstError);
    }
  }

  @Override
  public synchronized void close() {
    IOUtils.closeQuietly(reader, content);
    reader = null;
    content = null;
  }

  private void note(RowError error) {
    if (firstError == null || error.line() < firstError.line()) {
      firstError = error;
    }
  }

  /** Hands the file's notes to the load, unless the checks that waited for its end refuse it. */
  private @Nullable RowError finish(Notes notes) {
    try {
      notes.finish();
      requireSameRecords();
    } catch (BadValueException e) {
      RowError fault = new BadFileException(e.getMessage()).toError();
      abandon(fault);
      return fault;
    }
    synchronized (tally) {
      notes.count("Rows left out by the WHERE", leftOut);
      if (accepted + rejected + leftOut == 0 && file.part().only() == null) {
        notes.add("Found no records.");
      }
    }
    plan.notes().addFile(file.name(), order, notes);
    return null;
  }

  /** Otherwise a retry could take a record that is in the table for one that was rejected. */
  private void requireSameRecords() {
    RetriedRecords only = file.part().only();
    if (only != null && !only.hash().equals(hash)) {
      throw new BadValueException("it has changed since load " + only.origin() + " read it");
    }
    if (only != null && !records.fits(only.records())) {
      throw new BadValueException(
          "it is now cut into other records than for load %s, so the rejected ones cannot be told from the rest. Use the options of that load for quotes, lines, sheets and paths, or undo that load and load the file again"
              .formatted(only.origin()));
    }
  }

  private void open() throws IOException {
    FileColumns own = plan.forFile(file, new Notes());
    columns = own;
    records.begin(file.format(), own.request().options());
    reader = FileReaders.open(file, own.request(), this::hashedContent);
    own.compile();
    if (plan.numbersRecords()) {
      reader = new NumberedRecords(reader, recordsBefore());
    }
  }

  /** Counts the records that earlier loads took from a file that has grown. */
  private long recordsBefore() throws IOException {
    if (file.part().start() == 0) {
      return 0;
    }
    SourceFile earlier = file.withPart(FilePart.upTo(file.part().start()));
    ReadRequest request = plan.forFile(earlier, new Notes()).request();
    // The lines that were skipped as a footer are counted with this part.
    CopyOptions options =
        request.options().with(Option.SKIP_FOOTER, String.valueOf(file.part().footerBefore()));
    try (FormatReader text =
        FileReaders.open(
            earlier,
            request.withOptions(options),
            () -> new ContentHash(earlier, new Progress()))) {
      return NumberedRecords.count(text, progress);
    }
  }

  private InputStream hashedContent() {
    content = new ContentHash(file, progress);
    return content;
  }
}
