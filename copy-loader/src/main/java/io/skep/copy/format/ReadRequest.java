package io.skep.copy.format;

import static io.skep.copy.convert.ColumnNames.ABSENT;
import static io.skep.copy.convert.ColumnNames.show;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.ColumnMismatch;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.JoinedNames;
import io.skep.copy.statement.CopyOptions;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to read from one file.
 *
 * @param names the inputs'
 * @param spareFolders the folders in its path, such as {@code dt=1/}, that fill no input
 * @param evidence if set, the reader fills no batch, and tells this what the file holds
 */
public record ReadRequest(
    List<Input> inputs,
    NamedBy namedBy,
    ColumnNames names,
    List<String> spareFolders,
    CopyOptions options,
    Notes notes,
    @Nullable Evidence evidence) {
  public ReadRequest(
      List<Input> inputs,
      NamedBy namedBy,
      ColumnNames names,
      List<String> spareFolders,
      CopyOptions options,
      Notes notes) {
    this(inputs, namedBy, names, spareFolders, options, notes, null);
  }

  /** The names are the columns of the table, if it exists. They help to find a header. */
  public static ReadRequest toSurvey(
      Evidence evidence, ColumnNames names, CopyOptions options, Notes notes) {
    return new ReadRequest(List.of(), NamedBy.TABLE, names, List.of(), options, notes, evidence);
  }

  /** Who chose the inputs. A file must have all that the statement names. */
  public enum NamedBy {
    TABLE,
    COLUMN_LIST,
    /** The table, but for the first inputs, which a SELECT names beside its {@code *}. */
    STAR,
    SELECT
  }

  public boolean selected() {
    return namedBy == NamedBy.SELECT;
  }

  public ReadRequest withOptions(CopyOptions others) {
    return new ReadRequest(inputs, namedBy, names, spareFolders, others, notes, evidence);
  }

  /**
   * For JSON that a file has grown by. The earlier records had the keys that the statement names.
   */
  public ReadRequest forLaterRecords() {
    return new ReadRequest(inputs, NamedBy.TABLE, names, spareFolders, options, notes, evidence);
  }

  /** Without the inputs that a SELECT names beside its {@code *}, which take no place in a row. */
  public ReadRequest starOnly() {
    return names instanceof JoinedNames joined
        ? new ReadRequest(
            inputs.subList(joined.selectedCount(), inputs.size()),
            namedBy,
            joined.columns(),
            spareFolders,
            options,
            notes)
        : this;
  }

  public Batch newBatch() {
    return new Batch(inputs.stream().map(input -> new Vector(input.batchType())).toList());
  }

  /** The names of the inputs that no folder fills. */
  public List<String> neededNames() {
    return missing(input -> false);
  }

  /**
   * For each input, the index of its column among the file's, or -1. Notes what is left over on
   * either side, and refuses a file that cannot be matched.
   */
  public int[] match(List<String> header, long line) {
    List<String> fileColumns = names.tellApart(header);
    try {
      int[] matches = names.match(fileColumns, "column");
      for (int i = 0; i < matches.length; i++) {
        Input input = inputs.get(i);
        if (input.name() == null && input.position() < fileColumns.size()) {
          matches[i] = input.position();
        }
      }
      check(fileColumns, unused(fileColumns, matches), input -> matches[input] != ABSENT);
      return matches;
    } catch (BadValueException e) {
      throw new BadFileException(line, e.getMessage());
    }
  }

  /** Whether rows without names may have so many fields: with the folders' columns, or without. */
  public boolean fitsByPosition(int width) {
    return width == inputs.size() || width == neededNames().size();
  }

  /** For each input, the index of its field in rows that have no names, or -1. */
  public int[] matchByPosition(int width) {
    if (names instanceof JoinedNames joined) {
      int[] places = starOnly().matchByPosition(width);
      return IntStream.concat(
              inputs.stream()
                  .limit(joined.selectedCount())
                  .mapToInt(input -> placeBesideStar(input, joined.columns(), places, width)),
              IntStream.of(places))
          .toArray();
    }
    noteSpareFolders();
    int[] matches = new int[inputs.size()];
    int field = 0;
    for (int i = 0; i < matches.length; i++) {
      matches[i] = inputs.get(i).inFolder() && width != inputs.size() ? ABSENT : field++;
    }
    return matches;
  }

  /**
   * Notes what is left over on either side, or refuses the file with a {@link BadValueException}.
   *
   * @param spare those of the file's columns that fill no input
   * @param found whether the file has the input of this index
   */
  public void check(List<String> fileColumns, List<String> spare, IntPredicate found) {
    List<String> unused = spare.stream().filter(name -> !names.isReplaced(name)).toList();
    int selected = inputs.size() - starOnly().inputs.size();
    int required =
        switch (namedBy) {
          case TABLE -> 0;
          case STAR -> selected;
          case COLUMN_LIST, SELECT -> inputs.size();
        };
    boolean any = IntStream.range(0, inputs.size()).anyMatch(found);
    List<String> lacking = missing(any ? found.or(input -> input >= required) : found);
    List<String> missing = missing(found.or(input -> input < selected));
    if (!lacking.isEmpty()) {
      throw new BadValueException(
          "it has no column named %s. Its columns are %s"
              .formatted(show(lacking.stream().distinct().toList()), show(fileColumns)));
    }
    Stream<String> folders = spareFolders.stream().map(folder -> "the folder " + folder);
    ColumnMismatch all =
        new ColumnMismatch(Stream.concat(unused.stream(), folders).toList(), missing);
    if (namedBy == NamedBy.TABLE || namedBy == NamedBy.STAR) {
      all.refuseUnforeseen(options);
    }
    all.refuseRename(options);
    new ColumnMismatch(unused, missing).noteColumns(notes);
    noteSpareFolders();
  }

  /** Without a header, a name is that of the table's column which the field fills. */
  private static int placeBesideStar(Input input, ColumnNames columns, int[] places, int width) {
    String name = input.name();
    int column = name == null ? ABSENT : columns.closestTo(name);
    int place = column == ABSENT ? input.position() : places[column];
    if (place >= width || (place == ABSENT && !input.inFolder())) {
      throw new BadFileException("it has no header, and no column " + input.label());
    }
    return place;
  }

  private List<String> missing(IntPredicate found) {
    return IntStream.range(0, inputs.size())
        .filter(i -> !found.test(i) && !inputs.get(i).inFolder())
        .mapToObj(i -> inputs.get(i).label())
        .toList();
  }

  private void noteSpareFolders() {
    if (!spareFolders.isEmpty()) {
      notes.add("Ignored folders, which fill no column", show(spareFolders));
    }
  }

  /** A header that ends in delimiters has no more columns for that. */
  private static List<String> unused(List<String> fileColumns, int[] matches) {
    Set<Integer> used = IntStream.of(matches).boxed().collect(Collectors.toSet());
    int width = fileColumns.size();
    while (width > 0 && fileColumns.get(width - 1).isBlank()) {
      width--;
    }
    return IntStream.range(0, width)
        .filter(i -> !used.contains(i))
        .mapToObj(i -> fileColumns.get(i).isBlank() ? "$" + (i + 1) : fileColumns.get(i))
        .toList();
  }
}
