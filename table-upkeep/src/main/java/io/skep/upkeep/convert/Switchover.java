package io.skep.upkeep.convert;

import io.skep.copy.queue.JobReport;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.operations.Conversion;
import io.skep.core.operations.ConversionStore;
import io.skep.iceberg.EntryKind;
import io.skep.upkeep.job.JobContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt to convert a table, with Hive's writers still at work.
 *
 * <p>The switch is one transaction, which checks that the definition and the partitions are those
 * that were listed. But nothing stops a file from appearing in a directory. So the directories are
 * listed again both before and after the switch, and the conversion stays pending until then. If
 * they have changed, or the job is cancelled or resumed in between, the switch is undone.
 */
final class Switchover {
  private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

  /**
   * Later tries hold the table's row while they list, so that new partitions cannot starve them.
   */
  private static final int OPTIMISTIC_TRIES = 3;

  /** What a switch is based on, and what it puts in the table's place. */
  private record Plan(HiveState state, Listing listing, Staging.Result iceberg) {}

  private final Converter converter;
  private final JobContext context;
  private final String job;
  private final Reservation memory = Reservation.current();
  private @Nullable Staging staging;

  /** Whether the table may have been switched over, and not yet confirmed. */
  private boolean pending = true;

  /** Holds the listing that the manifests remember. */
  private @Nullable Reservation listed;

  Switchover(Converter converter, JobContext context) {
    this.converter = converter;
    this.context = context;
    this.job = context.attempt().claim().load().toString();
  }

  void run() {
    try {
      StartOver.retry(context, tried -> attempt(tried >= OPTIMISTIC_TRIES));
    } catch (RuntimeException e) {
      discard();
      throw pending ? afterUndo(e) : e;
    } finally {
      if (listed != null) {
        listed.close();
      }
    }
  }

  /** The failure to report for a switch that could not be confirmed. */
  private RuntimeException afterUndo(RuntimeException failure) {
    try {
      if (undoPending()) {
        return failure;
      }
    } catch (RuntimeException e) {
      LOG.warn(
          "The conversion of {} could not be undone. {}", context.target().name(), e.getMessage());
    }
    return failure instanceof MetastoreException known
        ? Failure.OUTCOME_UNKNOWN.because(
            "%s may be an Iceberg table now, but Skep could not check that no file came during the switch. %s",
            context.target().name(), known.getMessage())
        : failure;
  }

  private void attempt(boolean holdOffWriters) {
    if (!undoPending()) {
      context.succeed(ConversionReport.inDoubt(converter.find(context)));
      return;
    }
    pending = false;
    // Footers are not worth reading while a client holds its lock.
    converter.exclusively(context, (transaction, files, table) -> true);
    Staging prepared = prepare();
    Reservation listings = memory.part();
    try (listings) {
      Plan plan = switchOver(prepared, holdOffWriters);
      if (!converter
          .list(context, plan.state())
          .requireNoWriter()
          .files()
          .equals(plan.listing().files())) {
        throw StartOver.written();
      }
      JobReport report =
          new ConversionReport(plan.state(), plan.listing(), prepared.mapping())
              .of(plan.iceberg().metadata());
      context
          .target()
          .write(
              transaction -> {
                Tables.lock(transaction, context.target().id(), context.target().name());
                if (!new ConversionStore(transaction, context.target().id())
                    .confirm(plan.iceberg().uuid())) {
                  throw StartOver.written();
                }
                context.succeed(transaction, report);
              });
    }
  }

  /** Does the long part, which is to read the footers that no earlier try has read. */
  private Staging prepare() {
    if (listed != null) {
      listed.close();
    }
    listed = memory.part();
    HiveState state = converter.read(context);
    Listing listing = converter.list(context, state).requireNoWriter();
    if (staging == null || !staging.isFor(state.table())) {
      discard();
      staging = converter.stage(context, state);
    }
    Staging prepared = staging;
    listing.expectIn(context);
    try {
      prepared.update(listing);
    } catch (NotConvertible e) {
      // The file may have been half written, or replaced since.
      if (!converter.list(context, state).files().equals(listing.files())) {
        discard();
        throw StartOver.written();
      }
      throw e;
    }
    return prepared;
  }

  private Plan switchOver(Staging prepared, boolean holdOffWriters) {
    Caller caller = context.target().caller();
    try {
      Plan early = holdOffWriters ? null : plan(prepared, converter.read(context));
      Plan plan =
          converter.exclusively(
              context,
              (transaction, files, table) -> {
                HiveTable hive =
                    early == null ? converter.read(caller, table) : early.state().table();
                HiveState now =
                    converter.read(
                        transaction, early == null ? table : early.state().stored(), hive);
                Plan last = early == null ? plan(prepared, now) : early;
                if (!now.directories().equals(last.state().directories())) {
                  throw StartOver.written();
                }
                converter.switchToIceberg(
                    transaction, files, caller, table, last.iceberg(), last.listing(), job);
                prepared.keep(transaction);
                return last;
              });
      staging = null;
      pending = true;
      return plan;
    } catch (RuntimeException e) {
      if (e instanceof MetastoreException failure && failure.failure() == Failure.OUTCOME_UNKNOWN) {
        // The table may have the files. If not, the attempt's end deletes them.
        staging = null;
        pending = true;
        throw new StartOver(failure.getMessage());
      }
      prepared.withdraw();
      throw e;
    }
  }

  private Plan plan(Staging prepared, HiveState state) {
    if (!prepared.isFor(state.table())) {
      throw StartOver.written();
    }
    Listing listing = converter.list(context, state).requireNoWriter();
    try {
      prepared.update(listing);
    } catch (NotConvertible e) {
      // The next try finds out whether the new file stays as it is.
      throw new StartOver(e.about(state.stored().key()).getMessage());
    }
    return new Plan(state, listing, prepared.finish(state, listing));
  }

  /** Undoes a switch that this job has not confirmed. False if it is too late for that. */
  private boolean undoPending() {
    StoredTable table = converter.find(context);
    Optional<Conversion> pending =
        converter.conversionOf(table).filter(it -> job.equals(it.pendingJob()));
    if (pending.isEmpty() || !EntryKind.TABLE.holds(table)) {
      return true;
    }
    if (converter.whyNotUndoable(context.target().caller(), table, pending.get()).isPresent()) {
      return false;
    }
    converter.undo(context, table, pending.get(), (transaction, partitions) -> {});
    return true;
  }

  private void discard() {
    if (staging != null) {
      staging.discard();
      staging = null;
    }
  }
}
