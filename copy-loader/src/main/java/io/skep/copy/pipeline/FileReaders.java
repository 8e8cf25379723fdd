package io.skep.copy.pipeline;

import io.skep.copy.format.FormatReader;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.TextInput;
import io.skep.copy.format.avro.AvroReader;
import io.skep.copy.format.csv.CsvReader;
import io.skep.copy.format.json.JsonReader;
import io.skep.copy.format.orc.OrcReader;
import io.skep.copy.format.parquet.ParquetReader;
import io.skep.copy.format.xlsx.XlsxReader;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.input.CircularInputStream;

/** Opens a file with the reader of its format. */
final class FileReaders {
  private static final Pattern TAB_SEPARATED = Pattern.compile("(?i)\\.(tsv|tab)(\\.\\w+)?\\z");

  private final SourceFile file;
  private final Supplier<InputStream> stored;

  private FileReaders(SourceFile file, Supplier<InputStream> stored) {
    this.file = file;
    this.stored = stored;
  }

  /** The stream is the file's bytes, for a reader that takes them from first to last. */
  static FormatReader open(SourceFile file, ReadRequest request, Supplier<InputStream> stored)
      throws IOException {
    return new FileReaders(file, stored).open(request);
  }

  private FormatReader open(ReadRequest request) throws IOException {
    return switch (file.format()) {
      case CSV -> openText(request, text -> openCsv(text, request));
      case JSON -> openText(request, text -> openJson(text, request));
      case PARQUET -> new ParquetReader(file.content(), request);
      case AVRO -> openAvro(request);
      case ORC -> OrcReader.open(file.content(), request);
      case XLSX -> XlsxReader.open(file.content(), request);
    };
  }

  private FormatReader openAvro(ReadRequest request) throws IOException {
    InputStream bytes = stored.get();
    try {
      return new AvroReader(bytes, file.size(), request);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(bytes);
      throw e;
    }
  }

  private FormatReader openText(ReadRequest request, IOFunction<InputStream, FormatReader> format)
      throws IOException {
    InputStream text =
        TextInput.open(stored.get(), file.name(), request.options(), request.notes());
    try {
      return format.apply(text);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(text);
      throw e;
    }
  }

  /** A later part takes its header and its dialect from the start of the file. */
  private CsvReader openCsv(InputStream text, ReadRequest request) throws IOException {
    boolean tabs = TAB_SEPARATED.matcher(file.name()).find();
    if (file.part().start() == 0) {
      return new CsvReader(text, request, tabs);
    }
    try (InputStream head = TextParts.open(file, file.part().end(), request.options())) {
      FilePart part = file.part();
      return new CsvReader(head, request, tabs)
          .resume(text, part.textStart(), part.line(), part.footerBefore());
    }
  }

  private JsonReader openJson(InputStream text, ReadRequest request) throws IOException {
    if (file.part().start() == 0) {
      return new JsonReader(text, request);
    }
    text.skipNBytes(file.part().textStart());
    // Empty lines in place of the earlier records keep the line numbers true.
    InputStream blank = new CircularInputStream(new byte[] {'\n'}, file.part().line() - 1);
    return new JsonReader(new SequenceInputStream(blank, text), request.forLaterRecords());
  }
}
