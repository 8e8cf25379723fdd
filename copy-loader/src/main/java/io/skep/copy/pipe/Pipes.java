package io.skep.copy.pipe;

import io.skep.copy.history.TargetTables;
import io.skep.copy.queue.EndedAttempt;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.database.DatabaseStore;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.jobs.Jobs;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Names;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.StoreHold;
import io.skep.core.storage.StoreShare;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Creates and controls pipes, and runs their polls. An unknown name fails with NOT_FOUND. */
public final class Pipes {
  /** A claim reads the row of every pipe. */
  private static final int MAX_PIPES = 1_000;

  private static final int POLLERS = 2;

  /** Refuses a statement that cannot load the table as it is now. */
  @FunctionalInterface
  public interface Admission {
    void check(Caller caller, CopyStatement statement, StoredTable table);
  }

  private final Postgres postgres;
  private final Access access;
  private final DatabaseStore databases;
  private final Tables tables;
  private final Sources sources;
  private final Jobs jobs;
  private final PipeRights rights;
  private final Admission admission;
  private final PipeServices services;

  /** The loads of pipes that are running here. */
  private final Set<UUID> running = ConcurrentHashMap.newKeySet();

  public Pipes(
      Postgres postgres,
      Access access,
      Tables tables,
      TargetTables targets,
      Sources sources,
      Jobs jobs,
      Admission admission) {
    this.postgres = postgres;
    this.access = access;
    this.databases = new DatabaseStore(postgres);
    this.tables = tables;
    this.sources = sources;
    this.jobs = jobs;
    this.rights = new PipeRights(postgres, access);
    this.admission = admission;
    this.services = new PipeServices(postgres, tables, targets, sources, jobs, rights, admission);
  }

  /**
   * Polls on this replica. A worker does not, since it need not know the users' rights and groups.
   *
   * @param directories each gives a user's groups as they are now, or DENIED for a stranger
   */
  public void start(Map<String, Function<String, List<String>>> directories) {
    rights.lookUpGroupsIn(directories);
    StoreShare pollers = StoreShare.ofLoadWorkers(POLLERS);
    jobs.onOneReplica("tidy-pipes", Duration.ofMinutes(1), () -> postgres.execute(PipeStore::tidy));
    jobs.serve(
        PipeStore.QUEUE,
        POLLERS,
        row -> {
          Pipe pipe = PipeStore.read(row);
          return lease -> new Poll(services, pipe, lease).run(pollers);
        });
  }

  /** Returns what the user should know, such as that the folder is not there yet. */
  public List<String> create(Caller caller, PipeDefinition pipe) {
    TableKey name = pipe.name();
    Names.checkNew(name.name(), "pipe", Failure.INVALID_INPUT);
    CopyStatement copy = PipeDefinition.copyIn(pipe.sql());
    access.require(caller, Permission.CREATE, name.database());
    access.require(caller, Permission.INSERT, copy.table());
    StoredTable table = postgres.snapshot(it -> tables.require(it, copy.table(), RowLock.NONE));
    rights.require(caller, table.id(), copy);
    admission.check(caller, copy, table);
    List<String> notices = lookAtFolder(copy);
    PipeOwner owner = rights.ownerFor(caller);
    postgres.execute(
        transaction -> {
          long database = databases.require(transaction, name.database(), RowLock.KEEP).id();
          if (!PipeStore.add(transaction, database, table.id(), pipe, owner)) {
            throw Failure.ALREADY_EXISTS.because("Pipe %s already exists", name);
          }
          if (PipeStore.count(transaction) > MAX_PIPES) {
            throw Failure.REFUSED.because("There are %d pipes, which is the limit", MAX_PIPES);
          }
        });
    jobs.wake(PipeStore.QUEUE);
    return notices;
  }

  /** Once this returns, the pipe commits nothing more. */
  public void pause(Caller caller, TableKey name) {
    change(
        caller,
        name,
        (transaction, pipe) -> {
          PipeStore.pause(transaction, pipe.id());
          cancelLoad(transaction, pipe, "paused");
        });
  }

  public void resume(Caller caller, TableKey name) {
    restart(caller, name, PipeStore::resume);
  }

  /** Has the pipe take up the files that it has set aside, those of undone loads included. */
  public void refresh(Caller caller, TableKey name) {
    restart(caller, name, PipeStore::askForRefresh);
  }

  public void drop(Caller caller, TableKey name) {
    change(
        caller,
        name,
        (transaction, pipe) -> {
          cancelLoad(transaction, pipe, "dropped");
          PipeStore.delete(transaction, pipe.id());
        });
  }

  /** For an attempt at a load that this pipe has queued. */
  public PipeLoad open(UUID pipe, LoadAttempt attempt) {
    running.add(attempt.claim().load());
    return PipeLoad.open(services, pipe, attempt);
  }

  /**
   * Call it last after every attempt at a load, so that the next batch of a backlog follows at
   * once.
   */
  public void ended(EndedAttempt attempt) {
    if (running.remove(attempt.load()) && attempt.ending() == EndedAttempt.Ending.SUCCEEDED) {
      postgres.autocommit(transaction -> PipeStore.hurry(transaction, attempt.load()));
      jobs.wake(PipeStore.QUEUE);
    }
  }

  /** The owner's own statement also shows which groups the owner has now. */
  private void restart(Caller caller, TableKey name, BiConsumer<Transaction, UUID> how) {
    PipeOwner owner = rights.ownerFor(caller);
    change(
        caller,
        name,
        (transaction, pipe) -> {
          if (PipeRights.isOwner(caller, pipe)) {
            PipeStore.setOwner(transaction, pipe.id(), owner);
          }
          how.accept(transaction, pipe.id());
        });
    jobs.wake(PipeStore.QUEUE);
  }

  private void change(Caller caller, TableKey name, BiConsumer<Transaction, Pipe> work) {
    postgres.execute(
        transaction -> {
          long database = databases.require(transaction, name.database(), RowLock.NONE).id();
          Pipe pipe =
              PipeStore.lock(transaction, database, name.name())
                  .orElseThrow(() -> Failure.NOT_FOUND.because("Pipe %s does not exist", name));
          rights.requireControl(transaction, caller, name, pipe);
          work.accept(transaction, pipe);
        });
  }

  private static void cancelLoad(Transaction transaction, Pipe pipe, String why) {
    UUID load = pipe.load();
    if (load != null) {
      LoadStore.QUEUE.cancel(
          transaction, load, "Its pipe was %s, and nothing was loaded".formatted(why));
      LoadEnding.record(transaction, pipe, load);
    }
  }

  /** Refuses a path that can never be read. One that cannot be read now is only worth a notice. */
  private List<String> lookAtFolder(CopyStatement copy) {
    sources.requireKnown(copy);
    try {
      StoreHold.unlessSlow(() -> sources.holdsFiles(copy));
      return List.of();
    } catch (MetastoreException e) {
      if (e.failure() == Failure.INVALID_INPUT) {
        throw e;
      }
      return List.of(e.getMessage() + ". The pipe will keep trying.");
    }
  }
}
