package io.skep.copy.format.parquet;

import io.skep.copy.batch.Filler;
import io.skep.copy.convert.Casts;
import io.skep.copy.convert.Evidence;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.typed.Inflation;
import io.skep.copy.format.typed.StoredBytes;
import io.skep.copy.format.typed.TimeDecodings;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Parquet file, whose row groups are the pieces.
 *
 * <p>Only the metadata is parsed by parquet-java. Its file reader holds a whole row group, and its
 * decoders allocate whatever a page declares, so that a file of a few bytes could end the server.
 */
public final class ParquetReader implements FormatReader {
  private final ReadRequest request;
  private final StoredBytes file;
  private final Inflation inflation;
  private final Iterator<Footer.RowGroup> rowGroups;
  private final List<Target> targets = new ArrayList<>();
  private final Map<Integer, Filler> absent = new TreeMap<>();

  /** Reads the footer. Pieces open the file for themselves, so they may outlive the reader. */
  public ParquetReader(InputFile input, ReadRequest request) throws IOException {
    long length = input.getLength();
    ZoneId zone = request.options().writerZone();
    Footer footer;
    try (StoredBytes bytes = new StoredBytes(input)) {
      footer = Footer.read(bytes, length, zone);
      this.file = bytes.fork();
    }
    this.request = request;
    this.inflation = new Inflation(length);
    Evidence evidence = request.evidence();
    this.rowGroups = evidence == null ? footer.rowGroups().iterator() : Collections.emptyIterator();
    inflation.expectRows(footer.rowGroups().stream().mapToLong(Footer.RowGroup::rows).sum());
    Leaves leaves = new Leaves(new TimeDecodings(footer.conventions(), request.notes()));
    if (evidence == null) {
      match(footer.root().children(), leaves);
    } else {
      evidence.declare(Shape.struct(footer.root(), null, leaves).type().asStructType());
    }
  }

  @Override
  public @Nullable Piece next() {
    if (!rowGroups.hasNext()) {
      return null;
    }
    Footer.RowGroup group = rowGroups.next();
    Piece piece =
        (batch, flush) ->
            new RowGroupScan(file, inflation, targets, absent)
                .read(
                    group,
                    batch,
                    () -> {
                      flush.run();
                      return true;
                    });
    return piece.counted(group::rows);
  }

  @Override
  public void close() {}

  private void match(List<Field> fields, Leaves leaves) {
    int[] matches = request.match(fields.stream().map(Field::name).toList(), 0);
    Casts casts = new Casts(request.options(), request.notes());
    for (int i = 0; i < matches.length; i++) {
      if (matches[i] < 0) {
        absent.put(i, request.inputs().get(i).ifAbsent());
      } else {
        Input input = request.inputs().get(i);
        Field field = fields.get(matches[i]);
        Shape shape = Shape.of(field, input.wanted(), leaves);
        targets.add(Target.of(i, input.heldAs(shape.type()), field, shape, casts));
      }
    }
  }
}
