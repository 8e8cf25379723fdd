package io.skep.copy.convert;

import io.skep.copy.convert.ColumnNames.Candidate;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names that a SELECT gives beside its {@code *}, and then the columns that the * fills. */
public final class JoinedNames extends ColumnNames {
  private final ColumnNames selected;
  private final int selectedCount;
  private final ColumnNames columns;
  private final ColumnNames replaced;

  /** The replaced columns are those that the other items fill. */
  public JoinedNames(List<@Nullable String> selected, ColumnNames columns, ColumnNames replaced) {
    this.replaced = replaced;
    this.selected = ColumnNames.ofSelect(selected);
    this.selectedCount = selected.size();
    this.columns = columns;
  }

  public int selectedCount() {
    return selectedCount;
  }

  public ColumnNames columns() {
    return columns;
  }

  @Override
  public boolean isReplaced(String given) {
    return replaced.closestTo(given) != ABSENT;
  }

  @Override
  public int size() {
    return selected.size() + columns.size();
  }

  @Override
  public int count(List<String> given) {
    return selected.count(given) + columns.count(given);
  }

  @Override
  public int[] match(List<String> given, String noun) {
    return IntStream.concat(
            IntStream.of(selected.match(given, noun)), IntStream.of(columns.match(given, noun)))
        .toArray();
  }

  @Override
  List<Candidate> candidates(String given) {
    return Stream.concat(
            selected.candidates(given).stream(),
            columns.candidates(given).stream()
                .map(it -> new Candidate(selectedCount + it.index(), it.closeness())))
        .toList();
  }
}
