package io.skep.copy.format.orc;

import io.skep.copy.format.typed.WriterConventions;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.TimeZone;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.StreamName;
import org.apache.orc.impl.reader.ReaderEncryption;
import org.apache.orc.impl.reader.StripePlanner;
import org.jspecify.annotations.Nullable;

/**
 * Gives ORC's column readers the streams of one stripe. ORC's own planner would first read them all
 * into memory, and a stripe is often 256 MB.
 */
final class Stripe extends StripePlanner {
  /** Shared among the streams, so that an object store gets few requests. */
  private static final int READ_AHEAD_BYTES = 16 << 20;

  private static final int SMALLEST_WINDOW = 32 << 10;
  private static final int LARGEST_WINDOW = 1 << 20;

  /** ORC counts seconds from this time in the writer's zone. */
  private static final LocalDateTime FIRST_SECOND = LocalDateTime.of(2015, 1, 1, 0, 0);

  private record Range(long offset, long length) {}

  private final OrcStreams file;
  private final OrcProto.StripeFooter footer;
  private final Map<StreamName, Range> ranges = new HashMap<>();
  private final int window;
  private final @Nullable ZoneId zone;

  /** The given zone counts only if the stripe names none. */
  Stripe(
      OrcStreams file,
      OrcProto.StripeInformation place,
      TypeDescription schema,
      BitSet needed,
      @Nullable ZoneId given)
      throws IOException {
    super(schema, new ReaderEncryption(), null, null, false, 0);
    this.file = file;
    long end = place.getOffset() + place.getIndexLength() + place.getDataLength();
    this.footer = OrcProto.StripeFooter.parseFrom(file.footer(end, place.getFooterLength()));
    long offset = place.getOffset();
    for (OrcProto.Stream stream : footer.getStreamsList()) {
      if (stream.getLength() < 0 || stream.getLength() > end - offset) {
        throw OrcStreams.corrupt("a stream lies outside its stripe");
      }
      if (stream.hasKind()
          && needed.get(stream.getColumn())
          && StreamName.getArea(stream.getKind()) == StreamName.Area.DATA) {
        ranges.put(
            new StreamName(stream.getColumn(), stream.getKind()),
            new Range(offset, stream.getLength()));
      }
      offset += stream.getLength();
    }
    this.window =
        Math.max(SMALLEST_WINDOW, Math.min(LARGEST_WINDOW, READ_AHEAD_BYTES / (ranges.size() + 1)));
    this.zone = WriterConventions.zone(footer.getWriterTimezone(), given);
  }

  /** The writer's, if it is known. */
  @Nullable ZoneId zone() {
    return zone;
  }

  /** By which the timestamps that ORC's reader gives are ahead of their instants. */
  ZoneOffset offset() {
    return zone == null ? ZoneOffset.UTC : zone.getRules().getOffset(FIRST_SECOND);
  }

  boolean has(StreamName name) {
    Range range = ranges.get(name);
    return range != null && range.length > 0;
  }

  /** What all its streams take while they are open. */
  long memory() {
    return ranges.values().stream().mapToLong(range -> file.memoryOf(range.length, window)).sum();
  }

  /** With the real zone, ORC would give a wall clock, which in autumn stands for two instants. */
  @Override
  public String getWriterTimezone() {
    return TimeZone.getTimeZone(offset()).getID();
  }

  @Override
  public OrcProto.ColumnEncoding getEncoding(int column) {
    return footer.getColumns(column);
  }

  @Override
  public @Nullable InStream getStream(StreamName name) {
    Range range = ranges.get(name);
    return range == null ? null : file.open(range.offset, range.length, window);
  }
}
