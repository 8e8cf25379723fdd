package io.skep.copy.format.parquet;

import io.skep.copy.batch.BadFileException;

/** The reasons for which a whole file is refused. */
final class Faults {
  private Faults() {}

  static BadFileException corrupt(String detail) {
    return new BadFileException("it is a corrupt Parquet file: " + detail);
  }

  static BadFileException cutShort() {
    return corrupt("a page holds fewer values than it declares");
  }

  static BadFileException unsupported(String feature) {
    return new BadFileException("it uses " + feature + ", which is not supported");
  }
}
