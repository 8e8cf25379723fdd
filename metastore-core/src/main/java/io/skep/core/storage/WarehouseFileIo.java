package io.skep.core.storage;

import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's FileIO on the warehouse's storage. It never replaces a file, since Iceberg gives each a
 * new name. A file that cannot be opened fails with a MetastoreException, as does a manifest or a
 * manifest list that is damaged or too large for the memory that is left.
 *
 * @param beforeCreate is told of each file before it exists, and may refuse it by throwing
 */
public record WarehouseFileIo(StreamedFiles files, Consumer<String> beforeCreate)
    implements FileIO {
  private static final long UNKNOWN_LENGTH = -1;

  @Override
  public InputFile newInputFile(String location) {
    return new Input(location, UNKNOWN_LENGTH, isParquet(location));
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return new Input(location, length, isParquet(location));
  }

  @Override
  public InputFile newInputFile(DataFile file) {
    return new Input(file.location(), file.fileSizeInBytes(), true);
  }

  @Override
  public InputFile newInputFile(DeleteFile file) {
    return new Input(file.location(), file.fileSizeInBytes(), true);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new Output(this, location);
  }

  @Override
  public void deleteFile(String location) {
    files.delete(List.of(location));
  }

  /** Says no more, since the caller may have no right to read the file. */
  static MetastoreException damaged(@Nullable String file) {
    return Failure.REFUSED.because("%s is damaged", file);
  }

  private static boolean isParquet(String location) {
    return FileFormat.fromFileName(location) == FileFormat.PARQUET;
  }

  private final class Input implements InputFile {
    private final String location;
    private final boolean holdsRows;
    private long length;

    Input(String location, long length, boolean holdsRows) {
      this.location = location;
      this.holdsRows = holdsRows;
      this.length = length;
    }

    @Override
    public long getLength() {
      if (length == UNKNOWN_LENGTH) {
        length =
            files
                .length(location)
                .orElseThrow(() -> new NotFoundException("%s does not exist", location));
      }
      return length;
    }

    @Override
    public SeekableInputStream newStream() {
      if (holdsRows) {
        return files.open(location);
      }
      UntrustedFile file = new UntrustedFile(files, location, fault -> damaged(location));
      ManifestSurvey.Weight weight = file.read(UntrustedFile.SMALL, ManifestSurvey::of);
      Reservation.charge(weight.afterwards());
      Runnable giveBack = Reservation.borrow(weight.whileOpen());
      SeekableInputStream input = open(file.content());
      SeekableInput counted =
          new SeekableInput(reportingOutages(input), input::getPos, input::seek);
      counted.afterClose(giveBack);
      return counted;
    }

    /** Avro would report a failure of the storage as it does damage, or as the file's end. */
    private InputStream reportingOutages(InputStream input) {
      return new ProxyInputStream(input) {
        @Override
        protected void handleIOException(IOException e) {
          throw new MetastoreException(
              Failure.UNAVAILABLE, "Cannot read " + location + ": " + e.getMessage(), e);
        }
      };
    }

    private SeekableInputStream open(byte @Nullable [] content) {
      if (content == null) {
        return files.open(location);
      }
      length = content.length;
      return new InMemoryInputFile(location, content).newStream();
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public boolean exists() {
      return files.length(location).isPresent();
    }
  }

  private record Output(WarehouseFileIo io, String location) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      io.beforeCreate.accept(location);
      return new Writing(io.files.create(location));
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return create();
    }

    @Override
    public InputFile toInputFile() {
      return io.newInputFile(location);
    }
  }

  private static final class Writing extends PositionOutputStream {
    private final OutputStream file;
    private long position;

    Writing(OutputStream file) {
      this.file = file;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int oneByte) throws IOException {
      file.write(oneByte);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      file.write(bytes, offset, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
