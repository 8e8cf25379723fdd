package io.skep.copy.pipeline;

import io.skep.copy.batch.Note;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.RowError;
import io.skep.copy.source.SourceFile;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;

/**
 * The data files of a load, complete and durable but not yet committed.
 *
 * @param errors the first {@link #MAX_ERRORS}, in the order of files and lines
 */
public record LoadResult(
    List<FileOutcome> files, List<DataFile> dataFiles, List<FileError> errors, List<Note> notes) {
  public static final int MAX_ERRORS = 10_000;

  public record FileError(SourceFile file, RowError error) {}

  /** With these files too, each of which was skipped unread for its error. */
  public LoadResult withUnread(List<FileError> unread) {
    Stream<FileOutcome> skipped =
        unread.stream().map(it -> new FileOutcome(it.file(), null, 0, 0, it.error()));
    return new LoadResult(
        Stream.concat(files.stream(), skipped).toList(),
        dataFiles,
        Stream.concat(unread.stream(), errors.stream()).limit(MAX_ERRORS).toList(),
        notes);
  }

  public LoadResult withNote(String sentence) {
    Notes more = new Notes();
    more.add(sentence);
    return new LoadResult(
        files, dataFiles, errors, Stream.concat(more.list().stream(), notes.stream()).toList());
  }
}
