package io.skep.copy.format.orc;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.typed.ColumnAdapter;
import io.skep.copy.format.typed.FileColumn;
import io.skep.copy.format.typed.Inflation;
import io.skep.copy.format.typed.PieceMemory;
import io.skep.copy.format.typed.StoredBytes;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.iceberg.io.InputFile;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.SchemaEvolution;
import org.apache.orc.impl.TreeReaderFactory;
import org.jspecify.annotations.Nullable;

/** Reads an ORC file, whose stripes are the pieces. Only the needed columns are fetched. */
public final class OrcReader implements FormatReader {
  private static final int SMALL_STRIPE_BYTES = 1 << 20;
  private static final Pattern NAMELESS = Pattern.compile("_col\\d+");

  private final OrcTail tail;
  private final ReadRequest request;
  private final StoredBytes file;
  private final Inflation inflation;
  private final int[] matches;
  private final Map<Integer, TypeDescription> neededTypes = new TreeMap<>();
  private final BitSet neededIds = new BitSet();
  private final TreeReaderFactory.ReaderContext context;
  private final Iterator<OrcProto.StripeInformation> stripes;

  /** Each stripe names the zone of its writer, and a file may be merged from several. */
  private final Map<Optional<ZoneId>, ColumnAdapter> adapters = new ConcurrentHashMap<>();

  private long rowsTaken;

  private OrcReader(
      OrcTail tail, StoredBytes file, long length, List<FileColumn> columns, ReadRequest request)
      throws IOException {
    this.tail = tail;
    this.file = file;
    this.request = request;
    this.inflation = new Inflation(length);
    this.stripes = tail.stripes().iterator();
    inflation.expectRows(
        tail.stripes().stream().mapToLong(OrcProto.StripeInformation::getNumberOfRows).sum());
    this.matches = match(columns.stream().map(FileColumn::name).toList(), request);
    for (int column : matches) {
      if (column >= 0) {
        TypeDescription type = OrcTypes.ofColumns(tail.schema()).get(column);
        neededTypes.put(column, type);
        neededIds.set(type.getId(), type.getMaximumId() + 1);
      }
    }
    // An expression must know its columns' types before any stripe is read.
    adapters.put(Optional.of(ZoneOffset.UTC), new ColumnAdapter(request, columns, matches));
    // By position, since a struct's fields may have the same name.
    Reader.Options options =
        new Reader.Options().forcePositionalEvolution(true).positionalEvolutionLevel(MAX_DEPTH + 1);
    this.context =
        new TreeReaderFactory.ReaderContext()
            .setSchemaEvolution(
                file.parse(
                    () -> new SchemaEvolution(tail.schema(), null, options),
                    () -> OrcStreams.corrupt("its schema cannot be decoded")))
            .fileFormat(tail.version())
            .useUTCTimestamp(true)
            .writerTimeZone("UTC");
  }

  /** Reads the file's tail. Pieces open the file for themselves, so they may outlive the reader. */
  public static FormatReader open(InputFile input, ReadRequest request) throws IOException {
    try (StoredBytes bytes = new StoredBytes(input)) {
      OrcTail tail = OrcTail.read(bytes, input.getLength());
      if (tail == null) {
        return FormatReader.of(List.of());
      }
      List<FileColumn> columns =
          new OrcTypes(tail.hybrid(), ZoneOffset.UTC, request.notes()).columns(tail.schema());
      // Writers give a file without rows a schema without columns.
      if (ColumnAdapter.declare(request, columns)
          || (columns.isEmpty() && tail.stripes().isEmpty())) {
        return FormatReader.of(List.of());
      }
      return new OrcReader(tail, bytes.fork(), input.getLength(), columns, request);
    }
  }

  @Override
  public @Nullable Piece next() {
    if (!stripes.hasNext()) {
      return null;
    }
    OrcProto.StripeInformation stripe = stripes.next();
    long rowsBefore = rowsTaken;
    rowsTaken += stripe.getNumberOfRows();
    Piece piece = (batch, flush) -> read(stripe, rowsBefore, batch, flush);
    return piece.counted(stripe::getNumberOfRows);
  }

  @Override
  public void close() {}

  /** Hive before 2.0 kept no names in its files. */
  private static int[] match(List<String> names, ReadRequest request) {
    if (request.selected()
        || names.isEmpty()
        || request.names().count(names) > 0
        || !names.stream().allMatch(NAMELESS.asMatchPredicate())) {
      return request.match(names, 0);
    }
    if (!request.starOnly().fitsByPosition(names.size())) {
      throw new BadFileException(
          "its %d columns have no names but _col0 and so on, and there are %d to fill. List the table's columns that they fill, or pick them with SELECT $1, $2"
              .formatted(names.size(), request.starOnly().neededNames().size()));
    }
    request.notes().add("Matched columns by position, since they are named only _col0 and so on.");
    return request.matchByPosition(names.size());
  }

  private void read(OrcProto.StripeInformation place, long rowsBefore, Batch batch, Runnable flush)
      throws IOException {
    long total = place.getNumberOfRows();
    if (total == 0) {
      return;
    }
    try (StoredBytes bytes = file.fork();
        OrcStreams streams = new OrcStreams(bytes, tail.compression(), tail.blockSize());
        PieceMemory memory = new PieceMemory()) {
      long length = place.getDataLength() + place.getFooterLength();
      if (length <= SMALL_STRIPE_BYTES) {
        bytes.hold(place.getOffset() + place.getIndexLength(), (int) length);
      }
      Stripe stripe =
          streams.parse(
              "a stripe's footer",
              () ->
                  new Stripe(
                      streams, place, tail.schema(), neededIds, request.options().writerZone()));
      int limit = (int) Math.min(batch.capacity(), total);
      StripeRows rows =
          streams.parse(
              "a stripe",
              () ->
                  new StripeRows(
                      stripe, neededTypes, context, limit, memory, inflation, request.notes()));
      ColumnAdapter adapter =
          adapters.computeIfAbsent(
              Optional.ofNullable(stripe.zone()).map(ZoneId::normalized), this::adapter);
      for (long done = 0; done < total; ) {
        long left = total - done;
        int count = streams.parse("a stripe", () -> rows.read(left));
        inflation.add(rows.weight());
        if (rows.weight() / count > MAX_RECORD_BYTES) {
          throw BadFileException.tooLarge("it has a row", MAX_RECORD_BYTES);
        }
        Batch.coverRecord(rows.weight() / count);
        adapter.fill(batch, rowsBefore + done, count, rows::stored);
        done += count;
        flush.run();
      }
    }
  }

  private ColumnAdapter adapter(Optional<ZoneId> zone) {
    OrcTypes types = new OrcTypes(tail.hybrid(), zone.orElse(null), request.notes());
    return new ColumnAdapter(request, types.columns(tail.schema()), matches);
  }
}
