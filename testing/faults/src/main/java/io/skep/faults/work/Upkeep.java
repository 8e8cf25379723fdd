package io.skep.faults.work;

import io.skep.faults.cluster.Waits;
import io.skep.faults.history.Aftermath;
import io.skep.faults.history.Change;
import io.skep.faults.history.Fact;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.TypeUtil;
import org.apache.thrift.TException;

/**
 * OPTIMIZE, VACUUM, VALIDATE and ALTER, on a table with a key that {@link Loads} fills and an
 * engine updates. An update gives a row its own values, so a lost delete doubles the row.
 */
public final class Upkeep implements Workload {
  static final String TABLE = "tidied_t";

  private static final String NAME = Session.DATABASE + "." + TABLE;
  private static final String OPTIMIZE = "optimize";
  private static final String VACUUM = "vacuum";
  private static final String VALIDATE = "validate";
  private static final String ALTER = "alter a column";
  private static final String UPDATE = "update a row";

  @Override
  public List<Client> setUp(Session session) {
    String create =
        """
        CREATE TABLE %s (file STRING, line INT, PRIMARY KEY (file, line) ENABLE) TBLPROPERTIES (
          'skep.upkeep.undo.window' = '0', 'history.expire.max-snapshot-age-ms' = '1')
        """
            .formatted(NAME);
    session.mustChange(
        "create table", Change.adding(Set.of(Fact.table(TABLE))), c -> c.sql(create));
    return List.of(
        client -> repeat(client, OPTIMIZE, "OPTIMIZE TABLE " + NAME),
        client -> repeat(client, VACUUM, "VACUUM TABLE " + NAME + " EXPIRE SNAPSHOTS"),
        client -> {
          repeat(client, VALIDATE, "VALIDATE TABLE " + NAME);
          String comment = "'" + client.random().nextInt() + "'";
          repeat(client, ALTER, "ALTER TABLE " + NAME + " ALTER COLUMN line COMMENT " + comment);
        },
        Upkeep::update);
  }

  @Override
  public Set<String> verbs() {
    return Set.of(OPTIMIZE, VACUUM, VALIDATE, ALTER, UPDATE);
  }

  /** {@link Loads} counts the table's rows. */
  @Override
  public void inspect(Session session, Aftermath after) {}

  private static void repeat(Session session, String verb, String sql) {
    session.change(verb, Change.NONE, c -> c.sql(sql));
    Waits.sleep(session.random().nextInt(4_000));
  }

  private static void update(Session session) throws TException, IOException {
    LakeFiles io = new LakeFiles(session.lake());
    GetTableRequest request = new GetTableRequest(Session.DATABASE, TABLE);
    String pointer =
        Commits.pointer(session.ask(c -> c.hive().get_table_req(request).getTable()).value());
    StagedCommit commit;
    try {
      commit = new StagedCommit(TableMetadataParser.read(io, pointer), io);
      if (!updateOneRow(new BaseTable(commit, TABLE, report -> {}), session)) {
        return;
      }
    } catch (RuntimeException e) {
      // The snapshot has expired meanwhile. The last inspection finds any file that is really lost.
      if (io.missing().isEmpty()) {
        throw e;
      }
      return;
    }
    io.save();
    String path = "namespaces/" + Session.DATABASE + "/tables/" + TABLE;
    session.change(UPDATE, Change.NONE, c -> c.rest("POST", path, commit.request()));
    Waits.sleep(session.random().nextInt(1_000));
  }

  /** False if the table has no row. */
  private static boolean updateOneRow(Table table, Session session) throws IOException {
    Schema located =
        TypeUtil.join(
            table.schema(), new Schema(MetadataColumns.FILE_PATH, MetadataColumns.ROW_POSITION));
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> all = IcebergGenerics.read(table).project(located).build()) {
      all.forEach(rows::add);
    }
    if (rows.isEmpty()) {
      return false;
    }
    Record row = session.any(rows);
    GenericFileWriterFactory writers = new GenericFileWriterFactory.Builder(table).build();
    OutputFileFactory files = OutputFileFactory.builderFor(table, 0, 0).build();
    DataWriter<Record> data = writers.newDataWriter(files.newOutputFile(), table.spec(), null);
    PositionDeleteWriter<Record> delete =
        writers.newPositionDeleteWriter(files.newOutputFile(), table.spec(), null);
    try (data;
        delete) {
      data.write(row);
      delete.write(
          PositionDelete.<Record>create()
              .set(row.get(2, CharSequence.class), row.get(3, Long.class)));
    }
    table.newRowDelta().addRows(data.toDataFile()).addDeletes(delete.toDeleteFile()).commit();
    return true;
  }
}
