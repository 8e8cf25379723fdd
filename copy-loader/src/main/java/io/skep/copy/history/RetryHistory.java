package io.skep.copy.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.skep.copy.reject.RejectedFile;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.RetriedRecords;
import io.skep.core.postgres.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What a table's history says of the files in which a load rejected something.
 *
 * @param commit that load's
 * @param byUri the parts that count, oldest first, under the URIs that they have had
 * @param byHash those with the bytes of one of the files
 */
record RetryHistory(
    long commit,
    Map<String, List<LoadedPart>> byUri,
    Map<String, List<LoadedPart>> byHash,
    Map<LoadedPart.Key, RetryStore.Taken> taken) {
  static RetryHistory read(
      Transaction transaction,
      LoadFileStore history,
      UUID load,
      List<RejectedFile> files,
      Collection<String> hashes) {
    Set<String> uris = files.stream().map(RejectedFile::uri).collect(toCollection(HashSet::new));
    history.at(transaction, uris).forEach(part -> uris.add(part.uri()));
    List<LoadedPart> parts = counting(history.at(transaction, uris));
    Map<String, List<LoadedPart>> byUri = new HashMap<>();
    for (LoadedPart part : parts) {
      Stream.of(part.firstUri(), part.uri())
          .distinct()
          .forEach(uri -> byUri.computeIfAbsent(uri, it -> new ArrayList<>()).add(part));
    }
    List<LoadedPart> sameBytes = counting(history.withHash(transaction, hashes));
    RetryStore retries = new RetryStore(history.tableId());
    return new RetryHistory(
        retries.commitOf(transaction, load),
        byUri,
        sameBytes.stream().collect(groupingBy(LoadedPart::hash)),
        retries.taken(
            transaction, Stream.concat(parts.stream(), sameBytes.stream()).distinct().toList()));
  }

  Set<LoadedPart.Key> keys() {
    return Stream.concat(byUri.values().stream(), byHash.values().stream())
        .flatMap(List::stream)
        .map(LoadedPart::key)
        .collect(toSet());
  }

  /** The part that holds the file's other records, if the table has them or may have them. */
  Optional<LoadedPart> origin(RejectedFile file, RetriedRecords rejected) {
    return ofPart(file)
        .filter(part -> !isRetry(part) && rejected.origin().toString().equals(part.load()))
        .findFirst();
  }

  /** The parts with which retries have taken some of the file's rejected records. */
  List<LoadedPart> retries(RejectedFile file, RetriedRecords rejected) {
    return ofPart(file)
        .filter(part -> isRetry(part) && takenBy(part).origin().equals(rejected.origin()))
        .toList();
  }

  RetryStore.Taken takenBy(LoadedPart retry) {
    return requireNonNull(taken.get(retry.key()));
  }

  /**
   * A load that has since read the part's place in the file at that URI. What it rejected there is
   * its own to retry, and the rest is in the table.
   */
  Optional<LoadedPart> reload(String uri, FilePart place, long after) {
    return later(at(uri), after)
        .filter(part -> part.start() < place.end() && part.uri().equals(uri))
        .findFirst();
  }

  /** A load that has since read these bytes, under any name. */
  Optional<LoadedPart> reloadOf(String hash, long after) {
    return later(byHash.getOrDefault(hash, List.of()), after).findFirst();
  }

  private Stream<LoadedPart> later(List<LoadedPart> parts, long after) {
    // ASSUME_LOADED adds its files to the commit of an earlier load.
    return parts.stream()
        .filter(part -> part.hasRows() && !isRetry(part))
        .filter(
            part ->
                part.key().commit() > after
                    || (part.key().commit() == after && part.load() == null));
  }

  private Stream<LoadedPart> ofPart(RejectedFile file) {
    return at(file.uri()).stream()
        .filter(part -> part.firstUri().equals(file.uri()) && part.start() == file.part().start());
  }

  private List<LoadedPart> at(String uri) {
    return byUri.getOrDefault(uri, List.of());
  }

  private boolean isRetry(LoadedPart part) {
    return taken.containsKey(part.key());
  }

  private static List<LoadedPart> counting(List<LoadedPart> parts) {
    return parts.stream().filter(LoadedPart::counts).sorted(LoadedPart.BY_AGE).toList();
  }
}
