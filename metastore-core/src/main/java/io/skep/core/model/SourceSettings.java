package io.skep.core.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A place that COPY INTO may read.
 *
 * @param uri {@code file:}, {@code hdfs:} or {@code s3a:}, with an absolute path that is not
 *     escaped
 * @param user whom HDFS is read as; null for the server's own user
 * @param hadoop keys for this source alone, its credentials among them
 */
public record SourceSettings(String uri, @Nullable String user, Map<String, String> hadoop) {
  public SourceSettings {
    hadoop = Map.copyOf(hadoop);
  }

  public SourceSettings(String uri) {
    this(uri, null, Map.of());
  }

  public boolean isLocal() {
    return uri.startsWith("file:");
  }

  public boolean isS3() {
    return uri.startsWith("s3a:");
  }

  /** Leaves the keys out, since some are passwords. */
  @Override
  public String toString() {
    return uri;
  }
}
