package io.skep.copy.pipe;

import io.skep.copy.history.TargetTables;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.source.Sources;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.jobs.Jobs;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.Transaction;
import java.util.List;
import java.util.function.Function;

/** What polls use. */
record PipeServices(
    Postgres postgres,
    Tables tables,
    TargetTables targets,
    Sources sources,
    Jobs jobs,
    PipeRights rights,
    Pipes.Admission admission) {

  /** Fails with NOT_FOUND if the table has been dropped. */
  StoredTable table(long id) {
    return postgres.autocommit(transaction -> tables.byIds(transaction, List.of(id))).stream()
        .findFirst()
        .orElseThrow(PipeServices::dropped);
  }

  <T> T read(Function<Transaction, T> statement) {
    return postgres.autocommit(statement);
  }

  <T> T write(Function<Transaction, T> work) {
    return postgres.write(work);
  }

  void wakeLoads() {
    jobs.wake(LoadStore.QUEUE);
  }

  static MetastoreException dropped() {
    return Failure.NOT_FOUND.because(
        "The pipe's table has been dropped. UNDROP TABLE lets the pipe go on. For a new table of"
            + " that name, create the pipe again");
  }
}
