package io.skep.copy.reject;

import static java.util.Objects.requireNonNull;

import io.skep.copy.pipeline.FileOutcome;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.RecordSet;
import io.skep.copy.source.RetriedRecords;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.FileFormat;
import java.util.UUID;
import org.apache.iceberg.io.InputFile;

/**
 * A file in which a load rejected something, as it was then.
 *
 * @param part has the rejected records as its only ones, unless no load took any of the others
 * @param copied whether the load kept all its bytes
 */
public record RejectedFile(
    int position,
    String name,
    String uri,
    long size,
    String stamp,
    FileFormat format,
    FilePart part,
    boolean copied) {
  /** Its part, with what the load leaves for a retry. */
  static FilePart leftBy(UUID load, FileOutcome outcome) {
    FilePart part = outcome.file().part();
    RetriedRecords asked = part.only();
    RecordSet numbers = outcome.rejects().numbers();
    if (numbers == null || (asked == null && !outcome.countsAsLoaded())) {
      return part;
    }
    return part.withOnly(
        new RetriedRecords(
            asked == null ? load : asked.origin(), requireNonNull(outcome.hash()), numbers));
  }

  /** The file under its old name, with bytes from anywhere. */
  public SourceFile withContent(InputFile content, String contentStamp) {
    return new SourceFile(name, uri, content.getLength(), contentStamp, format, content, part);
  }
}
