package io.skep.copy.rule;

import java.util.List;
import java.util.stream.Stream;

/** SQL's logic of true, false and NULL, and the choices that rest on it. */
final class Logic {
  private Logic() {}

  static Expr all(List<Expr> conditions) {
    return decidedBy(false, conditions);
  }

  static Expr any(List<Expr> conditions) {
    return decidedBy(true, conditions);
  }

  static Expr not(Expr condition) {
    return condition(condition).map(ValueType.BOOLEAN, truth -> !(Boolean) truth);
  }

  static Expr condition(Expr value) {
    return value.as(Kind.BOOLEAN);
  }

  static Expr isNull(Expr value) {
    int column = value.column();
    return column >= 0
        ? Expr.varying(ValueType.BOOLEAN, row -> row.column(column).isNull(row.index()))
        : Expr.of(ValueType.BOOLEAN, List.of(value), row -> value.at(row) == null);
  }

  static Expr is(Expr value, boolean truth) {
    return Comparisons.compare(condition(value), "<=>", Expr.constant(ValueType.BOOLEAN, truth));
  }

  /** The result for the first true condition. The last result is for when none is true. */
  static Expr choose(List<Expr> conditions, List<Expr> results) {
    List<Expr> tests = conditions.stream().map(Logic::condition).toList();
    return Origin.choice(results, false, values -> firstTrue(tests, values));
  }

  static Expr coalesce(List<Expr> arguments) {
    boolean cheap = arguments.stream().allMatch(Origin::isPlain);
    return Origin.choice(arguments, cheap, Logic::firstNotNull);
  }

  private static Expr firstTrue(List<Expr> tests, List<Expr> results) {
    List<Expr> values = Conversions.unify(results);
    return Expr.of(
        values.get(0).type(),
        Stream.concat(tests.stream(), values.stream()).toList(),
        row -> {
          int chosen = 0;
          while (chosen < tests.size() && !Boolean.TRUE.equals(tests.get(chosen).at(row))) {
            chosen++;
          }
          return values.get(chosen).at(row);
        });
  }

  private static Expr firstNotNull(List<Expr> arguments) {
    List<Expr> values = Conversions.unify(arguments);
    return Expr.of(
        values.get(0).type(),
        values,
        row -> {
          Object value = null;
          for (int i = 0; value == null && i < values.size(); i++) {
            value = values.get(i).at(row);
          }
          return value;
        });
  }

  private static Expr decidedBy(boolean decisive, List<Expr> conditions) {
    if (conditions.size() == 1) {
      return conditions.get(0);
    }
    List<Expr> checked = conditions.stream().map(Logic::condition).toList();
    Expr.Evaluator[] parts = checked.stream().map(Expr::evaluator).toArray(Expr.Evaluator[]::new);
    return Expr.of(
        ValueType.BOOLEAN,
        checked,
        row -> {
          boolean unknown = false;
          // A file's bad value is no error where another condition decides.
          BadOperand fault = null;
          for (Expr.Evaluator part : parts) {
            Object truth = null;
            try {
              truth = part.at(row);
            } catch (BadOperand e) {
              fault = fault == null ? e : fault;
            }
            if (truth == null) {
              unknown = true;
            } else if ((Boolean) truth == decisive) {
              return decisive;
            }
          }
          if (fault != null) {
            throw fault;
          }
          return unknown ? null : !decisive;
        });
  }
}
