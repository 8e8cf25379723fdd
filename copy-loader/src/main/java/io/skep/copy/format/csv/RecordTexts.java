package io.skep.copy.format.csv;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Bytes;
import java.util.Arrays;

/** Gives the rows of a chunk their text, which reading them overwrites. */
final class RecordTexts {
  private final Chunk original;
  private final Dialect dialect;
  private final Tokenizer records;

  /** Call it before the chunk is read. */
  RecordTexts(Chunk chunk, Dialect dialect) {
    this.original = chunk.copy();
    this.dialect = dialect;
    this.records = new Tokenizer(chunk.copy(), dialect);
  }

  /** A record without what ends it. */
  static byte[] bare(byte[] text, int from, int to, Dialect dialect) {
    int end = to - dialect.terminator.length;
    if (end < from || !Dialect.startsAt(text, end, to, dialect.terminator)) {
      end = to;
      while (end > from && Bytes.isLineBreak(text[end - 1])) {
        end--;
      }
    }
    return Arrays.copyOfRange(text, from, end);
  }

  /** The batches must come in order. No two records start on one line. */
  void addTo(Batch batch) {
    int[] noCells = {};
    for (int row = 0; row < batch.size(); row++) {
      do {
        records.next(noCells, 0, 0);
      } while (records.recordLine() < batch.line(row));
      batch.setText(row, bare(original.text(), records.recordStart(), records.position(), dialect));
    }
  }
}
