package io.skep.copy.rule;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Values;
import io.skep.core.model.Names;
import java.time.DateTimeException;
import java.util.Map;
import java.util.StringJoiner;

/**
 * One CHECK constraint, which a row fails only by making it false.
 *
 * @param columns the columns whose values an error shows, by position
 */
record Check(String name, String text, Expr condition, Map<Integer, String> columns) {
  void apply(Batch batch) {
    Row row = new Row(batch.columns());
    Expr.Evaluator evaluator = condition.evaluator();
    for (int index = 0; index < batch.size(); index++) {
      if (batch.isRejected(index)) {
        continue;
      }
      row.moveTo(index);
      try {
        if (Boolean.FALSE.equals(evaluator.at(row))) {
          reject(batch, index, "it violates " + describe());
        }
      } catch (ArithmeticException | DateTimeException e) {
        reject(batch, index, describe() + " cannot be computed for it: " + e.getMessage());
      }
    }
  }

  private String describe() {
    return "the CHECK constraint " + name + " (" + Names.abbreviate(text) + ")";
  }

  private void reject(Batch batch, int row, String reason) {
    String column = null;
    String value = null;
    StringJoiner others = new StringJoiner(", ", ", with ", "").setEmptyValue("");
    for (Map.Entry<Integer, String> one : columns.entrySet()) {
      String shown = Values.show(batch.column(one.getKey()), row);
      if (column == null) {
        column = one.getValue();
        value = shown;
      } else {
        others.add(one.getValue() + " = " + Names.abbreviate(shown));
      }
    }
    batch.reject(row, column, value, reason + others);
  }
}
