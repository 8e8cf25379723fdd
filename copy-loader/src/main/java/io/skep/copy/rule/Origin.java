package io.skep.copy.rule;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where a value in a load's SELECT comes from, which decides how text is read as another type.
 *
 * @param operand set if it is just a column of the file, or a path into one
 * @param parts set if it is better converted part by part: makes it anew from converted parts
 * @param untyped whether it may be a value to which the file gives no type
 * @param cheap whether it costs little to compute again
 */
record Origin(
    Coercions coercions,
    @Nullable Operand operand,
    @Nullable Function<UnaryOperator<Expr>, Expr> parts,
    boolean untyped,
    boolean cheap) {
  /** Null unless one of the values is part of a load's SELECT. */
  static @Nullable Coercions coercionsOf(List<Expr> values) {
    return values.stream()
        .map(Expr::origin)
        .filter(Objects::nonNull)
        .map(Origin::coercions)
        .findFirst()
        .orElse(null);
  }

  static boolean isUntyped(Expr value) {
    return value.origin() != null && value.origin().untyped();
  }

  /** A constant, or just a column or a path. */
  static boolean isPlain(Expr value) {
    return value.constant() || (value.origin() != null && value.origin().operand() != null);
  }

  /** Converts text in a load's SELECT to the kind of its partner. Any other value is unchanged. */
  static Expr beside(Expr value, Expr partner) {
    return value.origin() == null ? value : value.origin().coercions().beside(value, partner);
  }

  /** Converts text in a load's SELECT to the kind of the first of the values that is no text. */
  static List<Expr> together(List<Expr> values) {
    return values.stream()
        .filter(value -> value.kind() != Kind.STRING && value.kind() != Kind.NULL)
        .findFirst()
        .map(partner -> values.stream().map(value -> beside(value, partner)).toList())
        .orElse(values);
  }

  /**
   * Builds a choice among values. If that is text, each value can still be converted by its own
   * rules, so that a JSON number is not read as a string would be.
   */
  static Expr choice(List<Expr> values, boolean cheap, Function<List<Expr>, Expr> chooser) {
    Coercions coercions = coercionsOf(values);
    boolean flags = values.stream().anyMatch(value -> value.kind() == Kind.BOOLEAN);
    Expr chosen = chooser.apply(flags ? together(values) : values);
    if (coercions == null || chosen.kind() != Kind.STRING || chosen.constant()) {
      return chosen;
    }
    return chosen.from(
        new Origin(
            coercions,
            null,
            convert -> chooser.apply(values.stream().map(coercions::adopt).map(convert).toList()),
            values.stream().anyMatch(Origin::isUntyped),
            cheap));
  }
}
