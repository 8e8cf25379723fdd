package io.skep.copy.source;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Some records of a {@link FilePart}, by their numbers from 0. The numbers hold only while the part
 * is cut into the same records, so the set has a fingerprint of the lines on which they all start.
 */
public final class RecordSet {
  private final Roaring64NavigableMap numbers;
  private final long fingerprint;

  /** The numbers must not change afterwards. */
  public RecordSet(Roaring64NavigableMap numbers, long fingerprint) {
    this.numbers = numbers;
    this.fingerprint = fingerprint;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static RecordSet fromBytes(byte[] bytes) {
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      long fingerprint = in.readLong();
      Roaring64NavigableMap numbers = new Roaring64NavigableMap();
      numbers.deserializePortable(in);
      return new RecordSet(numbers, fingerprint);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The fingerprint, and then the numbers in Roaring's portable format. Both are stored. */
  @JsonValue
  public byte[] toBytes() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeLong(fingerprint);
      numbers.serializePortable(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public long fingerprint() {
    return fingerprint;
  }

  public boolean contains(long number) {
    return numbers.contains(number);
  }

  public boolean isEmpty() {
    return numbers.isEmpty();
  }

  public RecordSet without(RecordSet others) {
    Roaring64NavigableMap rest = new Roaring64NavigableMap();
    rest.or(numbers);
    rest.andNot(others.numbers);
    return new RecordSet(rest, fingerprint);
  }
}
