package io.skep.server.folder;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.server.ServerPerClass;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.stream.Streams;

/** Each test has a folder of its own, which statements call {@code '@'}. */
abstract class FolderTest extends ServerPerClass {
  protected static final String CREATE = "CREATE TABLE $.t AS SELECT * FROM '@'";
  protected static final String COPY = "COPY INTO $.t FROM '@'";

  protected void put(String name, String text) {
    Uncheck.run(() -> server.land(db + "/" + name, text));
  }

  @Override
  protected JsonNode sql(String sql) {
    return super.sql(inFolder(sql));
  }

  @Override
  protected List<String> rows(String sql) {
    return super.rows(inFolder(sql));
  }

  @Override
  protected String refusal(String sql) {
    return super.refusal(inFolder(sql));
  }

  /** The notes of a load. */
  protected String notes(String load) {
    return sql(load).at("/rows/0/6").asText();
  }

  /** As in "id bigint, name string". */
  protected String columns(String subject) {
    return Streams.of(sql("DESCRIBE " + subject).path("rows"))
        .map(row -> row.get(0).asText() + " " + row.get(1).asText())
        .collect(joining(", "));
  }

  protected List<String> contents() {
    return rows("SELECT * FROM $.t");
  }

  /** The files in the database's directory. */
  protected List<String> storedFiles() {
    try (Stream<Path> files = Files.walk(directory)) {
      return files
          .filter(Files::isRegularFile)
          .map(Path::toString)
          .filter(it -> it.contains("/" + db + ".db/"))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String inFolder(String sql) {
    return sql.replace("'@'", "'@landing/" + db + "'");
  }
}
