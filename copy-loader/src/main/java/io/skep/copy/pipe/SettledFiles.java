package io.skep.copy.pipe;

import io.skep.copy.pipe.PipeFileStore.Waiting;
import io.skep.copy.pipeline.ParallelTask;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.source.SourceFile;
import io.skep.copy.source.Sources;
import io.skep.core.jobs.Lease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.ObjectUtils;

/** Looks at waiting files again. Times are not trusted: a file has settled if it kept its stamp. */
record SettledFiles(Sources sources, Pipe pipe, Lease lease, Progress progress) {
  /** On an object store, each look is a request. */
  private static final int FILES_PER_THREAD = 100;

  private static final int MOST_THREADS = 8;
  private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);

  /** Those that are as they were, in the same order. The others are made to wait again. */
  List<SourceFile> among(List<Waiting> waiting) {
    Map<String, SourceFile> found = find(waiting);
    List<SourceFile> settled = new ArrayList<>();
    List<SourceFile> changed = new ArrayList<>();
    List<String> missing = new ArrayList<>();
    for (Waiting before : waiting) {
      SourceFile now = found.get(before.name());
      if (now == null || now.size() == 0) {
        missing.add(before.name());
      } else {
        (now.stamp().equals(before.stamp()) ? settled : changed).add(now);
      }
    }
    if (settled.size() < waiting.size()) {
      lease.commit(
          transaction -> {
            pipe.files()
                .note(
                    transaction, changed, Map.of(), ObjectUtils.max(pipe.settle(), SHORTEST_WAIT));
            pipe.files().putOff(transaction, missing, pipe.every());
          });
    }
    return settled;
  }

  /** A file that links give several names keeps the first, which is its own. */
  static List<SourceFile> distinct(List<SourceFile> files) {
    Set<String> uris = new HashSet<>();
    return files.stream().filter(file -> uris.add(file.uri())).toList();
  }

  private Map<String, SourceFile> find(List<Waiting> waiting) {
    Queue<Waiting> unseen = new ConcurrentLinkedQueue<>(waiting);
    Map<String, SourceFile> found = new ConcurrentHashMap<>();
    int threads = Math.min(MOST_THREADS, waiting.size() / FILES_PER_THREAD);
    ParallelTask task = new ParallelTask(threads, progress);
    Uncheck.run(
        () ->
            task.run(
                thread -> {
                  for (Waiting file = unseen.poll(); file != null; file = unseen.poll()) {
                    task.check();
                    sources.find(file.name()).ifPresent(now -> found.put(now.name(), now));
                  }
                }));
    return found;
  }
}
