package io.skep.copy.history;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.skep.copy.pipeline.Progress;
import io.skep.copy.source.SourceFile;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.jobs.Batches;
import io.skep.core.memory.Reservation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Compares any number of files with a table's history, a few at a time. It brings the history up to
 * date when it is first asked, so it costs nothing if it never is.
 */
public final class HistoryProbe implements Sources.Sieve {
  private static final int FILES_PER_QUERY = 1_000;

  private final TargetTable target;
  private final Sources sources;
  private final CopyOptions options;
  private final Progress progress;
  private @Nullable TableMetadata table;

  public HistoryProbe(TargetTable target, Sources sources, CopyOptions options, Progress progress) {
    this.target = target;
    this.sources = sources;
    this.options = options;
    this.progress = progress;
  }

  /** The version of the table that the answers hold for. */
  public TableMetadata table() {
    if (table == null) {
      table = CurrentVersion.of(target, progress::check).version().table();
    }
    return table;
  }

  @Override
  public List<SourceFile> loadedAmong(List<SourceFile> files) {
    List<SourceFile> loaded = new ArrayList<>();
    for (List<SourceFile> some : Batches.slices(files, FILES_PER_QUERY)) {
      loaded.addAll(ask(selector -> selector.loadedAmong(some)));
    }
    return loaded;
  }

  /**
   * Those of a few files that are as a load read them, and whose rows have left the table with one
   * of these commits. Each comes with the id of that commit's load.
   */
  public Map<SourceFile, String> takenBack(List<SourceFile> files, Set<Long> commits) {
    Map<SourceFile, String> loads = new HashMap<>();
    if (commits.isEmpty()) {
      return loads;
    }
    LoadFileStore history = target.history(table());
    Reservation memory = Reservation.current().part();
    try (memory) {
      Map<String, List<LoadedPart>> byUri =
          target.read(it -> history.at(it, files.stream().map(SourceFile::uri).toList())).stream()
              .collect(groupingBy(LoadedPart::uri));
      for (SourceFile file : files) {
        List<LoadedPart> parts = byUri.getOrDefault(file.uri(), List.of());
        if (parts.stream().anyMatch(part -> part.stamp().equals(file.stamp()))) {
          parts.stream()
              .filter(it -> !it.counts() && it.hasRows() && commits.contains(it.key().commit()))
              .findFirst()
              .ifPresent(part -> loads.put(file, requireNonNullElse(part.load(), "(assumed)")));
        }
      }
    }
    return loads;
  }

  /** What a load would do with a few files. Unlike the above, it may hash them. */
  public Selection select(List<SourceFile> files) {
    return ask(selector -> selector.select(files));
  }

  private <T> T ask(Function<FileSelector, T> question) {
    progress.check();
    FileSelector selector =
        new FileSelector(target, table(), sources, new FileHashes(progress, 1), options, progress);
    Reservation memory = Reservation.current().part();
    try (memory) {
      return question.apply(selector);
    }
  }
}
