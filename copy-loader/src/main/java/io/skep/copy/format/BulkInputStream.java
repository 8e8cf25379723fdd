package io.skep.copy.format;

import java.io.IOException;
import java.io.InputStream;

/** A stream that only has to say how to read many bytes. */
public abstract class BulkInputStream extends InputStream {
  @Override
  public abstract int read(byte[] buffer, int offset, int length) throws IOException;

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }
}
