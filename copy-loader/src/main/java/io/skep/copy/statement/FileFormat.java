package io.skep.copy.statement;

import static io.skep.copy.statement.Option.EMPTY_AS_NULL;
import static io.skep.copy.statement.Option.ENCODING;
import static io.skep.copy.statement.Option.ESCAPE_CHAR;
import static io.skep.copy.statement.Option.EXTRACT_HEADER;
import static io.skep.copy.statement.Option.FIELD_DELIMITER;
import static io.skep.copy.statement.Option.NULL_IF;
import static io.skep.copy.statement.Option.QUOTE_CHAR;
import static io.skep.copy.statement.Option.RECORD_DELIMITER;
import static io.skep.copy.statement.Option.RECORD_PATH;
import static io.skep.copy.statement.Option.SHEET;
import static io.skep.copy.statement.Option.SKIP_FOOTER;
import static io.skep.copy.statement.Option.SKIP_LINES;
import static io.skep.copy.statement.Option.TRIM_SPACE;
import static io.skep.copy.statement.Option.WRITER_TIME_ZONE;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The formats that a load reads. A new one does not compile until it has been given a reader. */
@SuppressWarnings("ImmutableEnumChecker") // List.of and Set.of are immutable.
public enum FileFormat {
  CSV(
      "CSV",
      List.of("csv", "tsv"),
      Set.of(
          ENCODING,
          TRIM_SPACE,
          EMPTY_AS_NULL,
          NULL_IF,
          FIELD_DELIMITER,
          RECORD_DELIMITER,
          QUOTE_CHAR,
          ESCAPE_CHAR,
          EXTRACT_HEADER,
          SKIP_LINES,
          SKIP_FOOTER)),
  JSON(
      "JSON",
      List.of("json", "jsonl", "ndjson"),
      Set.of(ENCODING, TRIM_SPACE, EMPTY_AS_NULL, NULL_IF, RECORD_PATH)),
  PARQUET("Parquet", List.of("parquet"), Set.of(WRITER_TIME_ZONE)),
  AVRO("Avro", List.of("avro"), Set.of(WRITER_TIME_ZONE)),
  ORC("ORC", List.of("orc"), Set.of(WRITER_TIME_ZONE)),
  XLSX(
      "Excel",
      List.of("xlsx", "xlsm"),
      Set.of(TRIM_SPACE, EMPTY_AS_NULL, NULL_IF, EXTRACT_HEADER, SKIP_LINES, SKIP_FOOTER, SHEET));

  public final String title;
  public final List<String> extensions;
  private final Set<Option> options;

  FileFormat(String title, List<String> extensions, Set<Option> options) {
    this.title = title;
    this.extensions = extensions;
    this.options = options;
  }

  /** An option that no format names applies to all of them. */
  public boolean takes(Option option) {
    return options.contains(option)
        || Stream.of(values()).noneMatch(it -> it.options.contains(option));
  }

  /** Only a text file can grow by records, and be loaded in parts. */
  public boolean isText() {
    return takes(ENCODING);
  }

  /** Whether a file states its columns' types. */
  public boolean isTyped() {
    return !takes(NULL_IF);
  }

  /** Lists the spellings of all formats for a message, as "a, b or c". */
  public static String anyOf(Function<FileFormat, Stream<String>> spellings) {
    return OptionList.alternatives(Stream.of(values()).flatMap(spellings).toList());
  }
}
