package io.skep.copy.format.csv;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.statement.CopyOptions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The lines that SKIP_FOOTER leaves out of one file, and those that an earlier load left out before
 * the file grew. These were a footer, unless that load came before the footer was written.
 */
final class FooterLines {
  /** A longer run of bad rows at the end of a file is unlikely to be a footer. */
  private static final int MOST_ADVISED = 10;

  private final CopyOptions options;
  private final Notes notes;
  private final int count;
  private final Deque<Chunk> earlier = new ArrayDeque<>();
  private @Nullable Footer footer;
  private boolean resumed;
  private long reclaimedLine;

  FooterLines(CopyOptions options, Notes notes) {
    this.options = options;
    this.notes = notes;
    this.count = options.footerLines();
  }

  /** The text without its footer. */
  InputStream cut(InputStream text) {
    if (count == 0) {
      return text;
    }
    footer = new Footer(text, count, options);
    return footer;
  }

  /** The same for the text that a file has grown by. The stream is at the start of the file. */
  InputStream resume(InputStream text, long start, long line, int skippedEarlier)
      throws IOException {
    resumed = true;
    if (skippedEarlier == 0) {
      text.skipNBytes(start);
      return cut(text);
    }
    Footer old =
        new Footer(
            BoundedInputStream.builder().setInputStream(text).setMaxCount(start).get(),
            skippedEarlier,
            options);
    old.transferTo(OutputStream.nullOutputStream());
    earlier.addAll(old.linesOf(old.held(), line));
    return cut(text);
  }

  /** The next of the lines that the earlier load left out. */
  @Nullable Chunk nextEarlier() {
    return earlier.poll();
  }

  /** Takes note of what that line has turned out to be. */
  void judged(Chunk line, boolean row) {
    reclaimedLine = row && reclaimedLine == 0 ? line.line() : reclaimedLine;
    notes.count(
        row
            ? "Rows loaded that an earlier load took for the footer"
            : "Lines skipped that were the footer before the file grew");
  }

  /** Call it at the end of the file. Refuses one in which rows cannot be told from a footer. */
  void finish(Predicate<Chunk> isRow) {
    List<Chunk> lines = footer == null ? List.of() : footer.linesOf(footer.held(), 0);
    if (resumed && lines.size() < count) {
      throw new BadFileException("it has grown by fewer lines than SKIP_FOOTER leaves out");
    }
    if (reclaimedLine > 0 && (lines.isEmpty() || lines.stream().anyMatch(isRow))) {
      throw new BadFileException(
          reclaimedLine,
          "an earlier load skipped this line as its footer. The file has grown since, and the line"
              + " could be a row. Wait until the file has its footer, or undo that load and load"
              + " the file again");
    }
    notes.count("Footer lines skipped", lines.size());
  }

  /** For the last batch of a file, whose last rows may be a footer that nobody mentioned. */
  void advise(Batch last) {
    int good = last.size();
    while (good > 0 && last.hasError(good - 1)) {
      good--;
    }
    int bad = last.size() - good;
    for (int row = good;
        count == 0 && good > 0 && bad <= MOST_ADVISED && row < last.size();
        row++) {
      last.advise(
          row,
          ". If the last %s a footer, set SKIP_FOOTER %d"
              .formatted(bad == 1 ? "line is" : bad + " lines are", bad));
    }
  }
}
