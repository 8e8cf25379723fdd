package io.skep.copy.rule;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A compiled expression. Safe for several threads. A value that cannot be computed, such as a sum
 * past 64 bits, is an ArithmeticException or a DateTimeException.
 *
 * @param column the position of the column that it is, if it is nothing more; otherwise negative
 * @param origin null unless it is part of a load's SELECT
 */
record Expr(
    ValueType type, Evaluator evaluator, boolean constant, int column, @Nullable Origin origin) {
  static final Expr NULL = constant(ValueType.of(Kind.NULL), null);

  @FunctionalInterface
  interface Evaluator {
    @Nullable Object at(Row row);
  }

  @FunctionalInterface
  interface Unary {
    @Nullable Object of(Object value);
  }

  @FunctionalInterface
  interface Binary {
    @Nullable Object of(Object left, Object right);
  }

  Expr(ValueType type, Evaluator evaluator, boolean constant, int column) {
    this(type, evaluator, constant, column, null);
  }

  static Expr constant(ValueType type, @Nullable Object value) {
    return new Expr(type, row -> value, true, -1);
  }

  static Expr varying(ValueType type, Evaluator evaluator) {
    return new Expr(type, evaluator, false, -1);
  }

  /** Is computed now if all that it depends on is constant. */
  static Expr of(ValueType type, List<Expr> parts, Evaluator evaluator) {
    return parts.stream().allMatch(Expr::constant)
        ? constant(type, evaluator.at(Row.none()))
        : varying(type, evaluator);
  }

  Expr from(@Nullable Origin other) {
    return new Expr(type, evaluator, constant, column, other);
  }

  Kind kind() {
    return type.kind();
  }

  @Nullable Object at(Row row) {
    return evaluator.at(row);
  }

  /** Converts as Hive does without a CAST. */
  Expr as(Kind kind) {
    return Conversions.implicit(this, kind);
  }

  String constantText(String what) {
    return (String) as(Kind.STRING).constantValue(what);
  }

  long constantInteger(String what) {
    return (Long) as(Kind.INTEGER).constantValue(what);
  }

  /** The value of an argument that has to be known before any row is. */
  private Object constantValue(String what) {
    Object value = constant ? at(Row.none()) : null;
    if (value == null) {
      throw new Unevaluable(what + " must be a constant other than NULL");
    }
    return value;
  }

  /** NULL gives NULL. */
  Expr map(ValueType result, Unary function) {
    return of(
        result,
        List.of(this),
        row -> {
          Object value = at(row);
          return value == null ? null : function.of(value);
        });
  }

  /** NULL on either side gives NULL. */
  Expr combine(Expr other, ValueType result, Binary function) {
    return of(
        result,
        List.of(this, other),
        row -> {
          Object left = at(row);
          Object right = left == null ? null : other.at(row);
          return left == null || right == null ? null : function.of(left, right);
        });
  }

  /** Builds an expression that uses this one many times, yet computes it once for each row. */
  Expr once(UnaryOperator<Expr> uses) {
    if (constant || column >= 0 || (origin != null && origin.cheap())) {
      return uses.apply(this);
    }
    Expr subject = varying(type, Row::subject);
    Expr body = uses.apply(origin == null ? subject : origin.coercions().adopt(subject));
    return varying(body.type, row -> row.evaluateWith(at(row), body));
  }
}
