package io.skep.copy.run;

import io.skep.copy.format.BulkInputStream;
import io.skep.copy.source.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The hash by which a load's history knows a file. It counts bytes for the progress too. */
public final class ContentHash extends BulkInputStream {
  private static final int BUFFER_BYTES = 64 << 10;

  private final SourceFile file;
  private final InputStream stored;
  private final Progress progress;
  private final MessageDigest digest;
  private long length;

  ContentHash(SourceFile file, Progress progress) {
    try {
      this.digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
    this.file = file;
    this.stored = file.content().newStream();
    this.progress = progress;
  }

  /** Reads the whole file. */
  public static String of(SourceFile file, Progress progress) throws IOException {
    try (ContentHash hash = new ContentHash(file, progress)) {
      return hash.finish();
    }
  }

  @Override
  public int read(byte[] buffer, int offset, int wanted) throws IOException {
    progress.check();
    int count = stored.read(buffer, offset, wanted);
    if (count > 0) {
      digest.update(buffer, offset, count);
      length += count;
      progress.bytes.add(count);
    }
    return count;
  }

  /** Reads what the reader left. */
  String finish() throws IOException {
    byte[] buffer = new byte[(int) Math.max(1, Math.min(BUFFER_BYTES, file.size() - length))];
    while (length <= file.size()) {
      if (read(buffer, 0, buffer.length) < 0) {
        break;
      }
    }
    if (length != file.size()) {
      throw new IOException("it changed while it was being read");
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  @Override
  public void close() throws IOException {
    stored.close();
  }
}
