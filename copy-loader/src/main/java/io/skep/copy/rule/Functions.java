package io.skep.copy.rule;

import static java.util.Objects.requireNonNull;

import io.skep.core.model.Caller;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** The functions that one load's expressions may call. */
final class Functions {
  static final int ANY_NUMBER = Integer.MAX_VALUE;

  /** Each of them is compared with each. */
  private static final int MAX_UNTYPED = 20;

  private record Definition(int least, int most, Function<List<Expr>, Expr> compiler) {}

  private final Map<String, Definition> byName = new HashMap<>();

  Functions(Instant now, Caller caller) {
    this(now, caller, ZoneOffset.UTC);
  }

  /** A timestamp is the time on the clocks of the zone. */
  Functions(Instant now, Caller caller, ZoneId zone) {
    Expr user = Expr.constant(ValueType.STRING, caller.userName());
    Expr uuid = Expr.varying(ValueType.STRING, row -> UUID.randomUUID().toString());
    define("current_user logged_in_user", 0, 0, none -> user);
    define("uuid", 0, 0, none -> uuid);
    define("size", 1, 1, given -> Cells.size(given.get(0)));
    define("array_contains", 2, 2, given -> Cells.arrayContains(given.get(0), given.get(1)));
    defineConditionals();
    StringFunctions.defineIn(this);
    NumberFunctions.defineIn(this);
    DateFunctions.defineIn(this, now.atZone(zone));
  }

  Expr call(String name, List<Expr> arguments) {
    Definition definition = byName.get(name);
    if (definition == null) {
      throw new Unevaluable("the function " + name + " is not supported");
    }
    if (arguments.size() < definition.least() || arguments.size() > definition.most()) {
      throw new Unevaluable(name + " is not supported with " + arguments.size() + " arguments");
    }
    return definition.compiler().apply(arguments);
  }

  Set<String> names() {
    return Set.copyOf(byName.keySet());
  }

  /** Spaces separate a function's names. */
  void define(String names, int least, int most, Function<List<Expr>, Expr> compiler) {
    for (String name : names.split(" ", -1)) {
      byName.put(name, new Definition(least, most, compiler));
    }
  }

  /** Defines a function that gives NULL if any argument is NULL. */
  void define(String names, int least, List<Kind> kinds, ValueType result, Arguments.Body body) {
    define(names, least, kinds.size(), given -> Arguments.call(given, kinds, result, body));
  }

  private void defineConditionals() {
    define("if", 3, 3, given -> Logic.choose(given.subList(0, 1), given.subList(1, 3)));
    define("coalesce", 1, ANY_NUMBER, Logic::coalesce);
    define("nvl ifnull", 2, 2, Logic::coalesce);
    define("nullif", 2, 2, given -> given.get(0).once(value -> nullIf(value, given.get(1))));
    define("isnull", 1, 1, given -> Logic.isNull(given.get(0)));
    define("isnotnull", 1, 1, given -> Logic.not(Logic.isNull(given.get(0))));
    define("greatest", 2, ANY_NUMBER, given -> extreme(given, ">=", Collections::max));
    define("least", 2, ANY_NUMBER, given -> extreme(given, "<=", Collections::min));
  }

  private static Expr nullIf(Expr value, Expr marker) {
    return Logic.choose(
        List.of(Comparisons.compare(value, "=", marker)), List.of(Expr.NULL, value));
  }

  /** Only a comparison knows how such values are ordered. */
  private static Expr extremeOfUntyped(List<Expr> given, String beats) {
    if (given.size() > MAX_UNTYPED
        || !given.stream().allMatch(it -> requireNonNull(it.origin()).cheap())) {
      throw new Unevaluable("a CAST must say whether these values are numbers or text");
    }
    List<Expr> wins =
        given.stream()
            .map(
                one ->
                    Logic.all(
                        given.stream().map(it -> Comparisons.compare(one, beats, it)).toList()))
            .toList();
    return Logic.choose(wins, Stream.concat(given.stream(), Stream.of(Expr.NULL)).toList());
  }

  private static Expr extreme(
      List<Expr> written, String beats, BiFunction<List<Object>, Comparator<Object>, Object> pick) {
    if (written.stream().allMatch(Origin::isUntyped)) {
      return extremeOfUntyped(written, beats);
    }
    List<Expr> given = Origin.together(written);
    ValueType common = given.get(0).type();
    for (Expr one : given) {
      common = ValueType.of(Conversions.forComparison(common, one.type()));
    }
    Kind kind = common.kind();
    List<Expr> values = Conversions.unify(given.stream().map(one -> one.as(kind)).toList());
    Comparator<Object> order = Comparisons.order(kind);
    return Arguments.call(
        values, List.of(kind), values.get(0).type(), all -> pick.apply(all.values(), order));
  }
}
