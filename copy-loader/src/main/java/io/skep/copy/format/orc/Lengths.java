package io.skep.copy.format.orc;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Vector;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.typed.Inflation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.IntegerReader;
import org.apache.orc.impl.RunLengthIntegerReader;
import org.apache.orc.impl.RunLengthIntegerReaderV2;
import org.apache.orc.impl.StreamName;

/**
 * The lengths of one column's strings, lists or maps in a stripe. ORC's readers allocate whatever
 * those add up to, so they are surveyed first.
 */
final class Lengths {
  private static final int LENGTHS_BETWEEN_CHECKS = 1 << 20;

  /** For a value in ORC's vector, and in the loader's. */
  private static final int CELL_BYTES = 16;

  private static final int WIDE_DECIMAL_BYTES = 128;

  /** By the number of bits that a length has. */
  private final long[] counts = new long[Integer.SIZE];

  private final long[] sums = new long[Integer.SIZE];
  private final TypeDescription type;
  private final List<Lengths> children = new ArrayList<>();
  private final boolean dictionary;
  private long count;
  private long longest;

  Lengths(TypeDescription type, Stripe stripe, Inflation inflation) throws IOException {
    this.type = type;
    OrcProto.ColumnEncoding encoding = stripe.getEncoding(type.getId());
    this.dictionary = encoding.getKind().name().startsWith("DICTIONARY");
    InStream stream = stripe.getStream(new StreamName(type.getId(), OrcProto.Stream.Kind.LENGTH));
    if (stream != null) {
      survey(
          encoding.getKind().name().endsWith("V2")
              ? new RunLengthIntegerReaderV2(stream, false, false)
              : new RunLengthIntegerReader(stream, false),
          inflation);
      if (dictionary && Integer.toUnsignedLong(encoding.getDictionarySize()) > count) {
        throw OrcStreams.corrupt("a dictionary has fewer entries than it declares");
      }
      // ORC's reader would give empty strings.
      if (dictionary
          && longest > 0
          && !stripe.has(new StreamName(type.getId(), OrcProto.Stream.Kind.DICTIONARY_DATA))) {
        throw OrcStreams.corrupt("a dictionary is missing");
      }
    }
    for (TypeDescription child :
        requireNonNullElse(type.getChildren(), List.<TypeDescription>of())) {
      children.add(new Lengths(child, stripe, inflation));
    }
  }

  /** The bytes that the dictionaries of the column and of its parts take. */
  long dictionaries() {
    long own = dictionary ? LongStream.of(sums).sum() + Integer.BYTES * count : 0;
    return own + children.stream().mapToLong(Lengths::dictionaries).sum();
  }

  /** The most bytes that so many of the column's values can take. A double cannot overflow. */
  double weight(long values) {
    double own =
        (double) values
            * (type.getCategory() == TypeDescription.Category.DECIMAL
                    && type.getPrecision() > Vector.MAX_LONG_DIGITS
                ? WIDE_DECIMAL_BYTES
                : CELL_BYTES);
    long parts =
        switch (type.getCategory()) {
          case STRUCT, UNION -> values;
          default -> sumOfLongest(values);
        };
    if (children.isEmpty()) {
      return own + (dictionary ? (double) values * longest : parts);
    }
    return own + children.stream().mapToDouble(child -> child.weight(parts)).sum();
  }

  private void survey(IntegerReader lengths, Inflation inflation) throws IOException {
    while (lengths.hasNext()) {
      long length = lengths.next();
      if (length < 0 || length > FormatReader.MAX_RECORD_BYTES) {
        throw BadFileException.tooLarge("it has a value", FormatReader.MAX_RECORD_BYTES);
      }
      int bits = Long.SIZE - Long.numberOfLeadingZeros(length);
      counts[bits]++;
      sums[bits] += length;
      longest = Math.max(longest, length);
      if (++count % LENGTHS_BETWEEN_CHECKS == 0) {
        inflation.add(LENGTHS_BETWEEN_CHECKS);
      }
    }
  }

  /** At most twice too much. */
  private long sumOfLongest(long values) {
    long sum = 0;
    long left = values;
    for (int bits = counts.length - 1; bits > 0 && left > 0; bits--) {
      long taken = Math.min(left, counts[bits]);
      sum += Math.min(sums[bits], taken * Math.min(longest, 1L << bits));
      left -= taken;
    }
    return sum;
  }
}
