package io.skep.faults.work;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.skep.faults.cluster.Lake;
import io.skep.faults.history.Change;
import io.skep.faults.history.Scan;
import io.skep.faults.history.Span;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.metrics.MetricsReporter;

/** Appends over REST, with real manifests, since a purge goes by them. For one thread. */
final class IcebergRows implements Rows {
  static final String APPEND = "append over REST";

  private static final MetricsReporter SILENT = report -> {};

  private final Map<Long, Set<String>> acknowledged = new HashMap<>();

  @Override
  public void add(Session session, Table table, String row) throws IOException {
    LakeFiles io = new LakeFiles(session.lake());
    String body;
    try {
      TableMetadata base = TableMetadataParser.read(io, Commits.pointer(table));
      String file = base.location() + "/data/" + row;
      StagedCommit staging = new StagedCommit(base, io);
      new BaseTable(staging, table.getTableName(), SILENT)
          .newFastAppend()
          .appendFile(
              DataFiles.builder(base.spec())
                  .withPath(file)
                  .withFormat(FileFormat.PARQUET)
                  .withFileSizeInBytes(row.length())
                  .withRecordCount(1)
                  .build())
          .commit();
      session.lake().write(file, row.getBytes(UTF_8));
      io.save();
      body = staging.request();
    } catch (NotFoundException e) {
      // If the table is still there, the next scan reports the file.
      return;
    }
    String path = NameGroup.TABLES + "/" + table.getTableName();
    if (session.change(APPEND, Change.NONE, c -> c.rest("POST", path, body)).isAcknowledged()) {
      acknowledged.computeIfAbsent(table.getId(), id -> new HashSet<>()).add(row);
    }
  }

  @Override
  public Scan scan(Session session, Table table, long start) throws IOException {
    LakeFiles io = new LakeFiles(session.lake());
    Set<String> rows = new HashSet<>();
    try {
      BaseTable iceberg =
          new BaseTable(
              new StaticTableOperations(Commits.pointer(table), io), table.getTableName(), SILENT);
      try (CloseableIterable<FileScanTask> tasks = iceberg.newScan().planFiles()) {
        for (FileScanTask task : tasks) {
          rows.add(Lake.name(io.newInputFile(task.file().location()).location()));
        }
      }
    } catch (RuntimeException e) {
      if (io.missing().isEmpty()) {
        throw e;
      }
    }
    return new Scan(
        table.getTableName(),
        table.getId(),
        origin(table),
        rows,
        Set.copyOf(acknowledged.getOrDefault(table.getId(), Set.of())),
        io.opened().stream().map(Lake::name).collect(toSet()),
        Set.copyOf(io.missing()),
        Span.since(start));
  }

  @Override
  public String origin(Table table) {
    return requireNonNull(table.getParameters().get("uuid"));
  }
}
