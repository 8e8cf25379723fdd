package io.skep.copy.format.parquet;

import io.skep.copy.batch.Vector;
import io.skep.copy.format.typed.PieceMemory;
import java.io.IOException;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Finds the decoder for each page of a column, and keeps the column's dictionary. */
final class Encodings {
  private static final int STEP = 512;

  private final Physical physical;
  private final PieceMemory memory;
  private final int[] indexes = new int[STEP];
  private byte[] scratch = new byte[0];
  private @Nullable Vector dictionary;
  private int widestEntry;

  Encodings(Physical physical, PieceMemory memory) {
    this.physical = physical;
    this.memory = memory;
  }

  void readDictionary(DictionaryPageHeader header, Slice input) throws IOException {
    int count = header.getNum_values();
    Encoding encoding = header.getEncoding();
    if (dictionary != null
        || count < 0
        || count > input.remaining() * (physical.type() == Type.BOOLEAN ? 8L : 1L)
        || (encoding != Encoding.PLAIN && encoding != Encoding.PLAIN_DICTIONARY)) {
      throw Faults.corrupt("a dictionary's header is wrong");
    }
    // A vector may be twice as large as its values.
    memory.reserve(2 * (count * (Long.BYTES + 1L) + (physical.number() ? 0 : input.remaining())));
    ValueDecoder entries = PlainDecoders.of(physical, input, count);
    dictionary = physical.newVector();
    entries.read(dictionary, count);
    widestEntry = entries.widest();
  }

  ValueDecoder decoder(Encoding encoding, Slice input, int maxCount) throws IOException {
    if (!suits(encoding)) {
      throw Faults.unsupported("the encoding " + encoding + " for " + physical.type());
    }
    if (input.remaining() == 0) {
      // Writers may store nothing at all for a page of nulls.
      return PlainDecoders.of(physical, input, 0);
    }
    return switch (encoding) {
      case PLAIN_DICTIONARY, RLE_DICTIONARY -> {
        if (dictionary == null) {
          throw Faults.corrupt("a page refers to a dictionary that is missing");
        }
        int width = input.readByte();
        yield new Lookup(dictionary, new RunDecoder(input, width), widestEntry, indexes);
      }
      case RLE -> {
        Vector booleans = physical.newVector();
        booleans.addLong(0);
        booleans.addLong(1);
        yield new Lookup(booleans, new RunDecoder(input.takePrefixed(), 1), 1, indexes);
      }
      case DELTA_BINARY_PACKED -> deltas(new DeltaDecoder(input, maxCount));
      case DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY -> {
        DeltaBytesDecoder decoder =
            new DeltaBytesDecoder(physical, input, maxCount, encoding == Encoding.DELTA_BYTE_ARRAY);
        scratch = Slice.ensure(scratch, decoder.widest(), memory);
        decoder.useScratch(scratch);
        yield decoder;
      }
      case BYTE_STREAM_SPLIT -> {
        scratch = Slice.ensure(scratch, input.remaining(), memory);
        yield PlainDecoders.ofSplit(physical, input, scratch);
      }
      default -> PlainDecoders.of(physical, input, maxCount);
    };
  }

  private boolean suits(Encoding encoding) {
    Type type = physical.type();
    return switch (encoding) {
      case PLAIN, PLAIN_DICTIONARY, RLE_DICTIONARY -> true;
      case RLE -> type == Type.BOOLEAN;
      case DELTA_BINARY_PACKED -> type == Type.INT32 || type == Type.INT64;
      case DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY ->
          type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY;
      case BYTE_STREAM_SPLIT -> physical.width() > 0;
      default -> false;
    };
  }

  private ValueDecoder deltas(DeltaDecoder deltas) {
    int unusedBits = Long.SIZE - physical.width() * Byte.SIZE;
    return (out, count) -> {
      int first = out.addLongs(count);
      long[] longs = out.longs();
      for (int i = 0; i < count; i++) {
        longs[first + i] = (deltas.next() << unusedBits) >> unusedBits;
      }
    };
  }

  @SuppressWarnings("ArrayRecordComponent") // The indexes are a scratch buffer.
  private record Lookup(Vector entries, RunDecoder runs, int widest, int[] indexes)
      implements ValueDecoder {
    @Override
    public void read(Vector out, int count) {
      for (int done = 0; done < count; done += STEP) {
        int step = Math.min(STEP, count - done);
        runs.read(indexes, step);
        checkIndexes(step);
        if (entries.layout() == Vector.Layout.LONG) {
          copyLongs(out, step);
        } else {
          out.addBytes(entries, indexes, step);
        }
      }
    }

    private void checkIndexes(int count) {
      int last = entries.size() - 1;
      int signs = 0;
      for (int i = 0; i < count; i++) {
        signs |= indexes[i] | (last - indexes[i]);
      }
      if (signs < 0) {
        throw Faults.corrupt("a page refers to a value that its dictionary lacks");
      }
    }

    private void copyLongs(Vector out, int count) {
      int first = out.addLongs(count);
      long[] longs = out.longs();
      long[] values = entries.longs();
      for (int i = 0; i < count; i++) {
        longs[first + i] = values[indexes[i]];
      }
    }
  }
}
