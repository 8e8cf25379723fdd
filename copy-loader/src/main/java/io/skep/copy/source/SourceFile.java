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
 */
public record SourceFile(
    String name, String uri, long size, String stamp, FileFormat format, InputFile content) {}
