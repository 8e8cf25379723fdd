package io.skep.copy.csv;

import io.skep.copy.batch.Notes;
import io.skep.copy.convert.DateOrder;
import io.skep.copy.convert.NumberStyle;
import io.skep.copy.csv.Sample.Line;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the start of a file proves about how it writes numbers and dates. Worked out on demand. */
final class Habits {
  private final Sample sample;
  private final Layout layout;
  private final Set<Integer> numberFields;
  private final Notes notes;
  private final Map<Integer, DateOrder> dateOrders = new ConcurrentHashMap<>();
  private volatile @Nullable NumberStyle numberStyle;

  Habits(Sample sample, Layout layout, Set<Integer> numberFields, Notes notes) {
    this.sample = sample;
    this.layout = layout;
    this.numberFields = numberFields;
    this.notes = notes;
  }

  /** Semicolons are the mark of a locale that has a decimal comma, so they put a point in doubt. */
  NumberStyle numberStyle() {
    NumberStyle style = numberStyle;
    if (style == null) {
      style =
          NumberStyle.shownBy(
              cells(numberFields),
              layout.dialect().delimiterText.equals(";") ? NumberStyle.UNSURE : NumberStyle.USUAL);
      if (style == NumberStyle.COMMA) {
        notes.add("Numbers have a decimal comma, as others in their file show.");
      }
      numberStyle = style;
    }
    return style;
  }

  DateOrder dateOrder(int field) {
    return dateOrders.computeIfAbsent(field, key -> DateOrder.shownBy(cells(Set.of(key))));
  }

  private Stream<String> cells(Set<Integer> fields) {
    return sample
        .lines(layout.dialect())
        .skip(layout.titles())
        .map(Line::fields)
        .filter(row -> row.size() == layout.width())
        .flatMap(row -> fields.stream().filter(field -> field < row.size()).map(row::get));
  }
}
