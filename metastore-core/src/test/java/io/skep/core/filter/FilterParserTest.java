package io.skep.core.filter;

import static io.skep.core.filter.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          a = "x" or b = 'y' AND c == 1       => (a=[x] | (b=[y] & c=1))
          (a <> 1 Or (a != -2)) and b >= - 3  => ((a<>1 | a<>-2) & b>=-3)
          5 < n and "x" >= s                  => (n>5 & s<=[x])
          n between 1 and 5 and s = ''        => (n>=1 & n<=5 & s=[])
          n not between 1 and 5               => (n<1 | n>5)
          (n) in (1, 2)                       => (n=1 | n=2)
          ((n) NOT IN (1, 2)) or n in (3)     => ((n<>1 & n<>2) | n=3)
          (struct(a, b)) in (const struct(1, 'x'), struct(2, 'y')) => ((a=1 & b=[x]) | (a=2 & b=[y]))
          (struct(a, b)) not in (const struct(1, 2)) => (a<>1 | b<>2)
          d = 2024-01-31 or d = date2024-01-30 => (d=2024-01-31 | d=2024-01-30)
          date = DATE '2024-01-31'            => date=2024-01-31
          DATE'2024-01-31' > date             => date<2024-01-31
          t < 2024-01-31 10:00:00             => t<2024-01-31 10:00:00
          t < timestamp "2024-01-31 10:00:00.5" => t<2024-01-31 10:00:00.5
          flag = true and false != other      => (flag=true & other<>false)
          `odd ``name` = 1.5e3 and 1st = 2    => (odd `name=1.5e3 & 1st=2)
          s = "a\\"b" and t = 'it''s'         => (s=[a\\"b] & t=[it''s])
          s like "a.*" and s not like 'b%'    => (s like a.* & s unlike b%)
          not (a is null or b is not null)    => (a not null & b null)
          """)
  void readsEveryReleasesForms(String text, String expected) {
    assertThat(FilterText.of(Filter.parse(text))).isEqualTo(expected);
  }

  @Test
  void noTextMeansEverything() {
    assertThat(Filter.parse(null)).isEqualTo(Filter.everything());
    assertThat(Filter.parse(" \n")).isEqualTo(Filter.everything());
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "->",
      quoteCharacter = '~',
      textBlock =
          """
          a =                 -> position 4: expected a literal but found the end
          a = 1 b = 2         -> position 7: expected AND, OR or the end
          a = 'x              -> position 5: the quote is never closed
          (a = 1              -> position 7: expected ')'
          a = 1; drop         -> position 6: unexpected ;
          a = b               -> position 5: expected a literal
          a <=> 1             -> position 3: expected one of
          a like 5            -> position 8: expected a quoted pattern
          invalid filter      -> position 9: expected a comparison
          d = 2024-02-30      -> position 5: 2024-02-30 is not a date
          (struct(a, b)) in (struct(1)) -> position 20: the struct has 1 values for 2 keys
          """)
  void refusalGivesPositionAndCause(String text, String message) {
    assertRefused(() -> Filter.parse(text), message);
  }

  @Test
  void nestingIsLimited() {
    int depth = FilterParser.MAX_PARENTHESES;
    Filter chain = Filter.parse("(".repeat(depth) + "a = 1" + " or a = 1)".repeat(depth));
    assertThat(((Filter.Any) chain).terms()).hasSize(depth + 1);
    assertRefused(
        () -> Filter.parse("(".repeat(depth) + "a = 1" + " or a = 1) and a = 1".repeat(depth)),
        "alternate more than 100 levels deep");
    assertRefused(() -> Filter.parse("(".repeat(1_000_000)), "nested more than 5000 deep");
    assertRefused(() -> Filter.parse("not (".repeat(1_000_000)), "nested more than 5000 deep");
  }

  @Property(seed = "1", tries = 3_000)
  void anyTokensParseOrAreRefused(@ForAll("tokens") List<String> tokens) {
    try {
      Filter filter = Filter.parse(String.join(" ", tokens));
      assertThat(filter.negate().negate()).isEqualTo(filter);
    } catch (MetastoreException e) {
      assertThat(e.failure()).isEqualTo(Failure.REFUSED);
      assertThat(e).hasMessageContaining("at position");
    }
  }

  @Provide
  Arbitrary<List<String>> tokens() {
    String all =
        "a=1 a ( ) , = < - 1 'x' ' ` \\ and or not in like between struct date is null true";
    return Arbitraries.of(all.split(" ")).list().ofMaxSize(8);
  }
}
