package io.skep.server.handler;

import io.skep.server.wire.ListWriter;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TProtocolDecorator;
import org.apache.thrift.protocol.TStruct;

/**
 * Writes partitions, encoding the columns that they share, which are most of a reply, only once.
 */
final class PartitionEncoder {
  private static final int COLUMNS_FIELD = StorageDescriptor._Fields.COLS.getThriftFieldId();

  private PartitionEncoder() {}

  /** Takes the columns out of each partition's own copy of its descriptor. */
  static void write(List<Partition> partitions, ListWriter list) {
    IdentityHashMap<List<FieldSchema>, ListWriter.Shared> encoded = new IdentityHashMap<>();
    for (Partition partition : partitions) {
      StorageDescriptor storage = partition.getSd();
      if (storage == null || !storage.isSetCols()) {
        list.add(partition);
      } else {
        ListWriter.Shared columns = encoded.computeIfAbsent(storage.getCols(), list::share);
        storage.unsetCols();
        list.write(out -> partition.write(new WithColumns(out, columns)));
      }
    }
  }

  private static final class WithColumns extends TProtocolDecorator {
    private final ListWriter.Shared columns;

    WithColumns(TProtocol out, ListWriter.Shared columns) {
      super(out);
      this.columns = columns;
    }

    @Override
    public void writeStructBegin(TStruct struct) throws TException {
      super.writeStructBegin(struct);
      if (struct.name.equals("StorageDescriptor")) {
        columns.writeField(COLUMNS_FIELD);
      }
    }
  }
}
