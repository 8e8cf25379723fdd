package io.skep.copy.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.skep.copy.batch.RowError;
import io.skep.copy.pipeline.FileOutcome;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.RecordSet;
import io.skep.copy.source.RetriedRecords;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.FileFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file that a load read. Manifest lists hold these as JSON, so the components' names must stay.
 *
 * @param size where the load stopped reading, and start where it began, as in {@link FilePart}
 * @param stamp empty if the load stopped before the end of the file, or took only some of its
 *     records
 * @param hash null if errors kept the file out
 * @param records null if the file is only assumed to be loaded
 * @param footerLines the load's SKIP_FOOTER
 * @param retried set if a retry took some of the part's records: which, and who took the others
 */
public record HistoryEntry(
    String uri,
    String name,
    long size,
    String stamp,
    @Nullable String hash,
    @Nullable Long records,
    long rejected,
    @Nullable String firstError,
    long start,
    @Nullable String startHash,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int footerLines,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable RetriedRecords retried) {
  /** The URI of the entry that stands for a recovered load's files, if they are not known. */
  static final String UNKNOWN = "";

  public HistoryEntry {
    Stream.of(uri, name, stamp).forEach(Objects::requireNonNull);
  }

  public static List<HistoryEntry> of(LoadResult result, CopyOptions options) {
    return result.files().stream().map(outcome -> of(outcome, options)).toList();
  }

  private static HistoryEntry of(FileOutcome outcome, CopyOptions options) {
    SourceFile file = outcome.file();
    RowError error = outcome.firstError();
    RetriedRecords asked = file.part().only();
    // A retry without rows has no snapshot to undo, so it must not make its file count as loaded.
    boolean counts = asked == null ? outcome.countsAsLoaded() : outcome.loaded() > 0;
    RecordSet left = outcome.rejects().numbers();
    return new HistoryEntry(
        file.uri(),
        file.name(),
        file.part().end(),
        file.isReadToEnd() && asked == null ? file.stamp() : "",
        counts ? outcome.hash() : null,
        outcome.loaded(),
        outcome.rejected(),
        error == null ? null : error.describe(file.name()),
        file.part().start(),
        file.part().startHash(),
        file.format() == FileFormat.CSV ? options.footerLines() : 0,
        asked == null || !counts ? null : left == null ? asked : asked.without(left));
  }

  public static HistoryEntry assumed(SourceFile file, String hash) {
    return new HistoryEntry(
        file.uri(), file.name(), file.size(), file.stamp(), hash, null, 0, null, 0, null, 0, null);
  }

  /** The entries of a load whose files cannot be found out. The cause is a sentence. */
  static List<HistoryEntry> unknownFiles(String cause) {
    return List.of(
        new HistoryEntry(UNKNOWN, "(unknown files)", 0, "", "", 0L, 0, cause, 0, null, 0, null));
  }

  /** An error quotes a value, which whoever reads the table's files may have no right to see. */
  public HistoryEntry withoutError() {
    return new HistoryEntry(
        uri,
        name,
        size,
        stamp,
        hash,
        records,
        rejected,
        null,
        start,
        startHash,
        footerLines,
        retried);
  }
}
