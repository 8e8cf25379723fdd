package io.skep.copy.json;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.convert.JsonMembers;
import io.skep.copy.convert.JsonValue;
import io.skep.copy.convert.JsonValues;
import io.skep.copy.format.BadFileException;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON lines, concatenated records, or one array of records. If several pieces find a {@link
 * BadFileException}, the earliest is the true one: a fault can misplace the cuts that follow it.
 */
public final class JsonReader implements FormatReader {
  private static final int PIECE_BYTES = 480 << 10;
  private static final int MAX_IGNORED_KEYS = 100;

  private final InputStream utf8;
  private final ReadRequest request;
  private final Splitter splitter;
  private final JsonMembers members;
  private final Set<String> ignored = ConcurrentHashMap.newKeySet();

  public JsonReader(InputStream utf8, ReadRequest request) {
    this(utf8, request, new Splitter(utf8, PIECE_BYTES, Layout::of));
  }

  JsonReader(InputStream utf8, ReadRequest request, Splitter splitter) {
    this.utf8 = utf8;
    this.request = request;
    this.splitter = splitter;
    JsonValues values = new JsonValues(request.options(), request.notes(), this::ignore);
    List<JsonMembers.Target> targets = new ArrayList<>();
    for (Input input : request.inputs()) {
      String key = requireNonNullElse(input.name(), "");
      JsonValue value = values.forType(input.type(), key);
      targets.add(new JsonMembers.Target(input.column(), key, value, input.ifAbsent()));
    }
    this.members = new JsonMembers(targets, this::ignore);
  }

  @Override
  public @Nullable Piece next() throws IOException {
    for (Input input : request.inputs()) {
      if (input.name() == null) {
        throw new BadFileException(
            0, "JSON has no $" + (input.position() + 1) + ": select its fields by name");
      }
    }
    Chunk chunk = splitter.next();
    if (chunk instanceof Chunk.Text text) {
      return (batch, flush) -> new RecordReader(text, members, batch, flush).read();
    }
    if (chunk instanceof Chunk.LongLine skipped) {
      return (batch, flush) -> {
        int row = batch.addRow(skipped.line());
        RecordReader.reject(batch, row, null, skipped.start(), Splitter.TOO_LONG);
        flush.run();
      };
    }
    return null;
  }

  /** Notes what did not match, which is known only once every piece has been read. */
  @Override
  public void close() throws IOException {
    request.noteIgnored(ignored.stream().sorted().toList());
    List<String> unmatched = members.unmatched();
    if (unmatched.size() < request.inputs().size()) {
      request.noteUnmatched(unmatched);
    }
    utf8.close();
  }

  private void ignore(String key) {
    if (ignored.size() < MAX_IGNORED_KEYS) {
      ignored.add(key);
    }
  }
}
