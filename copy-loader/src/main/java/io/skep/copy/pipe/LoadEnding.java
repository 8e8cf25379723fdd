package io.skep.copy.pipe;

import io.skep.copy.pipe.PipeFileStore.Waiting;
import io.skep.copy.queue.LoadStatus;
import io.skep.core.model.Failure;
import io.skep.core.postgres.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Takes the outcome of a pipe's load into the pipe's files. */
enum LoadEnding {
  UNFINISHED,
  SUCCEEDED,
  FAILED,
  CANCELLED;

  private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);

  /** The transaction has locked the pipe. It changes nothing while the load is unfinished. */
  static LoadEnding record(Transaction transaction, Pipe pipe, UUID load) {
    LoadStatus status = PipeStore.statusOf(transaction, load).orElse(null);
    if (status != null && !status.finished()) {
      return UNFINISHED;
    }
    LoadEnding ending;
    if (status == null || status.state() == LoadStatus.State.CANCELLED) {
      pipe.files().release(transaction);
      ending = CANCELLED;
    } else if (status.problem() == null) {
      pipe.files()
          .settle(transaction, load)
          .ifPresent(error -> PipeStore.noteError(transaction, pipe.id(), error));
      PipeStore.countLoad(transaction, pipe.id());
      ending = SUCCEEDED;
    } else {
      failed(transaction, pipe, status.problem());
      ending = FAILED;
    }
    PipeStore.endLoad(transaction, pipe.id());
    PipeStore.summarize(transaction, pipe.id());
    return ending;
  }

  /**
   * One file can fail a whole load, so each retry has half of the files, until that one is alone.
   */
  private static void failed(Transaction transaction, Pipe pipe, LoadStatus.Problem problem) {
    List<Waiting> files = pipe.files().loading(transaction);
    String error = problem.message();
    if (files.size() == 1
        && problem.failure() != Failure.UNAVAILABLE
        && error.contains(files.get(0).name())) {
      pipe.files().setAside(transaction, Map.of(files.get(0).name(), error));
    } else {
      pipe.files().retry(transaction, error, (files.size() + 1) / 2, LONGEST_RETRY);
    }
    PipeStore.noteError(transaction, pipe.id(), error);
    PipeStore.countFailure(transaction, pipe.id());
  }
}
