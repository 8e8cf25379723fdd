package io.skep.copy.pipe;

import io.skep.copy.history.HistoryProbe;
import io.skep.copy.pipe.PipeFileStore.Waiting;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.jobs.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Picks the files of a pipe's next load. */
record NextBatch(Pipe pipe, Lease lease, SettledFiles settled, CopyOptions options) {
  static final int MAX_FILES = 5_000;
  private static final long MAX_BYTES = 1L << 30;
  private static final int LOOKED_AT_TOGETHER = 50;

  /**
   * The names of the files to load, among those that are due. Empty if none has anything new in it.
   * It stops looking at the first that has, since the load looks at each of its files anyway.
   */
  List<String> among(List<Waiting> due, Supplier<HistoryProbe> history) {
    List<Waiting> batch = limited(due);
    for (int from = 0; from < batch.size(); from += LOOKED_AT_TOGETHER) {
      int to = Math.min(from + LOOKED_AT_TOGETHER, batch.size());
      List<SourceFile> files = settled.among(batch.subList(from, to));
      if (files.isEmpty()) {
        continue;
      }
      List<String> names = files.stream().map(SourceFile::name).toList();
      if (!history.get().select(SettledFiles.distinct(files)).choices().stream()
          .allMatch(choice -> choice.isSkipped(options))) {
        Stream<String> rest = batch.subList(to, batch.size()).stream().map(Waiting::name);
        return Stream.concat(names.stream(), rest).toList();
      }
      lease.commit(transaction -> pipe.files().skip(transaction, names));
    }
    return List.of();
  }

  /** Files whose load has failed are not mixed with others. */
  private static List<Waiting> limited(List<Waiting> due) {
    List<Waiting> batch = new ArrayList<>();
    long bytes = 0;
    for (Waiting file : due) {
      int limit = due.get(0).batchLimit();
      if (file.batchLimit() == limit && batch.size() < limit && bytes < MAX_BYTES) {
        batch.add(file);
        bytes += file.size();
      }
    }
    return batch;
  }
}
