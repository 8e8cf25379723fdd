package io.skep.copy.queue;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.skep.common.Json;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a long statement, such as OPTIMIZE, returns.
 *
 * @param summary one sentence, for {@code information_schema.table_jobs}
 * @param rows of numbers, booleans, strings and nulls
 * @param problem set if the statement ran, but found what should stop a script
 */
public record JobReport(
    String summary,
    List<String> columns,
    List<List<@Nullable Object>> rows,
    @Nullable String problem) {
  /** A report of one row, whose last column is the summary. */
  public static JobReport ofRow(String summary, List<String> columns, @Nullable Object... values) {
    List<@Nullable Object> row = new ArrayList<>(Arrays.asList(values));
    row.add(summary);
    return new JobReport(
        summary, Stream.concat(columns.stream(), Stream.of("notes")).toList(), List.of(row), null);
  }

  String toJson() {
    return Json.MAPPER.valueToTree(this).toString();
  }

  static JobReport fromJson(String json) {
    try {
      return Json.MAPPER.readValue(json, JobReport.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
