package io.skep.copy.format.json;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Filler;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.JsonKeys;
import io.skep.copy.convert.JsonMembers;
import io.skep.copy.convert.JsonValue;
import io.skep.copy.convert.JsonValues;
import io.skep.copy.convert.RawJsonValues;
import io.skep.copy.format.AsIs;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON lines, concatenated records, or one array of records. If several pieces find a {@link
 * BadFileException}, the earliest is the true one: a fault can misplace the cuts that follow it.
 */
public final class JsonReader implements FormatReader {
  private static final int PIECE_BYTES = 480 << 10;

  private static final JsonValue SKIP =
      (json, out) -> {
        json.skipValue();
        out.addNull();
      };

  private final InputStream utf8;
  private final ReadRequest request;
  private final Splitter splitter;
  private final JsonMembers members;

  /** Reads only what the WHERE needs. Null if that is nothing. */
  private final @Nullable JsonRecords whereMembers;

  /** Why a record with no matching key is an error. Null if the file need give no column. */
  private final @Nullable String noKeyReason;

  public JsonReader(InputStream utf8, ReadRequest request) {
    this(
        utf8,
        request,
        new Splitter(RecordsAtPath.of(utf8, request.options()), PIECE_BYTES, Layout::of));
  }

  JsonReader(InputStream utf8, ReadRequest request, Splitter splitter) {
    this.utf8 = utf8;
    this.request = request;
    this.splitter = splitter;
    JsonValues values = new JsonValues(request.options(), request.notes());
    request.notes().addLater(this::checkKeys);
    List<JsonMembers.Target> targets = new ArrayList<>();
    List<JsonMembers.Target> ofWhere = new ArrayList<>();
    for (Input input : request.inputs()) {
      AsIs asIs = input.asIs();
      boolean raw = input.wanted() == null;
      if (asIs != null && raw) {
        asIs.holdsText(new RawJsonValues(request.options(), request.notes()));
      }
      JsonValue value =
          raw
              ? RawJsonValues.COPY
              : values.forType(input.type(), requireNonNullElse(input.name(), ""));
      targets.add(new JsonMembers.Target(input.column(), value, input.ifAbsent()));
      ofWhere.add(
          new JsonMembers.Target(
              input.column(), asIs != null && asIs.filters() ? value : SKIP, Filler.NULL));
    }
    this.whereMembers =
        ofWhere.stream().allMatch(target -> target.value() == SKIP)
            ? null
            : new JsonMembers(ofWhere, request.names())::add;
    this.members = new JsonMembers(targets, request.names());
    List<String> needed = request.neededNames();
    this.noKeyReason =
        needed.isEmpty()
            ? null
            : "none of the record's keys names a column: " + ColumnNames.show(needed);
  }

  @Override
  public @Nullable Piece next() throws IOException {
    for (Input input : request.inputs()) {
      if (input.name() == null) {
        throw new BadFileException(
            "JSON has no $" + (input.position() + 1) + ": select its fields by name");
      }
    }
    Chunk chunk = splitter.next();
    if (chunk instanceof Chunk.Text text) {
      Evidence evidence = request.evidence();
      JsonRecords records = evidence == null ? members::add : JsonRecords.into(evidence);
      Piece piece =
          (batch, flush) ->
              new RecordReader(text, records, whereMembers, noKeyReason, batch, flush).read();
      return piece.counted(() -> RecordReader.count(text));
    }
    if (chunk instanceof Chunk.LongLine skipped) {
      Piece piece =
          (batch, flush) -> {
            int row = batch.addRow(skipped.line());
            RecordReader.reject(batch, row, null, skipped.start(), skipped.reason());
            flush.run();
          };
      return piece.counted(() -> 1);
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    utf8.close();
  }

  /** If no key matches at all, each record has been rejected for that already. */
  private void checkKeys() {
    JsonKeys keys = members.seen();
    keys.requireOneMeaning(request.options());
    if (IntStream.range(0, request.inputs().size()).anyMatch(keys::has)
        || (noKeyReason == null && !keys.all().isEmpty())) {
      request.check(keys.all(), keys.unused(), keys::has);
    }
  }
}
