package io.skep.core;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.skep.core.acid.compaction.CompactionSettings;
import io.skep.core.acid.compaction.CompactionStore;
import io.skep.core.acid.service.AbortSweeper;
import io.skep.core.acid.service.AcidDirectories;
import io.skep.core.acid.service.Cleaner;
import io.skep.core.acid.service.Compactions;
import io.skep.core.acid.service.Initiator;
import io.skep.core.acid.service.MaterializedViewRebuilds;
import io.skep.core.acid.service.TransactionCompletion;
import io.skep.core.acid.service.TransactionWrites;
import io.skep.core.acid.service.TransactionalStatistics;
import io.skep.core.acid.service.Transactions;
import io.skep.core.acid.transaction.TransactionUpkeepStore;
import io.skep.core.acid.transaction.WriteNotificationStore;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.LocationAccess;
import io.skep.core.auth.grants.Privileges;
import io.skep.core.auth.grants.ResourceGrantStore;
import io.skep.core.auth.grants.Roles;
import io.skep.core.auth.tokens.DelegationTokenStore;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.constraint.PendingConstraints;
import io.skep.core.catalog.database.CatalogStore;
import io.skep.core.catalog.database.DatabaseStore;
import io.skep.core.catalog.function.Functions;
import io.skep.core.catalog.partition.PartitionSettings;
import io.skep.core.catalog.partition.Partitions;
import io.skep.core.catalog.schema.PendingSchemas;
import io.skep.core.catalog.statistics.Statistics;
import io.skep.core.catalog.statistics.StatisticsSettings;
import io.skep.core.catalog.table.MaterializedViewStore;
import io.skep.core.catalog.table.PointerGuard;
import io.skep.core.catalog.table.TableListingStore;
import io.skep.core.catalog.table.TableSettings;
import io.skep.core.catalog.table.Tables;
import io.skep.core.catalog.undrop.DroppedExpiry;
import io.skep.core.catalog.undrop.DroppedStore;
import io.skep.core.event.EventLog;
import io.skep.core.event.EventSettings;
import io.skep.core.event.TableHistoryStore;
import io.skep.core.hiveserver.objects.MeasurementStore;
import io.skep.core.hiveserver.schedule.ScheduledQueryStore;
import io.skep.core.jobs.JobQueue;
import io.skep.core.jobs.Jobs;
import io.skep.core.lock.LockSettings;
import io.skep.core.lock.Locks;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.Settings;
import io.skep.core.operations.AddPartitions;
import io.skep.core.operations.AlterPartitions;
import io.skep.core.operations.AlterTable;
import io.skep.core.operations.CatalogDdl;
import io.skep.core.operations.ClientEvents;
import io.skep.core.operations.ClientLocks;
import io.skep.core.operations.ConvertTable;
import io.skep.core.operations.CreateTable;
import io.skep.core.operations.DatabaseDdl;
import io.skep.core.operations.DefaultLocations;
import io.skep.core.operations.DropPartitions;
import io.skep.core.operations.DropTable;
import io.skep.core.operations.DroppedRights;
import io.skep.core.operations.ExchangePartitions;
import io.skep.core.operations.FileStatistics;
import io.skep.core.operations.LockPermissions;
import io.skep.core.operations.PartitionManagement;
import io.skep.core.operations.PartitionMarks;
import io.skep.core.operations.PartitionReads;
import io.skep.core.operations.PartitionValidator;
import io.skep.core.operations.PurgeDropped;
import io.skep.core.operations.Relocation;
import io.skep.core.operations.TableMoves;
import io.skep.core.operations.TableReads;
import io.skep.core.operations.TableRights;
import io.skep.core.operations.TransactionalFiles;
import io.skep.core.operations.TruncateTable;
import io.skep.core.operations.Undrop;
import io.skep.core.operations.UndropEvents;
import io.skep.core.postgres.Postgres;
import io.skep.core.storage.StoreHold;
import io.skep.core.storage.Warehouse;
import java.time.Duration;

/**
 * One replica's services and operations, each built once. It keeps no state that another replica
 * would need. Only code that wires objects together may use it: every other class names what it
 * needs in its constructor.
 */
public final class Metastore implements AutoCloseable {

  public final Settings settings;
  public final MemoryBudget memory;
  public final Postgres postgres;
  public final Warehouse warehouse;
  public final Access access;
  public final EventLog eventLog;
  public final CatalogStore catalogs;
  public final DatabaseStore databases;
  public final Tables tables;
  public final MaterializedViewStore materializedViews;
  public final Partitions partitions;
  public final Constraints constraints;
  public final Functions functions;
  public final Roles roles;
  public final Privileges privileges;
  public final ResourceGrantStore resourceGrants;
  public final Locks locks;
  public final Statistics statistics;
  public final DroppedStore dropped;
  public final PendingSchemas pendingSchemas;
  public final PendingConstraints pendingConstraints;
  public final TableListingStore tableListings;
  public final ScheduledQueryStore scheduledQueries;
  public final MeasurementStore measurements;

  public final TableReads tableReads;
  public final PartitionReads partitionReads;
  public final CreateTable createTable;
  public final AlterTable alterTable;
  public final TruncateTable truncateTable;
  public final DropTable dropTable;
  public final DatabaseDdl databaseDdl;
  public final CatalogDdl catalogDdl;
  public final AddPartitions addPartitions;
  public final AlterPartitions alterPartitions;
  public final DropPartitions dropPartitions;
  public final ExchangePartitions exchangePartitions;
  public final ConvertTable convertTable;
  public final PartitionMarks partitionMarks;
  public final PartitionManagement partitionManagement;
  public final Undrop undrop;
  public final PurgeDropped purgeDropped;
  public final Relocation relocation;
  public final ClientLocks clientLocks;
  public final ClientEvents firedEvents;

  public final Transactions transactions;
  public final TransactionCompletion completion;
  public final TransactionWrites writes;
  public final MaterializedViewRebuilds rebuilds;
  public final TransactionalStatistics transactionalStatistics;
  public final Compactions compactions;
  public final Initiator initiator;
  public final Cleaner cleaner;

  public final Jobs jobs;

  /** The caller keeps the pool, and closes it after this. */
  public Metastore(Postgres postgres, Settings settings) {
    this(postgres, settings, MemoryBudget.ofHeap());
  }

  /** The same, within the given budget instead of the heap's. */
  public Metastore(Postgres postgres, Settings settings, MemoryBudget memory) {
    this.memory = memory;
    this.settings = settings;
    this.postgres = postgres;
    access = new Access(postgres, settings, memory);
    warehouse = new Warehouse(postgres, settings, access, memory);
    eventLog = new EventLog(postgres, settings);
    catalogs = new CatalogStore(postgres);
    databases = new DatabaseStore(postgres);
    tables = new Tables(memory);
    materializedViews = new MaterializedViewStore(access, tables);
    partitions = new Partitions(settings);
    pendingSchemas = new PendingSchemas(postgres, warehouse);
    pendingConstraints = new PendingConstraints(postgres, warehouse, tables, eventLog);
    constraints = new Constraints(postgres, access, tables, eventLog, pendingConstraints);
    functions = new Functions(postgres, access, databases, eventLog);
    roles = new Roles(postgres, access, settings);
    privileges = new Privileges(postgres, access, databases, tables, partitions);
    resourceGrants = new ResourceGrantStore(postgres, access);
    locks = new Locks(postgres, settings);
    statistics = new Statistics(postgres, access, settings, tables, partitions, eventLog);
    dropped = new DroppedStore(settings);
    tableListings = new TableListingStore(postgres, databases, materializedViews);
    scheduledQueries = new ScheduledQueryStore(postgres, access, settings);
    measurements = new MeasurementStore(postgres);

    // The parts that operations share.
    LocationAccess locationAccess = new LocationAccess(access, warehouse.pathGuard());
    DefaultLocations defaultLocations = new DefaultLocations(warehouse);
    PartitionValidator partitionValidator = new PartitionValidator(settings, defaultLocations);
    FileStatistics fileStatistics =
        new FileStatistics(warehouse, settings.get(StatisticsSettings.GATHER_FILE_STATISTICS));
    TableRights tableRights =
        new TableRights(
            warehouse, access, locationAccess, databases, materializedViews, defaultLocations);
    DroppedRights droppedRights = new DroppedRights(access, databases);
    TableMoves tableMoves = new TableMoves(warehouse, databases, partitions, defaultLocations);
    LockPermissions lockPermissions = new LockPermissions(postgres, access, catalogs, databases);
    TransactionalFiles transactionalFiles =
        new TransactionalFiles(warehouse, partitions, lockPermissions);
    UndropEvents undropEvents =
        new UndropEvents(access, eventLog, materializedViews, partitions, constraints, functions);

    // Operations on databases, tables and partitions.
    tableReads = new TableReads(postgres, access, tables, materializedViews, statistics);
    partitionReads =
        new PartitionReads(
            postgres,
            tables,
            partitions,
            privileges,
            statistics,
            settings.get(PartitionSettings.PARTITION_REQUEST_LIMIT));
    createTable =
        new CreateTable(
            settings,
            postgres,
            warehouse,
            access,
            eventLog,
            databases,
            tables,
            materializedViews,
            constraints,
            privileges,
            statistics,
            dropped,
            tableRights,
            defaultLocations,
            fileStatistics);
    alterTable =
        new AlterTable(
            settings,
            postgres,
            warehouse,
            access,
            eventLog,
            databases,
            tables,
            materializedViews,
            partitions,
            tableRights,
            defaultLocations,
            fileStatistics,
            tableMoves,
            transactionalFiles);
    truncateTable =
        new TruncateTable(warehouse, access, eventLog, tables, partitions, transactionalFiles);
    dropTable =
        new DropTable(
            warehouse,
            access,
            eventLog,
            tables,
            materializedViews,
            partitions,
            constraints,
            dropped,
            transactionalFiles);
    databaseDdl =
        new DatabaseDdl(
            postgres,
            warehouse,
            access,
            locationAccess,
            eventLog,
            catalogs,
            databases,
            tables,
            functions,
            dropped,
            dropTable,
            defaultLocations);
    catalogDdl =
        new CatalogDdl(postgres, warehouse, access, eventLog, catalogs, databases, databaseDdl);
    addPartitions =
        new AddPartitions(
            warehouse,
            access,
            eventLog,
            tables,
            partitions,
            privileges,
            statistics,
            tableRights,
            partitionValidator,
            fileStatistics);
    alterPartitions =
        new AlterPartitions(
            warehouse,
            access,
            eventLog,
            tables,
            partitions,
            tableRights,
            partitionValidator,
            fileStatistics,
            transactionalFiles);
    dropPartitions =
        new DropPartitions(
            warehouse, access, eventLog, tables, partitions, privileges, transactionalFiles);
    exchangePartitions =
        new ExchangePartitions(
            warehouse,
            access,
            eventLog,
            tables,
            partitions,
            privileges,
            dropPartitions,
            tableRights);
    convertTable = new ConvertTable(eventLog, tables, partitions, dropPartitions, alterTable);
    partitionMarks = new PartitionMarks(postgres, access, tables);
    partitionManagement =
        new PartitionManagement(
            settings,
            postgres,
            warehouse,
            tables,
            partitions,
            locks,
            addPartitions,
            tableListings,
            dropPartitions);
    undrop =
        new Undrop(
            warehouse,
            access,
            locationAccess,
            catalogs,
            databases,
            tables,
            partitions,
            dropped,
            defaultLocations,
            tableRights,
            droppedRights,
            undropEvents);
    purgeDropped = new PurgeDropped(postgres, warehouse, dropped, droppedRights);
    relocation =
        new Relocation(
            postgres, warehouse, eventLog, catalogs, databases, tables, partitions, functions);
    clientLocks = new ClientLocks(access, locks, lockPermissions);
    firedEvents = new ClientEvents(warehouse, access, eventLog, tables, partitions);

    // Hive's transactions.
    transactions =
        new Transactions(
            postgres, access, lockPermissions, settings.get(LockSettings.LOCK_TIMEOUT));
    completion = new TransactionCompletion(postgres, access, eventLog, tables, lockPermissions);
    writes =
        new TransactionWrites(
            settings, postgres, access, eventLog, tables, partitions, lockPermissions);
    rebuilds =
        new MaterializedViewRebuilds(postgres, access, tables, materializedViews, lockPermissions);
    transactionalStatistics = new TransactionalStatistics(postgres, tables, partitions);
    compactions =
        new Compactions(
            postgres, warehouse, access, tables, partitions, lockPermissions, createTable);
    AcidDirectories acidDirectories = new AcidDirectories(warehouse, tables, partitions);
    jobs = new Jobs(postgres, memory, Jobs.DEFAULT_LEASE);
    initiator = new Initiator(settings, postgres, warehouse, databases, acidDirectories);
    AbortSweeper abortSweeper =
        new AbortSweeper(
            settings,
            postgres,
            warehouse,
            tables,
            partitions,
            completion,
            acidDirectories,
            initiator,
            settings.get(LockSettings.LOCK_TIMEOUT));
    cleaner =
        new Cleaner(
            postgres,
            warehouse,
            tables,
            partitions,
            abortSweeper,
            acidDirectories,
            completion,
            settings.get(CompactionSettings.CLEANER_DELAY));
  }

  /** Makes sure that the default catalog and the admins exist, and starts the jobs. */
  public void start() {
    catalogDdl.createDefaults();
    roles.addConfiguredAdmins();
    startFileJobs();
    startExpiryJobs();
    startHiveJobs();
  }

  @Override
  public void close() {
    jobs.close();
    pendingSchemas.close();
    pendingConstraints.close();
    warehouse.close();
  }

  private void startFileJobs() {
    jobs.onEveryReplica("file-intents", ofSeconds(3), () -> warehouse.resume(ofSeconds(3)));
    jobs.onEveryReplica("iceberg-schemas", ofSeconds(1), pendingSchemas::readDue);
    jobs.onEveryReplica("iceberg-field-ids", ofSeconds(1), pendingConstraints::readDue);
    jobs.onEveryReplica("iceberg-manifests", ofSeconds(3), warehouse::scanManifests);
  }

  private void startExpiryJobs() {
    jobs.onOneReplica("expire-events", ofMinutes(10), eventLog::expire);
    jobs.onOneReplica("expire-locks", ofMinutes(10), locks::expire);
    jobs.onOneReplica(
        "expire-descriptors", ofMinutes(10), () -> Partitions.sweepDescriptors(postgres));
    jobs.onOneReplica(
        "expire-tokens", ofHours(1), new DelegationTokenStore(postgres, settings)::expire);
    jobs.onOneReplica(
        "expire-history", ofHours(1), () -> TableHistoryStore.expire(postgres, settings));
    jobs.onOneReplica("expire-pointers", ofHours(1), () -> PointerGuard.expire(postgres));
    jobs.onOneReplica("expire-measurements", ofHours(1), measurements::expire);
    jobs.onOneReplica("expire-queued-jobs", ofHours(1), () -> postgres.execute(JobQueue::expire));
    jobs.onOneReplica(
        "expire-dropped",
        DroppedExpiry.period(settings.get(TableSettings.UNDROP_RETENTION)),
        () -> StoreHold.runJob(new DroppedExpiry(postgres, warehouse)::run));
  }

  private void startHiveJobs() {
    Duration kept = settings.get(LockSettings.LOCK_TIMEOUT);
    jobs.onEveryReplica("time-out-transactions", ofSeconds(1), completion::timeOut);
    jobs.onEveryReplica(
        "settle-transactions", ofSeconds(1), () -> TransactionUpkeepStore.settle(postgres));
    jobs.onEveryReplica(
        "purge-transactions", ofSeconds(30), () -> TransactionUpkeepStore.purge(postgres, kept));
    jobs.onEveryReplica("time-out-scheduled-queries", ofSeconds(10), scheduledQueries::timeOut);
    jobs.onOneReplica(
        "expire-compactions",
        ofMinutes(10),
        () ->
            postgres.execute(
                transaction -> {
                  CompactionStore.tidy(transaction, kept);
                  WriteNotificationStore.expire(
                      transaction, settings.get(EventSettings.EVENT_RETENTION));
                }));
    if (settings.get(CompactionSettings.INITIATOR)) {
      Duration period = settings.get(CompactionSettings.INITIATOR_PERIOD);
      jobs.onOneReplica(
          "initiator", period, initiator::hasWork, lease -> StoreHold.runJob(initiator::run));
    }
    if (settings.get(CompactionSettings.CLEANER)) {
      jobs.onOneReplica(
          "cleaner", ofSeconds(3), cleaner::hasWork, lease -> StoreHold.runJob(cleaner::run));
    }
    Duration discovery = settings.get(PartitionSettings.PARTITION_MANAGEMENT_PERIOD);
    if (!discovery.isZero()) {
      jobs.onOneReplica(
          PartitionManagement.JOB, discovery, () -> StoreHold.runJob(partitionManagement::run));
    }
  }
}
