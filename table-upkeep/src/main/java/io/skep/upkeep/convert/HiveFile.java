package io.skep.upkeep.convert;

import io.skep.core.storage.StreamedFiles;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** One version of a data file, as a listing shows it. */
record HiveFile(HiveDirectory directory, String location, long length, long modified) {
  /** Opens it as data, whatever its name ends in, and with no further request for its length. */
  InputFile in(StreamedFiles files) {
    return new InputFile() {
      @Override
      public long getLength() {
        return length;
      }

      @Override
      public SeekableInputStream newStream() {
        return files.open(location);
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public boolean exists() {
        return true;
      }
    };
  }
}
