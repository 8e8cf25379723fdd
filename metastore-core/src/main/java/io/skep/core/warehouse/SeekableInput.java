package io.skep.core.warehouse;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** An open file that can be read from any position. */
public final class SeekableInput extends FilterInputStream {
  interface Position {
    long get() throws IOException;
  }

  interface Seek {
    void to(long position) throws IOException;
  }

  private final Position position;
  private final Seek seek;
  private Runnable afterClose = () -> {};

  SeekableInput(InputStream content, Position position, Seek seek) {
    super(content);
    this.position = position;
    this.seek = seek;
  }

  public long position() throws IOException {
    return position.get();
  }

  public void seek(long to) throws IOException {
    seek.to(to);
  }

  void afterClose(Runnable action) {
    afterClose = action;
  }

  @Override
  public void close() throws IOException {
    Runnable once = afterClose;
    afterClose = () -> {};
    try {
      super.close();
    } finally {
      once.run();
    }
  }
}
