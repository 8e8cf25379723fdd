package io.skep.core.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Makes filter texts, each with its own three-valued evaluator. Shares no code with the product.
 */
final class RandomFilters {
  static final String DEFAULT = "__HIVE_DEFAULT_PARTITION__";

  /** Truth values, ordered so that AND is the least and OR the greatest. */
  private static final int FALSE = 0;

  private static final int UNKNOWN = 1;
  private static final int TRUE = 2;

  record Case(String text, Function<List<String>, Integer> truth) {
    boolean keeps(List<String> values) {
      return truth.apply(values) == TRUE;
    }
  }

  record Key(
      String name, String type, List<String> valid, List<String> junk, Comparator<String> order) {}

  static final List<Key> KEYS =
      List.of(
          new Key(
              "n",
              "int",
              List.of("-10", "-9", "0", "1", "01", "2", "9", "10", "100"),
              List.of(DEFAULT, "abc"),
              Comparator.comparing(Integer::valueOf)),
          new Key(
              "s",
              "string",
              List.of("a", "ab", "B", "10", "9", "é", "\uFFFD", "😀", "a\0b", "x?y", DEFAULT),
              List.of(),
              (one, other) -> Arrays.compareUnsigned(one.getBytes(UTF_8), other.getBytes(UTF_8))),
          new Key(
              "d",
              "date",
              List.of("0999-12-31", "2023-12-31", "2024-01-01", "2024-02-29"),
              List.of(DEFAULT, "2023-02-29"),
              Comparator.comparing(LocalDate::parse)),
          new Key(
              "x",
              "decimal(9,3)",
              List.of("-1.25", "-1.2", "0.00", "0.05", "1.5", "1.50", "12"),
              List.of(DEFAULT),
              Comparator.comparing(BigDecimal::new)));

  private final Random random;

  RandomFilters(long seed) {
    this.random = new Random(seed);
  }

  List<String> partition() {
    return KEYS.stream()
        .map(key -> pick(Stream.concat(key.valid().stream(), key.junk().stream()).toList()))
        .toList();
  }

  Case filter(int depth) {
    return switch (random.nextInt(depth == 0 ? 4 : 9)) {
      case 0 -> comparison(pick(KEYS), pick(List.of("=", "!=", "<>", "<", "<=", ">", ">=")));
      case 1 -> in(pick(KEYS));
      case 2 -> between(pick(KEYS));
      case 3 -> defaultTest(pick(KEYS));
      case 4 -> not(filter(depth - 1));
      case 5 -> longChain(random.nextBoolean(), random.nextBoolean());
      default -> join(random.nextBoolean(), 2 + random.nextInt(3), () -> filter(depth - 1));
    };
  }

  /** Enough terms of one shape to be folded, with lists or further chains inside them. */
  private Case longChain(boolean and, boolean nested) {
    Key first = pick(KEYS);
    Key second = pick(KEYS);
    String equality = and ? "!=" : "=";
    String operator = pick(List.of("<", ">=", equality));
    Supplier<Case> inner =
        () -> join(and, nested ? 17 : 2, () -> comparison(second, nested ? operator : equality));
    return join(and, 20, () -> join(!and, List.of(comparison(first, equality), inner.get())));
  }

  private Case comparison(Key key, String operator) {
    String literal = pick(key.valid());
    IntPredicate holds =
        sign ->
            sign == 0
                ? operator.contains("=") && !operator.equals("!=")
                : operator.equals("!=") || operator.contains(sign < 0 ? "<" : ">");
    return new Case(
        key.name() + " " + operator + " " + write(key, literal),
        values -> test(key, values, literal, holds));
  }

  private Case in(Key key) {
    List<String> literals = Stream.generate(() -> pick(key.valid())).limit(3).toList();
    String list = literals.stream().map(literal -> write(key, literal)).collect(joining(", "));
    return maybeNot(
        "(" + key.name() + ") %sIN (" + list + ")",
        values ->
            literals.stream()
                .map(literal -> test(key, values, literal, sign -> sign == 0))
                .reduce(FALSE, Math::max));
  }

  private Case between(Key key) {
    String low = pick(key.valid());
    String high = pick(key.valid());
    return maybeNot(
        key.name() + " %sBETWEEN " + write(key, low) + " AND " + write(key, high),
        values ->
            Math.min(
                test(key, values, low, sign -> sign >= 0),
                test(key, values, high, sign -> sign <= 0)));
  }

  private Case defaultTest(Key key) {
    boolean equal = random.nextBoolean();
    return new Case(
        "'" + DEFAULT + (equal ? "' = " : "' != ") + key.name(),
        values -> values.get(KEYS.indexOf(key)).equals(DEFAULT) == equal ? TRUE : FALSE);
  }

  private Case maybeNot(String template, Function<List<String>, Integer> truth) {
    return random.nextBoolean()
        ? new Case(template.formatted(""), truth)
        : new Case(template.formatted("NOT "), values -> TRUE - truth.apply(values));
  }

  private static Case not(Case inner) {
    return new Case("not (" + inner.text() + ")", values -> TRUE - inner.truth().apply(values));
  }

  private static Case join(boolean and, int count, Supplier<Case> term) {
    return join(and, Stream.generate(term).limit(count).toList());
  }

  private static Case join(boolean and, List<Case> terms) {
    return new Case(
        terms.stream().map(Case::text).collect(joining(and ? " and " : " or ", "(", ")")),
        values ->
            terms.stream()
                .map(term -> term.truth().apply(values))
                .reduce(and ? Math::min : Math::max)
                .orElseThrow());
  }

  private static int test(Key key, List<String> values, String literal, IntPredicate holds) {
    String value = values.get(KEYS.indexOf(key));
    if (key.junk().contains(value)) {
      return UNKNOWN;
    }
    return holds.test(key.order().compare(value, literal)) ? TRUE : FALSE;
  }

  private String write(Key key, String literal) {
    return key.type().equals("string") || random.nextBoolean() ? "\"" + literal + "\"" : literal;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
