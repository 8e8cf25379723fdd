package io.skep.copy.source;

import io.skep.copy.statement.FileFormat;
import org.apache.iceberg.io.InputFile;

/**
 * A file to load.
 *
 * @param name as users see it: {@code @source/path}
 * @param uri the same however the file was named, and free of credentials
 * @param stamp changes whenever the content may have: from times and the inode, or an ETag
 * @param content fails with an IOException, or an unchecked form of one
 * @param part what is to be read of it
 */
public record SourceFile(
    String name,
    String uri,
    long size,
    String stamp,
    FileFormat format,
    InputFile content,
    FilePart part) {

  public SourceFile withPart(FilePart other) {
    return new SourceFile(name, uri, size, stamp, format, content, other);
  }

  /** Whether its part goes on to its end, so that the part's hash is the file's. */
  public boolean isReadToEnd() {
    return part.end() == size;
  }

  /** False if a retry reads it from a new place or from a copy, where Spark would not find it. */
  public boolean isAtItsName() {
    return content.location().equals(uri);
  }

  public FileIdentity identity() {
    return FileIdentity.of(stamp);
  }
}
