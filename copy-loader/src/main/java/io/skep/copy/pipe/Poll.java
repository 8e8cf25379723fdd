package io.skep.copy.pipe;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.history.HistoryProbe;
import io.skep.copy.history.TargetTable;
import io.skep.copy.pipe.PipeFileStore.Waiting;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.statement.CopyStatement;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.jobs.JobQueue;
import io.skep.core.jobs.Lease;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.storage.StoreShare;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt at a pipe. It never ends the pipe: it records what went wrong, and queues the next.
 */
final class Poll {
  private static final Logger LOG = LoggerFactory.getLogger(Poll.class);

  /** How soon a pipe notices the end of a load whose replica could not tell it. */
  private static final Duration LOAD_CHECK = Duration.ofSeconds(1);

  private static final Duration LONGEST_BACK_OFF = Duration.ofMinutes(1);

  /** New files would only wait behind a backlog, so listings then get a small share of the time. */
  private static final int RESTS_IN_BACKLOG = 10;

  private final PipeServices services;
  private final Pipe pipe;
  private final Lease lease;
  private final Progress progress = new Progress();
  private @Nullable TargetTable target;
  private @Nullable HistoryProbe probe;

  /** Set once the folder has been listed: the time until it is listed again. */
  private @Nullable Duration rest;

  Poll(PipeServices services, Pipe pipe, Lease lease) {
    this.services = services;
    this.pipe = pipe;
    this.lease = lease;
  }

  /** A source that hangs gets only its share of the pollers. */
  void run(StoreShare pollers) {
    lease.onStop(progress::cancel);
    StoreShare.Hold hold = pollers.enter();
    try (hold) {
      poll();
    } catch (RuntimeException e) {
      lease.check();
      if (e instanceof CancellationException) {
        throw e;
      }
      fail(e);
    }
  }

  private void poll() {
    UUID load = pipe.load();
    Duration wait = load == null ? null : awaitLoad(load);
    if (wait != null) {
      end(false, wait);
      return;
    }
    PipeStore.Situation now =
        services
            .read(it -> PipeStore.situation(it, pipe.id()))
            .orElseThrow(CancellationException::new);
    if (!now.hasDatabase()) {
      end(false, pipe.every());
      return;
    }
    if (!now.hasTable()) {
      throw PipeServices.dropped();
    }
    CopyStatement copy = PipeDefinition.copyIn(pipe.sql());
    Caller owner = services.rights().callerFor(pipe.owner());
    services.rights().require(owner, pipe.tableId(), copy);
    Pipe.Seen seen = followTable(copy, now.pointer());
    boolean ready = now.hasReadyFiles();
    if (now.listingIsDue() || seen.chunks().size() < pipe.seen().chunks().size()) {
      ready |= list(copy, seen);
    }
    if (ready && queueLoad(owner, copy)) {
      end(false, LOAD_CHECK);
      services.wakeLoads();
    } else {
      end(true, null);
    }
  }

  /** How long to wait before another load may follow this one. Null if one may now. */
  private @Nullable Duration awaitLoad(UUID load) {
    LoadEnding ending =
        services.write(
            transaction -> {
              lease.hold(transaction);
              return LoadEnding.record(transaction, pipe, load);
            });
    return switch (ending) {
      case UNFINISHED -> LOAD_CHECK;
      case FAILED -> backOff();
      case CANCELLED -> pipe.every();
      case SUCCEEDED -> null;
    };
  }

  /** The chunks hold only while the table keeps its loads, which a commit may have changed. */
  private Pipe.Seen followTable(CopyStatement copy, @Nullable String pointer) {
    Pipe.Seen before = pipe.seen();
    boolean refresh = pipe.wantsRefresh();
    if (!refresh && Objects.equals(pointer, before.pointer())) {
      return before;
    }
    String uuid = history(copy).table().uuid();
    List<Long> takenBack = services.read(target().commits()::takenBack);
    boolean same =
        !refresh
            && Objects.equals(uuid, before.tableUuid())
            && takenBack.equals(before.takenBack());
    Pipe.Seen seen =
        new Pipe.Seen(
            pointer,
            uuid,
            takenBack,
            refresh ? takenBack : before.reloadable(),
            same ? before.chunks() : List.of());
    lease.commit(
        transaction -> {
          PipeStore.saveTable(transaction, pipe.id(), seen);
          if (!same) {
            PipeStore.forgetChunks(transaction, pipe.id());
          }
          if (refresh) {
            pipe.files().refresh(transaction);
            PipeStore.summarize(transaction, pipe.id());
          }
        });
    return seen;
  }

  /** Returns whether it found a change. A large folder rests for as long as its listing took. */
  private boolean list(CopyStatement copy, Pipe.Seen seen) {
    long began = System.nanoTime();
    boolean changed =
        new FolderScan(pipe, seen, lease, () -> history(copy)).run(services.sources(), copy);
    if (pipe.filesSetAside() > 0) {
      forgetLoadedByOthers();
    }
    int times = pipe.filesWaiting() > NextBatch.MAX_FILES ? RESTS_IN_BACKLOG : 1;
    rest = ObjectUtils.max(pipe.every(), Duration.ofNanos((System.nanoTime() - began) * times));
    return changed;
  }

  private void forgetLoadedByOthers() {
    List<String> names =
        services.read(it -> pipe.files().loadedByOthers(it, pipe.tableId(), NextBatch.MAX_FILES));
    if (!names.isEmpty()) {
      lease.commit(
          transaction -> {
            pipe.files().forget(transaction, names);
            PipeStore.summarize(transaction, pipe.id());
          });
    }
  }

  /** False if no file is ready that has anything new in it. */
  private boolean queueLoad(Caller owner, CopyStatement copy) {
    List<Waiting> due = services.read(it -> pipe.files().due(it, NextBatch.MAX_FILES));
    SettledFiles settled = new SettledFiles(services.sources(), pipe, lease, progress);
    List<String> names =
        new NextBatch(pipe, lease, settled, copy.options()).among(due, () -> history(copy));
    if (names.isEmpty()) {
      lease.commit(transaction -> PipeStore.summarize(transaction, pipe.id()));
      return false;
    }
    StoredTable table = services.table(pipe.tableId());
    services.admission().check(owner, copy, table);
    UUID load = UUID.randomUUID();
    lease.commit(
        transaction -> {
          LoadStore.add(transaction, load, owner, table, pipe.sql(), false, null);
          PipeStore.startLoad(transaction, pipe.id(), load);
          pipe.files().assign(transaction, names, load);
        });
    return true;
  }

  /** Asking again for a right, a table or a folder costs little, so only other faults back off. */
  private void fail(RuntimeException cause) {
    Failure failure = cause instanceof MetastoreException e ? e.failure() : null;
    if (failure == null && pipe.failures() == 0) {
      LOG.warn("A poll of the pipe {} failed", pipe.id(), cause);
    }
    String error =
        cause instanceof MetastoreException e
            ? e.getMessage()
            : "The poll failed unexpectedly. The server's log says why";
    lease.commit(
        transaction -> {
          PipeStore.noteError(transaction, pipe.id(), error);
          PipeStore.countFailure(transaction, pipe.id());
        });
    boolean cheap = failure == Failure.DENIED || failure == Failure.NOT_FOUND;
    end(false, cheap ? ObjectUtils.min(pipe.every(), LONGEST_BACK_OFF) : backOff());
  }

  private Duration backOff() {
    return ObjectUtils.min(
        Duration.ofSeconds(1L << Math.min(pipe.failures(), 8)), LONGEST_BACK_OFF);
  }

  /** Queues the next poll after the wait, or else for when a listing or a file is due. */
  private void end(boolean well, @Nullable Duration wait) {
    services.write(
        transaction -> {
          Duration untilDue =
              PipeStore.endPoll(transaction, pipe, rest, well)
                  .orElseThrow(CancellationException::new);
          JobQueue.postpone(transaction, lease, requireNonNullElse(wait, untilDue));
          return true;
        });
  }

  /** An idle poll never asks for it, and so reads none of the table's files. */
  private HistoryProbe history(CopyStatement copy) {
    if (probe == null) {
      probe = new HistoryProbe(target(), services.sources(), copy.options(), progress);
    }
    return probe;
  }

  private TargetTable target() {
    if (target == null) {
      target = services.targets().openToRead(services.table(pipe.tableId()));
    }
    return target;
  }
}
