package io.skep.benchmark.copy;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skep.benchmark.harness.Testbed;
import io.skep.benchmark.harness.Testbed.Skep;
import io.skep.benchmark.harness.ThriftConnection;
import io.skep.benchmark.harness.Timed;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;

/** A Skep with a 1 GB heap, whose Iceberg tables COPY INTO and the peers fill. */
final class Warehouse implements Loader {
  private static final String DATABASE = "tpch";
  private static final String PROPERTIES =
      "TBLPROPERTIES ('write.parquet.compression-codec' = 'zstd', 'write.parquet.compression-level' = '3')";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Appends to the table with this qualified name, and commits. */
  interface Append {
    void to(String table) throws Exception;
  }

  private final Skep skep;
  private final Path source;
  private int tables;

  Warehouse(Testbed testbed, String name, CopyOptions options, String javaOptions)
      throws Exception {
    source = options.cache();
    skep =
        testbed.startSkep(
            name,
            Map.of(
                "SKEP_JAVA_OPTS", "-Xmx1g " + javaOptions,
                "SKEP_SOURCE_TPCH_URI", source.toString(),
                "SKEP_LOAD_THREADS", String.valueOf(options.threads)));
    skep.http().sql("CREATE DATABASE " + DATABASE);
  }

  Skep server() {
    return skep;
  }

  @Override
  public String name() {
    return "Skep";
  }

  @Override
  public Timed<FileSet> load(Input input) throws Exception {
    return load(input, "");
  }

  Timed<FileSet> load(Input input, String partitioning) throws Exception {
    return fillNewTable(partitioning, table -> sql("COPY INTO " + table + " FROM " + from(input)));
  }

  /** Lets Skep infer the table's columns. */
  Timed<FileSet> create(Input input) throws Exception {
    String name = "lineitem_" + ++tables;
    Timed<?> run =
        Timed.once(
            () ->
                sql(
                    "CREATE TABLE %s.%s %s AS SELECT * FROM %s"
                        .formatted(DATABASE, name, PROPERTIES, from(input))));
    return new Timed<>(committedFiles(name), run.millis(), 1);
  }

  /** What follows FROM in a statement that reads the input. */
  String from(Input input) {
    return "'@tpch/%s' FILE_FORMAT '%s'"
        .formatted(source.relativize(input.directory()), input.format());
  }

  Object sql(String statement) throws Exception {
    return skep.http().sql(statement);
  }

  Timed<FileSet> fillNewTable(String partitioning, Append append) throws Exception {
    String name = "lineitem_" + ++tables;
    String table = DATABASE + "." + name;
    sql("CREATE TABLE %s (%s) %s %s".formatted(table, Lineitem.COLUMNS, partitioning, PROPERTIES));
    Timed<String> run =
        Timed.once(
            () -> {
              append.to(table);
              return table;
            });
    return new Timed<>(committedFiles(name), run.millis(), 1);
  }

  /** Fails unless the one snapshot accounts for all the data files on disk. */
  private FileSet committedFiles(String name) throws Exception {
    try (ThriftConnection thrift = new ThriftConnection(skep.thrift())) {
      Table table = thrift.client().get_table_req(new GetTableRequest(DATABASE, name)).getTable();
      FileSet files = FileSet.below(localPath(table.getSd().getLocation()), "parquet");
      Path metadata = localPath(requireNonNull(table.getParameters().get("metadata_location")));
      JsonNode snapshots = JSON.readTree(metadata.toFile()).path("snapshots");
      JsonNode summary = snapshots.path(0).path("summary");
      if (snapshots.size() != 1
          || summary.path("total-data-files").asInt() != files.count()
          || summary.path("total-files-size").asLong() != files.bytes()) {
        throw new IllegalStateException(
            "%s has %d files of %d bytes, but the snapshots %s"
                .formatted(name, files.count(), files.bytes(), snapshots));
      }
      return files;
    }
  }

  private static Path localPath(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }
}
