package io.skep.copy.format.json;

import io.skep.copy.format.BulkInputStream;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns a file of documents into one array of the records that RECORD_PATH names, each on the line
 * that it has in the file.
 */
final class RecordsAtPath extends BulkInputStream {
  private final InputStream in;
  private final DocumentScanner json;
  private final Documents documents;

  /** Null between arrays. */
  private @Nullable Elements elements;

  /** What must follow the missing line breaks, and precede any more records. */
  private String pending = "[";

  private long line = 1;
  private boolean first = true;
  private boolean ended;

  private RecordsAtPath(InputStream in, String path) {
    this.in = in;
    this.json = new DocumentScanner(in);
    this.documents = new Documents(json, path);
  }

  /** The text itself if there is no RECORD_PATH. A path may start as one of JSONPath does. */
  static InputStream of(InputStream utf8, CopyOptions options) {
    String path = options.text(Option.RECORD_PATH).orElse(null);
    return path == null ? utf8 : new RecordsAtPath(utf8, path.replaceFirst("^\\$\\.(?=.)", ""));
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    while (length > 0) {
      if (!pending.isEmpty()) {
        return writePending(buffer, offset, length);
      }
      if (ended) {
        return -1;
      }
      if (elements == null) {
        nextArray();
        continue;
      }
      int count = json.copy(elements, buffer, offset, length);
      line = json.line();
      if (count > 0) {
        return count;
      }
      endArray();
    }
    return 0;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private int writePending(byte[] buffer, int offset, int length) {
    int breaks = (int) Math.min(length, json.line() - line);
    if (breaks > 0) {
      Arrays.fill(buffer, offset, offset + breaks, (byte) '\n');
      line += breaks;
      return breaks;
    }
    buffer[offset] = (byte) pending.charAt(0);
    pending = "";
    return 1;
  }

  private void nextArray() throws IOException {
    ended = !documents.nextArray();
    elements = ended ? null : new Elements();
    pending = ended ? "]" : first ? " " : ",";
    first = false;
  }

  /** An array that does not end is passed on as it is, so that its first fault is the one named. */
  private void endArray() throws IOException {
    elements = null;
    ended = !json.take(']');
    // The space keeps a last CR apart from the line breaks that follow.
    pending = ended && json.peek() == '}' ? "}" : " ";
  }
}
