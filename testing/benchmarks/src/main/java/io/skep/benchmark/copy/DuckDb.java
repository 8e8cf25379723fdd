package io.skep.benchmark.copy;

import io.skep.benchmark.harness.Timed;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * DuckDB in this process: a peer that writes plain Parquet, and the reader of every side's files.
 */
final class DuckDb implements Loader, AutoCloseable {
  private static final String COLUMNS =
      "{" + Lineitem.COLUMNS.replaceAll("(l_\\w+) (\\w+(\\(.*?\\))?)", "$1: '$2'") + "}";

  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");
  private final Path scratch;
  private final String version;

  DuckDb(int threads, Path scratch) throws SQLException {
    this.scratch = scratch;
    this.version = connection.getMetaData().getDatabaseProductVersion();
    execute("SET threads = " + threads);
    execute("SET autoinstall_known_extensions = false");
    execute("SET temp_directory = " + literal(scratch.resolve("duckdb-spill")));
  }

  @Override
  public String name() {
    return "DuckDB " + version.replaceFirst("^v", "");
  }

  /** It would have to download an extension for the others. */
  @Override
  public boolean reads(String format) {
    return format.matches("csv|json|parquet");
  }

  @Override
  public Timed<FileSet> load(Input input) throws Exception {
    Path output = Files.createTempDirectory(scratch, "duckdb");
    // Skep keeps no order between its threads either, and each writes its own file.
    execute("SET preserve_insertion_order = false");
    String copy =
        "COPY (FROM %s) TO %s (FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 3, PER_THREAD_OUTPUT)"
            .formatted(reader(input.directory(), input.format()), literal(output));
    double millis = Timed.once(() -> execute(copy)).millis();
    return new Timed<>(FileSet.below(output, "parquet"), millis, 1);
  }

  /** The new file's extension gives its format. */
  void convertCsv(Path directory, Path file) throws SQLException {
    execute("COPY (FROM %s) TO %s".formatted(reader(directory, "csv"), literal(file)));
  }

  /** Fails unless the files hold the input's rows. */
  void verify(String loader, Input input, FileSet output) throws SQLException {
    String query =
        """
        SELECT count(*), (sum(l_extendedprice) * 100)::BIGINT, sum(length(l_comment))::BIGINT
        FROM read_parquet(%s, hive_partitioning = false)
        """
            .formatted(literal(output.directory().resolve("**/*.parquet")));
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      Totals found = new Totals(row.getLong(1), row.getLong(2), row.getLong(3));
      if (!found.equals(input.totals())) {
        throw new IllegalStateException(
            "%s wrote %s from %s, which has %s"
                .formatted(loader, found, input.directory(), input.totals()));
      }
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private boolean execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.execute(sql);
    }
  }

  private static String reader(Path directory, String format) {
    String files = literal(directory.resolve("*." + format));
    return switch (format) {
      case "csv" ->
          "read_csv(%s, header = true, auto_detect = false, columns = %s)"
              .formatted(files, COLUMNS);
      case "json" ->
          "read_json(%s, format = 'newline_delimited', columns = %s)".formatted(files, COLUMNS);
      default -> "read_parquet(%s)".formatted(files);
    };
  }

  private static String literal(Path path) {
    return "'" + path.toString().replace("'", "''") + "'";
  }
}
