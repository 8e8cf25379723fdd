package io.skep.copy.remote;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.copy.batch.Note;
import io.skep.copy.batch.RowError;
import io.skep.copy.pipeline.Rejects;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.FileFormat;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** What passes between the server and a task, as JSON. Both run the same release. */
public final class Messages {
  /** What all tasks share. The settings hold credentials. */
  @SuppressWarnings("ArrayRecordComponent")
  record Job(
      WarehouseLogin login,
      String sourceUri,
      @Nullable String sourceUser,
      Map<String, String> sourceHadoop,
      List<String> statements,
      String table,
      byte[] constraints,
      String now,
      long keptBytes) {}

  /** Each run of a task writes into the directory at its run number. A dry run has none. */
  record Task(List<File> files, List<String> directories) {}

  record File(String name, long size, String stamp, FileFormat format, FilePart part) {
    static File of(SourceFile file) {
      return new File(file.name(), file.size(), file.stamp(), file.format(), file.part());
    }
  }

  /** Outcomes and faults refer to files by their index in the task. */
  record Report(
      List<Outcome> outcomes,
      List<JsonNode> dataFiles,
      List<Fault> errors,
      List<Note> notes,
      @Nullable Refusal refusal) {
    static Report refused(Refusal refusal, List<Fault> errors) {
      return new Report(List.of(), List.of(), errors, List.of(), refusal);
    }
  }

  record Outcome(
      @Nullable String hash,
      long loaded,
      long rejected,
      @Nullable RowError firstError,
      Rejects rejects) {}

  record Fault(int file, RowError error) {}

  /** A failure that running the task again would not cure. */
  public record Refusal(Failure failure, String message) {
    /** Rethrows a failure that another run might not meet. */
    public static Refusal of(MetastoreException e) {
      if (e.failure() == Failure.UNAVAILABLE) {
        throw e;
      }
      return new Refusal(e.failure(), e.getMessage());
    }
  }

  private Messages() {}

  public static List<JsonNode> toJson(List<DataFile> files, TableMetadata table) {
    return files.stream()
        .map(it -> ContentFileParser.toJson(it, table.spec()))
        .map(json -> JsonUtil.<JsonNode>parse(json, node -> node))
        .toList();
  }

  /** Refuses a file outside the task's directories, which would be deleted after the commit. */
  public static List<DataFile> dataFiles(
      List<JsonNode> json, TableMetadata table, List<String> directories) {
    List<DataFile> files =
        json.stream()
            .map(it -> (DataFile) ContentFileParser.fromJson(it, table.specsById()))
            .toList();
    for (DataFile file : files) {
      if (TaskDirectories.around(file.location()).noneMatch(directories::contains)) {
        throw new IllegalStateException(file.location() + " is not a file of this task");
      }
    }
    return files;
  }

  public static byte[] write(Record message) {
    try {
      return JsonUtil.mapper().writeValueAsBytes(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T extends Record> T read(byte[] message, Class<T> type) {
    try {
      return JsonUtil.mapper().readValue(message, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
