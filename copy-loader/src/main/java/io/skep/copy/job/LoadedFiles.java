package io.skep.copy.job;

import io.skep.copy.job.FileHistory.Version;
import io.skep.copy.run.ContentHash;
import io.skep.copy.source.SourceFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * The listed files that history already has.
 *
 * @param uploadedAgain those among them that had to be hashed, with their new stamps
 */
record LoadedFiles(Set<String> uris, List<Version> uploadedAgain) {
  /** Reads only the files that have a known size under an unknown stamp. */
  static LoadedFiles among(
      List<SourceFile> files, Map<String, List<Version>> history, Attempt attempt, int threads) {
    Set<String> uris = new HashSet<>();
    List<CompletableFuture<Optional<Version>>> doubtful = new ArrayList<>();
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (SourceFile file : files) {
        List<Version> alike =
            history.getOrDefault(file.uri(), List.of()).stream()
                .filter(version -> version.size() == file.size())
                .toList();
        if (alike.stream().anyMatch(version -> version.stamp().equals(file.stamp()))) {
          uris.add(file.uri());
        } else if (!alike.isEmpty()) {
          doubtful.add(CompletableFuture.supplyAsync(() -> match(file, alike, attempt), pool));
        }
      }
      List<Version> again = doubtful.stream().flatMap(match -> match.join().stream()).toList();
      attempt.check();
      again.forEach(version -> uris.add(version.uri()));
      return new LoadedFiles(uris, again);
    } finally {
      pool.shutdown();
    }
  }

  private static Optional<Version> match(SourceFile file, List<Version> alike, Attempt attempt) {
    return hash(file, attempt)
        .filter(hash -> alike.stream().anyMatch(version -> version.hash().equals(hash)))
        .map(hash -> new Version(file.uri(), file.size(), file.stamp(), hash));
  }

  private static Optional<String> hash(SourceFile file, Attempt attempt) {
    if (attempt.isStopped()) {
      return Optional.empty();
    }
    try {
      return Optional.of(ContentHash.of(file, attempt.progress()));
    } catch (IOException | RuntimeException e) {
      // The loader meets the same fault and reports it. If it does not, the commit compares hashes.
      return Optional.empty();
    }
  }
}
