package io.skep.core.catalog.constraint;

import io.skep.core.catalog.constraint.BindingStore.Pending;
import io.skep.core.catalog.schema.DeclaredSchemas;
import io.skep.core.catalog.schema.FieldIds;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.event.Event;
import io.skep.core.event.EventLog;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.SqlFragment;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.BackgroundWork;
import io.skep.core.storage.Warehouse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the metadata files of Iceberg tables that have constraints, to learn the constraints' field
 * ids and what commits have done to those fields. Replicas may read the same file.
 */
public final class PendingConstraints implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PendingConstraints.class);
  private static final int BATCH = 200;
  private static final int TRIES = 5;
  private static final SqlFragment UNTRIED = SqlFragment.of("p.failures = 0");

  private record Seen(StoredTable table, List<Binding> bindings) {}

  private final Postgres postgres;
  private final Warehouse warehouse;
  private final Tables tables;
  private final EventLog events;
  private final BackgroundWork<Pending> reads;

  public PendingConstraints(
      Postgres postgres, Warehouse warehouse, Tables tables, EventLog events) {
    this.postgres = postgres;
    this.warehouse = warehouse;
    this.tables = tables;
    this.events = events;
    this.reads = warehouse.backgroundReads("skep-constraints", Pending::pointer, this::read);
  }

  /**
   * Reads the new files, and those whose next try is due, and logs an event for each table whose
   * validate flags have changed. Call it every second.
   */
  public void readDue() {
    postgres.autocommit(it -> ValidationStore.unannounced(it, BATCH)).forEach(this::announceFlags);
    reads.awaitPrompt(
        passedOver -> due(BindingStore.isElsewhere(passedOver)), BATCH, Duration.ofMinutes(1));
  }

  /** Returns once every commit so far has had its file tried. False if storage is too slow. */
  public boolean catchUp(Duration timeout) {
    return reads.awaitPrompt(
        passedOver -> due(UNTRIED.and(BindingStore.isElsewhere(passedOver))), BATCH, timeout);
  }

  /**
   * As {@link #catchUp}, for the tables that the constraints which match belong or point to.
   *
   * @param constraints a condition as {@link ConstraintStore} takes it
   */
  void catchUp(SqlFragment constraints, Duration timeout) {
    SqlFragment concerned =
        new SqlFragment(
            "p.table_id = ANY (ARRAY(SELECT unnest(ARRAY[k.table_id, k.referenced_table_id]) %s WHERE %s))"
                .formatted(ConstraintStore.from("skep.constraints"), constraints.sql()),
            constraints.binder());
    reads.awaitAll(() -> due(UNTRIED.and(concerned)), BATCH, timeout);
  }

  /**
   * Brings the table's constraints up to its current file, on this thread. Fails if that cannot be
   * read.
   *
   * @param reader null for the table's owner, who can be expected to have access on HDFS
   */
  void settle(long tableId, @Nullable Caller reader) {
    for (int tried = 0; tried < TRIES; tried++) {
      Optional<Seen> seen = postgres.snapshot(transaction -> look(transaction, tableId));
      if (seen.isEmpty()) {
        return;
      }
      Map<String, FieldIds> schemas = schemas(seen.get(), reader);
      if (postgres.write(transaction -> apply(transaction, seen.get(), schemas))) {
        return;
      }
    }
  }

  @Override
  public void close() {
    reads.close();
  }

  private List<Pending> due(SqlFragment where) {
    return postgres.autocommit(transaction -> BindingStore.due(transaction, where, BATCH));
  }

  private void read(Pending pending) {
    try {
      settle(pending.tableId(), null);
    } catch (MetastoreException e) {
      LOG.warn("Constraints wait for the schema in {}. {}", pending.pointer(), e.getMessage());
      postgres.execute(transaction -> BindingStore.postpone(transaction, pending));
    }
  }

  private Optional<Seen> look(Transaction transaction, long tableId) {
    return tables.byIds(transaction, List.of(tableId)).stream()
        .findFirst()
        .map(table -> new Seen(table, BindingStore.of(transaction, tableId)));
  }

  /** The schemas of the current file, and of the earlier ones that are needed and still exist. */
  private Map<String, FieldIds> schemas(Seen seen, @Nullable Caller reader) {
    Map<String, FieldIds> schemas = new HashMap<>();
    Table table = seen.table().definition();
    String pointer = DeclaredSchemas.pointer(table);
    if (pointer == null || seen.bindings().isEmpty()) {
      return schemas;
    }
    Caller caller =
        warehouse.confine(
            reader != null ? reader : new Caller(table.getOwner(), List.of()),
            seen.table().location());
    schemas.put(pointer, schema(caller, pointer));
    for (Binding binding : seen.bindings()) {
      String file = binding.namedIn();
      if (file != null && !schemas.containsKey(file)) {
        try {
          schemas.put(file, schema(caller, file));
        } catch (MetastoreException e) {
          if (e.failure() == Failure.UNAVAILABLE || MemoryBudget.refused(e)) {
            throw e;
          }
        }
      }
    }
    return schemas;
  }

  private FieldIds schema(Caller caller, String file) {
    return FieldIds.ofMetadataFile(warehouse.files(caller), file)
        .orElseThrow(() -> Failure.REFUSED.because("%s is not an Iceberg metadata file", file));
  }

  /**
   * False if the constraints or the columns have changed since they were seen. Any other commit
   * meanwhile only keeps the table in the queue, so a busy table's constraints are not held back.
   */
  private boolean apply(Transaction transaction, Seen seen, Map<String, FieldIds> schemas) {
    StoredTable table =
        tables.find(transaction, seen.table().key(), RowLock.EXCLUSIVE).orElse(null);
    if (table == null
        || table.id() != seen.table().id()
        || !table.columns().equals(seen.table().columns())
        || !BindingStore.of(transaction, table.id()).equals(seen.bindings())) {
      return false;
    }
    String pointer = DeclaredSchemas.pointer(seen.table().definition());
    if (Objects.equals(pointer, DeclaredSchemas.pointer(table.definition()))) {
      BindingStore.dequeue(transaction, table.id());
    } else {
      BindingStore.enqueue(transaction, List.of(table.id()));
    }
    FieldIds now = schemas.get(pointer);
    if (now == null) {
      return true;
    }
    SchemaEvolution evolution = new SchemaEvolution(transaction, table, table.columns());
    for (Binding binding : seen.bindings()) {
      FieldIds before =
          binding.fields() != null ? binding.fields() : schemas.get(binding.namedIn());
      // Leave a constraint withheld if its columns moved and the file that explains its names is
      // gone.
      if (before != null || !binding.withheld()) {
        evolution.bind(binding, before == null ? now : before, now);
      }
    }
    SchemaEvolution.Outcome outcome = evolution.finish();
    events.record(transaction, Caller.ANONYMOUS, outcome.drops());
    if (outcome.restated()) {
      announce(transaction, table);
    }
    return true;
  }

  private void announceFlags(long tableId) {
    postgres.execute(
        transaction -> {
          for (StoredTable seen : tables.byIds(transaction, List.of(tableId))) {
            tables
                .find(transaction, seen.key(), RowLock.SHARED)
                .filter(
                    it -> it.id() == tableId && ValidationStore.markAnnounced(transaction, tableId))
                .ifPresent(table -> announce(transaction, table));
          }
        });
  }

  private void announce(Transaction transaction, StoredTable table) {
    Event same = Event.alterTable(table.definition(), table.definition(), false);
    events.announce(transaction, Caller.ANONYMOUS, List.of(same.restatingConstraints()));
  }
}
