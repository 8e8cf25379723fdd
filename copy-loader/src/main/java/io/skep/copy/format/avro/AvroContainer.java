package io.skep.copy.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.BadFileException;
import io.skep.core.memory.Reservation;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.io.function.IOLongSupplier;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An Avro file's header, and the frames around its blocks. Avro's own file reader allocates
 * whatever a frame declares, and takes a file that is cut short for a whole one.
 */
public final class AvroContainer {
  private static final int LARGEST_HEADER = 4 << 20;

  /** The text, its JSON tree and its schema. */
  private static final int HEAP_PER_HEADER_BYTE = 20;

  /** A block's start. Its size is in stored bytes. */
  public record Frame(long rows, long size) {}

  private final BinaryDecoder decoder;
  private final IOLongSupplier position;
  private final long length;
  private final Map<String, String> header = new HashMap<>();
  private final byte[] sync;

  /** Reads the header. The position is the stream's, in a file of this length. */
  public AvroContainer(InputStream stream, IOLongSupplier position, long length)
      throws IOException {
    this.decoder = DecoderFactory.get().directBinaryDecoder(stream, null);
    this.position = position;
    this.length = length;
    if (!Arrays.equals(bytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new BadFileException("it is not an Avro file");
    }
    for (long count = read(decoder::readMapStart); count > 0; count = read(decoder::mapNext)) {
      for (long i = 0; i < count; i++) {
        header.put(text(), text());
      }
    }
    this.sync = bytes(DataFileConstants.SYNC_SIZE);
  }

  /** Takes the names and defaults that writers get away with. */
  public static Schema parse(String schema) {
    try {
      return new Schema.Parser(NameValidator.NO_VALIDATION)
          .setValidateDefaults(false)
          .parse(schema);
    } catch (RuntimeException e) {
      throw new BadFileException("its schema cannot be parsed");
    }
  }

  public Map<String, String> header() {
    return header;
  }

  /** Null at the end. The caller reads or passes the block's bytes, and calls {@link #endBlock}. */
  public @Nullable Frame startBlock() throws IOException {
    if (position.getAsLong() >= length) {
      return null;
    }
    Frame frame = new Frame(read(decoder::readLong), read(decoder::readLong));
    if (frame.rows < 0 || frame.size < 0 || frame.size >= length - position.getAsLong()) {
      throw cutShort();
    }
    return frame;
  }

  public void endBlock() throws IOException {
    if (!Arrays.equals(bytes(sync.length), sync)) {
      throw damagedBlock();
    }
  }

  static BadFileException damagedBlock() {
    return new BadFileException("one of its blocks is damaged");
  }

  byte[] bytes(int count) throws IOException {
    byte[] bytes = new byte[count];
    return read(
        () -> {
          decoder.readFixed(bytes);
          return bytes;
        });
  }

  private String text() throws IOException {
    long size = read(decoder::readLong);
    if (size < 0 || size > LARGEST_HEADER - position.getAsLong()) {
      throw new BadFileException("its header is damaged, or larger than 4 MB");
    }
    Reservation.current().grow(HEAP_PER_HEADER_BYTE * size);
    return new String(bytes((int) size), UTF_8);
  }

  private <T> T read(IOSupplier<T> step) throws IOException {
    try {
      return step.get();
    } catch (EOFException e) {
      // Before the file's end, it is storage that has failed.
      if (position.getAsLong() < length) {
        throw e;
      }
      throw cutShort();
    } catch (InvalidNumberEncodingException
        | AvroRuntimeException
        | UnsupportedOperationException e) {
      throw new BadFileException("it is a corrupt Avro file");
    }
  }

  private static BadFileException cutShort() {
    return new BadFileException("it is not an Avro file, or its end is missing");
  }
}
