package io.skep.copy.pipeline;

import static java.util.stream.Collectors.toSet;

import io.skep.copy.batch.Note;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.RowError;
import io.skep.copy.source.SourceFile;
import java.util.List;
import java.util.Set;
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

  public static final LoadResult EMPTY = new LoadResult(List.of(), List.of(), List.of(), List.of());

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

  /** With the files that an earlier reading skipped, which this one has left out. */
  public LoadResult withSkippedOf(LoadResult earlier) {
    List<FileOutcome> skipped = earlier.files.stream().filter(FileOutcome::skipped).toList();
    Set<SourceFile> sources = skipped.stream().map(FileOutcome::file).collect(toSet());
    return new LoadResult(
        Stream.concat(files.stream(), skipped.stream()).toList(),
        dataFiles,
        Stream.concat(
                earlier.errors.stream().filter(it -> sources.contains(it.file())), errors.stream())
            .limit(MAX_ERRORS)
            .toList(),
        notes);
  }

  public LoadResult withNote(String sentence) {
    return withNotes(List.of(sentence));
  }

  /** These come first. */
  public LoadResult withNotes(List<String> sentences) {
    Notes more = new Notes();
    sentences.forEach(more::add);
    return new LoadResult(
        files, dataFiles, errors, Stream.concat(more.list().stream(), notes.stream()).toList());
  }
}
