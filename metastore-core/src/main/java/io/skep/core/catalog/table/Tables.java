package io.skep.core.catalog.table;

import io.skep.core.catalog.database.StoredDatabase;
import io.skep.core.catalog.schema.DeclaredSchemas;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.memory.MemoryCache;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.StorageDescriptors;
import io.skep.core.model.TableKey;
import io.skep.core.model.ThriftBytes;
import io.skep.core.postgres.ChangeTokens;
import io.skep.core.postgres.Query;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.TableDirectories;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * Finds, locks and writes single tables. The rules for changing them are in {@code operations}.
 *
 * <p>Decoded tables are cached, but every read asks PostgreSQL for the row's token first, so none
 * is ever stale. A version that was rolled back is harmless too: no row has its token.
 */
public final class Tables {
  private static final long CACHE_BYTES = 64 << 20;

  /** About what the objects of a decoded table take, for each byte of its encoded form. */
  private static final int HEAP_PER_ENCODED_BYTE = 5;

  public record CacheUse(long hits, long misses, long bytes) {}

  private record Kept(StoredTable table, long weight) {}

  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();
  private final MemoryCache<TableKey, Kept> cache;

  public Tables(MemoryBudget memory) {
    cache =
        memory.cache(Math.min(CACHE_BYTES, memory.capacity() / 5), (key, kept) -> kept.weight());
  }

  public StoredTable require(Transaction transaction, TableKey key, RowLock lock) {
    return require(transaction, key, lock, Failure.NOT_FOUND);
  }

  public StoredTable require(
      Transaction transaction, TableKey key, RowLock lock, Failure ifMissing) {
    // Hive tells a missing table from other failures by the words "table not found".
    return find(transaction, key, lock)
        .orElseThrow(() -> ifMissing.because("%s table not found", key));
  }

  public Optional<StoredTable> find(Transaction transaction, TableKey key, RowLock lock) {
    Kept kept = cache.getIfPresent(key);
    StoredTable cached = kept == null ? null : kept.table();
    if (cached != null || lock != RowLock.NONE) {
      // A rename changes the token too, so a read can look it up by id, without a join.
      Optional<Long> token =
          cached != null && lock == RowLock.NONE
              ? TableStore.token(transaction, cached.id())
              : TableStore.probe(transaction, key, lock);
      if (kept != null && token.equals(Optional.of(kept.table().token()))) {
        hits.increment();
        if (lock != RowLock.NONE) {
          // A change copies the table, if only into its event.
          Reservation.current().coverBriefly(kept.weight());
        }
        return Optional.of(kept.table());
      }
      cache.invalidate(key);
      if (token.isEmpty() && lock != RowLock.NONE) {
        return Optional.empty();
      }
    }
    List<StoredTable> loaded =
        TableStore.select(transaction, TableStore.named(key)).list(TableStore::read);
    misses.add(loaded.size());
    return loaded.stream().findFirst().map(this::remember);
  }

  /** Locks those of the tables that exist, in the order that every transaction keeps. */
  public void lock(Transaction transaction, Map<TableKey, RowLock> locks) {
    new TreeMap<>(locks).forEach((key, lock) -> TableStore.probe(transaction, key, lock));
  }

  /** Takes the exclusive lock on a table, whatever its name is by now. */
  public static void lock(Transaction transaction, long id, TableKey lastKnownName) {
    TableStore.lock(transaction, id, lastKnownName);
  }

  /**
   * Makes those who want a name take turns, before they lock any location. A rename moves the files
   * before it changes the row, and a create does the opposite.
   */
  public void lockName(Transaction transaction, TableKey key) {
    TableStore.lockName(transaction, key);
  }

  /** The table at a token that the caller has just read, if it is in the cache. */
  public Optional<StoredTable> cached(TableKey key, long token) {
    Optional<StoredTable> found =
        Optional.ofNullable(cache.getIfPresent(key))
            .map(Kept::table)
            .filter(table -> table.token() == token);
    found.ifPresent(table -> hits.increment());
    return found;
  }

  /**
   * Waits for the memory to copy or encode a table that has just been found. Call it outside the
   * transaction. A table that is not in the cache was covered as it was read.
   */
  public void cover(TableKey key) {
    Kept kept = cache.getIfPresent(key);
    if (kept != null) {
      Reservation.current().cover(kept.weight() / 2);
    }
  }

  /** A table that does not exist is neither a hit nor a miss. */
  public CacheUse cacheUse() {
    return new CacheUse(hits.sum(), misses.sum(), cache.bytes());
  }

  /** Takes the exclusive lock on every table of the database, and returns their ids. */
  public List<Long> lockAll(Transaction transaction, StoredDatabase database) {
    return TableStore.lockAll(transaction, database.id());
  }

  /** For a few tables. Any one may take megabytes. */
  public List<StoredTable> byIds(Transaction transaction, List<Long> ids) {
    return TableStore.select(transaction, TableStore.withIds(ids)).list(TableStore::read);
  }

  /**
   * Finds a table by its id, and so follows it through renames.
   *
   * @param name what to call it if it is gone
   */
  public StoredTable requireById(Transaction transaction, long id, TableKey name) {
    return byIds(transaction, List.of(id)).stream()
        .findFirst()
        .orElseThrow(() -> Failure.NOT_FOUND.because("%s table not found: it was dropped", name));
  }

  /** Streams any number of tables in batches of bounded size. The sink may run other statements. */
  public void scan(Transaction transaction, List<Long> ids, Consumer<List<StoredTable>> sink) {
    TableStore.select(transaction, TableStore.withIds(ids)).forEachBatch(TableStore::read, sink);
  }

  /** In the order of their ids, as many of the tables as take a bounded amount of memory. */
  public Query.Prefix<StoredTable> firstOf(Transaction transaction, List<Long> ids) {
    return TableStore.select(transaction, TableStore.withIds(ids), "t.id").prefix(TableStore::read);
  }

  /** Stores a canonical table, which must not change afterwards. Empty if its name is taken. */
  public Optional<StoredTable> insert(
      Transaction transaction, StoredDatabase database, Table table) {
    long token = newToken();
    return TableStore.insert(transaction, database.id(), token, table)
        .map(
            id -> {
              List<Column> columns = ColumnChanges.initial(table);
              TableStore.insertColumns(transaction, id, columns);
              DeclaredSchemas.follow(transaction, id, null, table);
              TableDirectories.follow(transaction, id, null, table);
              ChangeTokens.DATABASE.draw(transaction, database.id());
              table.setId(id);
              return remember(
                  new StoredTable(id, database.id(), TableRules.key(table), token, table, columns));
            });
  }

  /**
   * Replaces a table with a canonical one, which must not change afterwards. The caller holds the
   * exclusive lock, and has removed whatever refers to the dropped columns.
   */
  public StoredTable update(
      Transaction transaction,
      StoredTable before,
      long databaseId,
      Table after,
      ColumnChanges changes) {
    after.setId(before.id());
    StoredTable stored =
        new StoredTable(
            before.id(), databaseId, TableRules.key(after), newToken(), after, changes.columns());
    TableStore.update(transaction, stored);
    if (!changes.dropped().isEmpty()) {
      TableStore.deleteColumns(transaction, stored.id(), changes.dropped());
    }
    if (!changes.columns().equals(before.columns())) {
      TableStore.saveColumns(transaction, stored.id(), changes.columns());
    }
    DeclaredSchemas.follow(transaction, stored.id(), before.definition(), after);
    TableDirectories.follow(transaction, stored.id(), before.definition(), after);
    boolean moved = databaseId != before.databaseId();
    if (moved) {
      ChangeTokens.DATABASE.draw(transaction, before.databaseId());
    }
    if (moved || !TableListingStore.listedAlike(before.definition(), after)) {
      ChangeTokens.DATABASE.draw(transaction, databaseId);
    }
    return remember(stored);
  }

  /** Replaces only the parameters. The caller holds the exclusive lock. */
  public StoredTable updateParameters(
      Transaction transaction, StoredTable table, Map<String, String> parameters) {
    Table changed = table.copy();
    changed.setParameters(StorageDescriptors.sorted(parameters));
    ColumnChanges none = new ColumnChanges(table.columns(), List.of(), Optional.empty());
    return update(transaction, table, table.databaseId(), changed, none);
  }

  /** The caller holds the exclusive locks. Partitions and statistics stay, until they expire. */
  public void delete(Transaction transaction, List<Long> ids) {
    TableStore.delete(transaction, ids)
        .forEach(database -> ChangeTokens.DATABASE.draw(transaction, database));
    ChangeTokens.TABLE.forget(transaction, ids);
  }

  private StoredTable remember(StoredTable table) {
    cache.put(table.key(), new Kept(table, weight(table)));
    return table;
  }

  private static long newToken() {
    return ThreadLocalRandom.current().nextLong();
  }

  /** About how much heap the table takes. */
  public static long weight(StoredTable table) {
    return (long) ThriftBytes.encode(table.definition()).length * HEAP_PER_ENCODED_BYTE;
  }
}
