package io.skep.copy.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.NullMarkers;
import io.skep.copy.convert.TextConverter;
import io.skep.copy.format.Input;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import org.apache.iceberg.types.Type;

/** Converts one field of a batch's records. */
final class CsvColumn {

  private final Input input;
  private final int field;
  private final TextConverter converter;
  private final NullMarkers nulls;
  private final boolean string;
  private final boolean trim;
  private final boolean hasMarkers;

  /** The field is -1 if the file lacks it. */
  CsvColumn(Input input, int field, TextConverter converter, CopyOptions options) {
    this.input = input;
    this.field = field;
    this.converter = converter;
    this.nulls = new NullMarkers(options);
    this.string = input.type().typeId() == Type.TypeID.STRING;
    this.trim = options.flag(Option.TRIM_SPACE) || !string;
    this.hasMarkers = !options.nullIf().isEmpty();
  }

  /** Reads the batch's rows that the vector lacks. Their cells are as the tokenizer left them. */
  void read(byte[] text, int[] cells, int width, Batch batch, Vector out) {
    int rows = batch.size();
    if (field < 0) {
      for (int row = out.size(); row < rows; row++) {
        input.ifAbsent().addTo(out);
      }
      return;
    }
    boolean careful = hasMarkers || batch.rejectedCount() > 0;
    for (int row = out.size(), cell = 2 * field; row < rows; row++, cell += 2 * width) {
      int from = cells[cell];
      int to = cells[cell + 1];
      try {
        if (careful
            || from < 0
            || from == to
            || (trim && (text[from] <= ' ' || text[to - 1] <= ' '))) {
          addWithCare(text, from, to, batch.isRejected(row), out);
        } else {
          converter.add(text, from, to, out);
        }
      } catch (BadValueException e) {
        int start = from < 0 ? ~from : from;
        out.truncate(row);
        out.addNull();
        String value = new String(text, start, to - start, UTF_8);
        String advice =
            NullMarkers.looksLikeNull(value) ? ". If it means NULL, put it in NULL_IF" : "";
        batch.reject(row, input.column(), value, e.getMessage() + advice);
      }
    }
  }

  /** A quoted string is kept exactly as it is. For other types, quotes make no difference. */
  private void addWithCare(byte[] text, int start, int end, boolean rejected, Vector out) {
    if (rejected) {
      out.addNull();
      return;
    }
    boolean verbatim = start < 0 && string;
    int from = start < 0 ? ~start : start;
    int to = end;
    while (trim && !verbatim && from < to && isSpace(text[from])) {
      from++;
    }
    while (trim && !verbatim && from < to && isSpace(text[to - 1])) {
      to--;
    }
    if (!verbatim && nulls.isNull(text, from, to, string)) {
      out.addNull();
    } else {
      converter.add(text, from, to, out);
    }
  }

  private static boolean isSpace(byte value) {
    return value == ' ' || value == '\t';
  }
}
