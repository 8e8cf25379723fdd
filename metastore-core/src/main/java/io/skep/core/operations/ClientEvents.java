package io.skep.core.operations;

import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.partition.PartitionNames;
import io.skep.core.catalog.partition.Partitions;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.event.Event;
import io.skep.core.event.EventLog;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.Warehouse;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.FireEventRequest;
import org.apache.hadoop.hive.metastore.api.FireEventRequestData;
import org.apache.hadoop.hive.metastore.api.InsertEventRequestData;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;

/** Logs what clients report about data: inserts into a table, and requests to reload it. */
public record ClientEvents(
    Warehouse warehouse, Access access, EventLog log, Tables tables, Partitions partitions) {

  /** Returns the ids of the events. The table and the partitions must exist. */
  public List<Long> fire(Caller caller, FireEventRequest request) {
    TableKey key = TableKey.of(request.getCatName(), request.getDbName(), request.getTableName());
    FireEventRequestData data = request.getData();
    if (data == null || !data.isSet()) {
      throw Failure.REFUSED.because("The event is neither an insert nor a refresh");
    }
    return log.publish(
        caller,
        transaction -> {
          // The locks keep these events ahead of the event of a concurrent drop.
          StoredTable table = tables.require(transaction, key, RowLock.SHARED);
          access.require(transaction, caller, Permission.WRITE, key);
          if (data.isSetInsertData()) {
            LateHiveWrites.refuse(warehouse, caller, table);
          }
          if (data.isSetInsertDatas()) {
            return inserts(transaction, table, data.getInsertDatas());
          }
          Partition partition =
              request.getPartitionValsSize() == 0
                  ? null
                  : lock(transaction, table, List.of(request.getPartitionVals())).get(0);
          return List.of(
              data.isSetInsertData()
                  ? Event.insert(table.definition(), partition, data.getInsertData())
                  : Event.reload(
                      withParameters(table, request), partition, data.getRefreshEvent()));
        });
  }

  private List<Event> inserts(
      Transaction transaction, StoredTable table, List<InsertEventRequestData> inserts) {
    if (!inserts.stream().allMatch(InsertEventRequestData::isSetPartitionVal)) {
      throw Failure.REFUSED.because("In a batch of inserts, each must name its partition");
    }
    List<Partition> found =
        lock(
            transaction,
            table,
            inserts.stream().map(InsertEventRequestData::getPartitionVal).toList());
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < inserts.size(); i++) {
      events.add(Event.insert(table.definition(), found.get(i), inserts.get(i)));
    }
    return events;
  }

  /** The partitions that have these values, in the same order. */
  private List<Partition> lock(
      Transaction transaction, StoredTable table, List<List<String>> values) {
    List<String> names =
        values.stream().map(each -> PartitionNames.of(table.partitionKeys(), each)).toList();
    return partitions
        .requireAll(transaction, table, names, RowLock.SHARED, Failure.NOT_FOUND)
        .stream()
        .map(partition -> partition.toThrift(table.key()))
        .toList();
  }

  /** Impala marks its own reloads with parameters that go into the event but are never stored. */
  private static Table withParameters(StoredTable table, FireEventRequest request) {
    Table marked = table.copy();
    if (request.isSetTblParams()) {
      marked.getParameters().putAll(request.getTblParams());
    }
    return marked;
  }
}
