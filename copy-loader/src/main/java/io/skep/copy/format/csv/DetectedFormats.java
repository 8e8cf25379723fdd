package io.skep.copy.format.csv;

import io.skep.copy.batch.Notes;
import io.skep.copy.convert.DateOrder;
import io.skep.copy.convert.DecimalMarks;
import io.skep.copy.convert.NumberTally;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.convert.TextValues;
import io.skep.copy.format.csv.Sample.Line;
import io.skep.copy.statement.CopyOptions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the start of a file proves about how it writes numbers and dates. Worked out on demand. */
final class DetectedFormats {
  private final Sample sample;
  private final Layout layout;
  private final RowShape shape;
  private final Set<Integer> numberFields;
  private final DecimalMarks marks;
  private final Map<Integer, DateOrder> dateOrders = new ConcurrentHashMap<>();
  private volatile @Nullable Map<Integer, NumberTally> tallies;

  DetectedFormats(
      Sample sample, Layout layout, RowShape shape, Set<Integer> numberFields, Notes notes) {
    this.sample = sample;
    this.layout = layout;
    this.shape = shape;
    this.numberFields = new HashSet<>(numberFields);
    this.marks =
        new DecimalMarks(
            // A delimiter that a file of one column never uses says nothing about it.
            shape.fields() > 1 ? layout.dialect().delimiterText : "",
            () -> tallies().values().stream().reduce(NumberTally.NONE, NumberTally::plus),
            notes);
  }

  DecimalMarks.Column marks(int field) {
    return marks.column(() -> tallies().getOrDefault(field, NumberTally.NONE));
  }

  /** For a field whose type an expression decides, which it must do before any row is read. */
  TextValues values(int field, TextConverters converters, CopyOptions options) {
    DecimalMarks.Column own = marks(field);
    return new TextValues(
        type -> {
          if (CsvReader.NUMBERS.contains(type.typeId())) {
            numberFields.add(field);
          }
          return converters.forType(type, own, () -> dateOrder(field));
        },
        () -> {
          numberFields.add(field);
          return converters.exact(own);
        },
        options);
  }

  DateOrder dateOrder(int field) {
    return dateOrders.computeIfAbsent(
        field, key -> DateOrder.shownBy(rows().map(row -> row.get(key))));
  }

  private Map<Integer, NumberTally> tallies() {
    Map<Integer, NumberTally> known = tallies;
    if (known == null) {
      List<List<String>> rows = rows().toList();
      known = new HashMap<>();
      for (int field : numberFields) {
        known.put(field, NumberTally.of(rows.stream().map(row -> row.get(field))));
      }
      tallies = known;
    }
    return known;
  }

  private Stream<List<String>> rows() {
    return layout.rows(sample).map(Line::fields).filter(row -> row.size() == shape.fields());
  }
}
