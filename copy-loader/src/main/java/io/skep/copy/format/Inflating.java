package io.skep.copy.format;

import io.skep.copy.batch.BadFileException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/** Decompresses within a size limit, and tells a damaged archive from failing storage. */
public final class Inflating extends BulkInputStream {
  private static final long FREE_BYTES = 64L << 20;
  private static final int MAX_RATIO = 300;

  private final InputStream stored;
  private final String name;
  private final IOFunction<InputStream, InputStream> codec;
  private @Nullable InputStream inflated;
  private @Nullable IOException storageFailure;
  private long packedBytes;
  private long plainBytes;

  public Inflating(InputStream stored, String name, IOFunction<InputStream, InputStream> codec) {
    this.stored = stored;
    this.name = name;
    this.codec = codec;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int count;
    try {
      if (inflated == null) {
        inflated = codec.apply(new Packed());
      }
      count = inflated.read(buffer, offset, length);
    } catch (IOException e) {
      if (storageFailure != null) {
        throw storageFailure;
      }
      throw new BadFileException("its " + name + " data is damaged or cut short");
    }
    plainBytes += Math.max(count, 0);
    if (plainBytes > FREE_BYTES + packedBytes * MAX_RATIO) {
      throw new BadFileException(
          "it inflates to more than the limit of " + MAX_RATIO + " times its size");
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    try (stored) {
      if (inflated != null) {
        inflated.close();
      }
    }
  }

  private final class Packed extends BulkInputStream {
    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      try {
        int count = stored.read(buffer, offset, length);
        packedBytes += Math.max(count, 0);
        return count;
      } catch (IOException e) {
        storageFailure = e;
        throw e;
      }
    }
  }
}
