package io.skep.copy.convert;

import static io.skep.copy.convert.ColumnNames.show;

import io.skep.copy.batch.Notes;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.List;

/**
 * What is left over once a file's columns, or the fields of one struct, have been matched.
 *
 * @param extra the file's names that the table lacks
 * @param missing the table's names that the file lacks
 */
public record ColumnMismatch(List<String> extra, List<String> missing) {
  /** One load adds at most so many columns and fields. */
  public static final int MOST_NEW_FIELDS = 100;

  /** Throws a {@link BadValueException} if a load that made the table's columns has missed some. */
  public void refuseUnforeseen(CopyOptions options) {
    if (!extra.isEmpty() && (options.evolves() || options.flag(Option.SAMPLED))) {
      throw new BadValueException(
          ("it has %s, which the table lacks. A load adds at most %d columns and fields, and none"
                  + " for a file that has no column of the table's")
              .formatted(show(extra), MOST_NEW_FIELDS));
    }
  }

  /** Throws a {@link BadValueException} if both sides have names left, unless told to go on. */
  public void refuseRename(CopyOptions options) {
    if (!extra.isEmpty() && !missing.isEmpty() && !options.ignoresColumnMismatch()) {
      throw new BadValueException(
          ("it has %s, which the table lacks, and lacks %s, which the table has. That looks like a"
                  + " rename: make the names agree, or set ON_COLUMN_MISMATCH 'ignore' to load"
                  + " only what matches, or 'evolve' to add the new columns")
              .formatted(show(extra), show(missing)));
    }
  }

  public void noteColumns(Notes notes) {
    note(notes, "Ignored file columns", extra);
    note(notes, "Table columns with no match, which get their default or NULL", missing);
  }

  /** Refuses or notes what is left of a struct's fields, each with the prefix before its name. */
  void checkFields(String prefix, CopyOptions options, Notes notes) {
    ColumnMismatch paths =
        new ColumnMismatch(
            extra.stream().map(prefix::concat).toList(),
            missing.stream().map(prefix::concat).toList());
    paths.refuseUnforeseen(options);
    paths.refuseRename(options);
    note(notes, "Ignored struct fields", paths.extra);
    note(notes, "Struct fields with no match", paths.missing);
  }

  private static void note(Notes notes, String subject, List<String> names) {
    if (!names.isEmpty()) {
      notes.add(subject, show(names));
    }
  }
}
