package io.skep.copy.format.json;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.JsonCursor;
import io.skep.copy.format.FormatReader;
import io.skep.core.model.Names;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds, in each of a file's documents, the array that RECORD_PATH names. */
final class Documents {
  private static final int MAX_ARRAYS = 21;

  private final DocumentScanner json;
  private final String path;

  /** For each object that is open on the way to the array, the path before its keys. */
  private final Deque<String> open = new ArrayDeque<>();

  /** The paths of the document's other arrays, and whether each starts with an object. */
  private final Map<String, Boolean> arrays = new LinkedHashMap<>();

  private boolean inList;
  private boolean atFirstKey;
  private boolean found;
  private long documentLine;

  Documents(DocumentScanner json, String path) {
    this.json = json;
    this.path = path;
  }

  /** What to add to the error of a record that may be a document around the real records. */
  static String advice(byte[] text, int from, int to) {
    Documents document = new Documents(new DocumentScanner(text, from, to), "");
    try {
      document.skip("", 0);
    } catch (IOException | BadFileException e) {
      // The text may be only the start of the document.
    }
    List<String> options =
        document.arrays.entrySet().stream()
            .filter(Map.Entry::getValue)
            .map(array -> "'" + array.getKey().replace("'", "''") + "'")
            .toList();
    return options.isEmpty()
        ? ""
        : ". If the records are in an array inside it, set RECORD_PATH "
            + (options.size() == 1 ? "" : "to one of ")
            + ColumnNames.show(options);
  }

  /** Goes to the first element of the next array that has any. False at the end of the file. */
  boolean nextArray() throws IOException {
    while (!open.isEmpty() || startDocument()) {
      boolean more = atFirstKey ? !json.take('}') : json.more('}');
      atFirstKey = false;
      if (!more) {
        endObject();
      } else if (member(open.element() + json.key())) {
        return true;
      }
    }
    return false;
  }

  private boolean startDocument() throws IOException {
    inList = inList && json.more(']');
    while (!inList && json.take('[')) {
      inList = !json.take(']');
    }
    if (!inList && json.peek() == JsonCursor.END) {
      return false;
    }
    if (!json.take('{')) {
      throw json.expected("an object that has the RECORD_PATH");
    }
    documentLine = json.line();
    found = false;
    arrays.clear();
    enter("");
    return true;
  }

  private void enter(String prefix) {
    open.push(prefix);
    atFirstKey = true;
  }

  private void endObject() {
    open.pop();
    if (open.isEmpty() && !found) {
      throw new BadFileException(
          documentLine,
          "it has no array at RECORD_PATH '%s'. %s"
              .formatted(
                  Names.abbreviate(path),
                  arrays.isEmpty()
                      ? "None of its keys holds one"
                      : "It has arrays at " + ColumnNames.show(List.copyOf(arrays.keySet()))));
    }
  }

  /** Takes the value of a key, or returns true at the first of the records. */
  private boolean member(String name) throws IOException {
    int next = json.peek();
    if (name.equals(path) && (next == '[' || next == 'n')) {
      if (found) {
        throw new BadFileException(json.line(), "it has the key of RECORD_PATH twice");
      }
      found = true;
      if (json.take('[')) {
        return !json.take(']');
      }
      json.skipScalar();
    } else if (path.startsWith(name + ".") && json.take('{')) {
      enter(name + ".");
    } else {
      skip(name, open.size());
    }
    return false;
  }

  /** The name is null inside an array, where no path leads. */
  private void skip(@Nullable String name, int depth) throws IOException {
    if (depth > FormatReader.MAX_DEPTH) {
      throw new BadFileException(
          json.line(), "it nests more than " + FormatReader.MAX_DEPTH + " levels deep");
    }
    if (json.take('{')) {
      for (boolean more = !json.take('}'); more; more = json.more('}')) {
        String key = json.key();
        skip(name == null ? null : depth == 0 ? key : name + "." + key, depth + 1);
      }
    } else if (json.take('[')) {
      if (name != null && depth > 0 && arrays.size() < MAX_ARRAYS) {
        arrays.put(name, json.peek() == '{');
      }
      for (boolean more = !json.take(']'); more; more = json.more(']')) {
        skip(null, depth + 1);
      }
    } else {
      json.skipScalar();
    }
  }
}
