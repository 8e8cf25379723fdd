package io.skep.copy.convert;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Notes;
import io.skep.core.model.Names;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Settles whether a file's numbers such as 1,234 and 1.234 have decimals or thousands. The start of
 * the file decides, and any number after that can still refuse the file. Safe for several threads.
 */
public final class DecimalMarks {
  private final String delimiter;
  private final Supplier<NumberTally> sample;
  private final Notes notes;
  private final Claims inFile = new Claims();

  /** For a file that has neither a delimiter nor a sample. */
  DecimalMarks(Notes notes) {
    this("", () -> NumberTally.NONE, notes);
  }

  /**
   * @param sample the numbers at the start of the file, asked for only when one is in doubt
   */
  public DecimalMarks(String delimiter, Supplier<NumberTally> sample, Notes notes) {
    this.delimiter = delimiter;
    this.sample = sample;
    this.notes = notes;
  }

  public Column column(Supplier<NumberTally> ownSample) {
    return new Column(ownSample);
  }

  /** A file delimited by semicolons suggests a decimal comma, and one by commas a point. */
  private boolean fileShows(char mark, char found, int doubtful) {
    NumberTally all = sample.get();
    if (mark == ',') {
      return delimiter.equals(";") && all.showsOnly(mark);
    }
    return (found == '.' || delimiter.equals(","))
        && all.showsOnly(mark)
        && all.outweighs(doubtful);
  }

  private boolean pointIsUsual() {
    return !delimiter.equals(";") && sample.get().commas() == 0;
  }

  /** The numbers of one column. */
  public final class Column {
    private final Supplier<NumberTally> ownSample;
    private final Claims inColumn = new Claims();

    private Column(Supplier<NumberTally> ownSample) {
      this.ownSample = ownSample;
    }

    /** The decimal mark of a number whose only mark is this one, before three digits. */
    char settle(char found, boolean wholeNumbers, String number) {
      NumberTally own = ownSample.get();
      for (char mark : new char[] {'.', ','}) {
        if (own.showsOnly(mark)
            && (own.grouped() || (mark == found && own.outweighs(own.doubtful())))) {
          return assume(inColumn, mark, number);
        }
        if (fileShows(mark, found, own.doubtful())) {
          return assume(inFile, mark, number);
        }
      }
      if (found == '.' && !wholeNumbers && pointIsUsual()) {
        return assume(inFile, '.', number);
      }
      throw new BadValueException(
          "its %s could mark decimals or thousands. Set DECIMAL_SEPARATOR to '.' or ','"
              .formatted(found == '.' ? "point" : "comma"));
    }

    /** Otherwise, {@code 1,2} is more likely a list than a number. */
    public boolean expectsDecimalComma() {
      return !delimiter.isEmpty() && !delimiter.equals(",");
    }

    /** Takes note of a number that can only have this decimal mark. */
    void prove(char mark, String number) {
      inColumn.prove(mark, number);
      inFile.prove(mark, number);
    }

    private char assume(Claims scope, char mark, String number) {
      scope.assume(mark, number);
      if (mark == ',') {
        notes.add("Numbers have a decimal comma, as others in their file show.");
      }
      return mark;
    }
  }

  /** For each mark, a number that was assumed to have it and one that surely has. */
  private static final class Claims {
    private final Map<Character, String> assumed = new HashMap<>();
    private final Map<Character, String> proven = new HashMap<>();

    synchronized void assume(char mark, String number) {
      assumed.putIfAbsent(mark, number);
      check(mark, other(mark));
    }

    synchronized void prove(char mark, String number) {
      proven.putIfAbsent(mark, number);
      check(other(mark), mark);
    }

    private void check(char assumedMark, char provenMark) {
      String doubtful = assumed.get(assumedMark);
      String proof = proven.get(provenMark);
      if (doubtful != null && proof != null) {
        throw new BadFileException(
            ("its number %s could have decimals or thousands, since %s is written with a decimal %s."
                    + " Set DECIMAL_SEPARATOR to '.' or ','")
                .formatted(
                    doubtful, Names.abbreviate(proof), provenMark == '.' ? "point" : "comma"));
      }
    }

    private static char other(char mark) {
      return mark == '.' ? ',' : '.';
    }
  }
}
