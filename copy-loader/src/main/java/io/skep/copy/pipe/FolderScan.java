package io.skep.copy.pipe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.history.HistoryProbe;
import io.skep.copy.source.SourceFile;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.core.jobs.Lease;
import io.skep.core.memory.Reservation;
import io.skep.core.model.RunningCall;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * One listing of a pipe's folder, which notes the files that the table's history lacks.
 *
 * <p>The listing is cut into chunks after each file whose name has a certain hash, so a new file
 * changes only its own chunk. A chunk that the last listing had too needs no statement.
 */
final class FolderScan {
  private static final int USUAL_CHUNK = 512;
  private static final int LARGEST_CHUNK = 4 * USUAL_CHUNK;

  /** How long it keeps its slot before other pipes get a turn. */
  private static final Duration TURN = Duration.ofSeconds(1);

  private final Pipe pipe;
  private final Lease lease;
  private final Supplier<HistoryProbe> history;
  private final Set<Long> known;
  private final Set<Long> leftOut;
  private final Set<Long> chunks = new HashSet<>();
  private final List<SourceFile> chunk = new ArrayList<>();
  private long digest;
  private boolean wrote;
  private long turnBegan = System.nanoTime();

  FolderScan(Pipe pipe, Pipe.Seen seen, Lease lease, Supplier<HistoryProbe> history) {
    this.pipe = pipe;
    this.lease = lease;
    this.history = history;
    this.known = Set.copyOf(seen.chunks());
    this.leftOut = seen.leftOut();
  }

  /** Returns whether the pipe's files may have changed. */
  boolean run(Sources sources, CopyStatement copy) {
    sources.walk(copy, this::add);
    endChunk();
    // An empty folder matches the lack of chunks after a refresh, or after a scan that broke off.
    if (chunks.equals(known)
        && !(chunks.isEmpty() && pipe.filesWaiting() + pipe.filesSetAside() > 0)) {
      return false;
    }
    lease.commit(
        transaction -> {
          pipe.files().keepOnly(transaction, chunks);
          PipeStore.saveChunks(transaction, pipe.id(), chunks);
          PipeStore.summarize(transaction, pipe.id());
        });
    return true;
  }

  private void add(SourceFile file) {
    // A path that names one file gives it even while it is empty.
    if (file.size() == 0) {
      return;
    }
    chunk.add(file);
    digest += hash(file.name() + '\0' + file.uri() + '\0' + file.stamp());
    Reservation.current().cover((long) chunk.size() * Sources.HEAP_PER_FILE);
    if (hash(file.name()) % USUAL_CHUNK == 0 || chunk.size() == LARGEST_CHUNK) {
      endChunk();
    }
  }

  private void endChunk() {
    lease.check();
    if (!chunk.isEmpty() && chunks.add(digest) && !known.contains(digest)) {
      compare();
    }
    chunk.clear();
    digest = 0;
    if (System.nanoTime() - turnBegan > TURN.toNanos()) {
      RunningCall.current().pause().close();
      lease.awaitSlot();
      turnBegan = System.nanoTime();
    }
  }

  private void compare() {
    Set<SourceFile> loaded = Set.copyOf(history.get().loadedAmong(chunk));
    List<SourceFile> lacking =
        chunk.stream().filter(file -> !loaded.contains(file)).filter(once()).toList();
    if (lacking.isEmpty()) {
      return;
    }
    Map<String, String> reasons = new HashMap<>();
    history
        .get()
        .takenBack(lacking, leftOut)
        .forEach((file, load) -> reasons.put(file.name(), undone(file, load)));
    lease.commit(
        transaction -> {
          if (!wrote) {
            // The saved chunks stop being true of the files, in case this scan breaks off.
            PipeStore.forgetChunks(transaction, pipe.id());
          }
          pipe.files().note(transaction, lacking, reasons, pipe.settle());
          pipe.files()
              .markChunk(transaction, lacking.stream().map(SourceFile::name).toList(), digest);
        });
    wrote = true;
  }

  /** A directory that changes while it is read may give a name twice. */
  private static Predicate<SourceFile> once() {
    Set<String> names = new HashSet<>();
    return file -> names.add(file.name());
  }

  private static String undone(SourceFile file, String load) {
    return "%s: its load %s was undone or rolled back. ALTER PIPE ... REFRESH loads it again"
        .formatted(file.name(), load);
  }

  private static long hash(String text) {
    return MurmurHash3.hash128x64(text.getBytes(UTF_8))[0];
  }
}
