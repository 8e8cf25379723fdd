package io.skep.copy.reject;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.skep.copy.pipeline.Folders;
import io.skep.copy.statement.FileFormat;
import io.skep.core.model.Failure;
import io.skep.core.postgres.Transaction;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes a load's kept records as files that can be mended and loaded: one file if they all can
 * share it, and otherwise a ZIP archive with one for each source file.
 */
public final class Download {
  /** What was written. */
  public record Summary(String fileName, String contentType, long records) {}

  private final Map<Integer, RejectStore.KeptFile> files;
  private final OutputStream out;
  private final Set<String> entries = new HashSet<>();
  private RejectStore.@Nullable KeptFile current;
  private long records;

  private Download(List<RejectStore.KeptFile> files, OutputStream out) {
    this.files = files.stream().collect(toMap(RejectStore.KeptFile::position, Function.identity()));
    this.out = out;
  }

  /** The transaction is a snapshot. The stream stays open. */
  public static Summary write(Transaction transaction, UUID load, OutputStream out) {
    RejectStore store = new RejectStore(load);
    List<RejectStore.KeptFile> files = store.keptFiles(transaction);
    if (files.isEmpty()) {
      throw Failure.NOT_FOUND.because("Load %s has kept no rejected records", load);
    }
    RejectStore.KeptFile first = files.get(0);
    boolean one = files.stream().allMatch(it -> mayShare(first, it));
    try (OutputStream shielded = CloseShieldOutputStream.wrap(out);
        OutputStream target = one ? shielded : new ZipOutputStream(shielded)) {
      Download download = new Download(files, target);
      store.forEachRecord(transaction, (text, file) -> Uncheck.run(() -> download.add(text, file)));
      String type = isCsv(first) ? "text/csv; charset=utf-8" : "application/jsonl; charset=utf-8";
      return new Summary(
          "rejected-" + load + (one ? extension(first) : ".zip"),
          one ? type : "application/zip",
          download.records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void add(byte[] text, int position) throws IOException {
    RejectStore.KeptFile file = requireNonNull(files.get(position));
    if (current == null
        || (out instanceof ZipOutputStream && !current.name().equals(file.name()))) {
      begin(file);
    }
    writeLine(text);
    records++;
  }

  private void begin(RejectStore.KeptFile file) throws IOException {
    current = file;
    if (out instanceof ZipOutputStream zip) {
      // The path keeps the folders that give columns. Windows would read a backslash as a slash.
      String path = StringUtils.substringAfter(file.name(), '/').replace('\\', '_');
      path += path.endsWith(extension(file)) ? "" : extension(file);
      while (!entries.add(path)) {
        path += extension(file);
      }
      zip.putNextEntry(new ZipEntry(path));
    }
    byte[] header = file.header();
    if (header != null) {
      writeLine(header);
    }
  }

  private void writeLine(byte[] text) throws IOException {
    out.write(text);
    out.write('\n');
  }

  /** Only a header shows that two CSV files have the same columns. */
  private static boolean mayShare(RejectStore.KeptFile one, RejectStore.KeptFile other) {
    return one.name().equals(other.name())
        || (isCsv(one) == isCsv(other)
            && (!isCsv(one)
                || (one.header() != null && Arrays.equals(one.header(), other.header())))
            && Folders.areAlike(one.name(), other.name()));
  }

  private static boolean isCsv(RejectStore.KeptFile file) {
    return file.format() == FileFormat.CSV;
  }

  private static String extension(RejectStore.KeptFile file) {
    return isCsv(file) ? ".csv" : ".jsonl";
  }
}
