package io.skep.server.upkeep;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.thrift.TException;

/** Commits over Thrift without a lock, as Iceberg's Hive catalog does if locks are turned off. */
public final class LockFreeOperations extends BaseMetastoreTableOperations {
  private static final FileIO IO = new HadoopFileIO(new Configuration());

  private final ThriftHiveMetastore.Client thrift;
  private final String database;
  private final String name;

  public LockFreeOperations(ThriftHiveMetastore.Client thrift, String database, String name) {
    this.thrift = thrift;
    this.database = database;
    this.name = name;
  }

  @Override
  public FileIO io() {
    return IO;
  }

  @Override
  protected String tableName() {
    return name;
  }

  @Override
  protected void doRefresh() {
    refreshFromMetadataLocation(definition().getParameters().get(METADATA_LOCATION_PROP));
  }

  @Override
  protected void doCommit(TableMetadata base, TableMetadata next) {
    Table table = definition();
    table.putToParameters(PREVIOUS_METADATA_LOCATION_PROP, base.metadataFileLocation());
    table.putToParameters(METADATA_LOCATION_PROP, writeNewMetadata(next, currentVersion() + 1));
    try {
      thrift.alter_table(database, name, table);
    } catch (TException e) {
      throw new CommitFailedException(e, "The commit was refused");
    }
  }

  private Table definition() {
    try {
      return thrift.get_table_req(new GetTableRequest(database, name)).getTable();
    } catch (TException e) {
      throw new AssertionError(e);
    }
  }
}
