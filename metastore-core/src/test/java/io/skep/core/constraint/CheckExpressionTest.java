package io.skep.core.constraint;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckExpressionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          DAY > 0 and `Day`<9           | d     | d > 0 and `d`<9
          day(day) = days               | d     | day(d) = days
          day <> 'day' or "it\\"s day"  | d     | d <> 'day' or "it\\"s day"
          s.day = day.s                 | d     | s.day = d.s
          day < x + interval '1' day    | d     | d < x + interval '1' day
          day < interval 1 day          | d     | d < interval 1 day
          extract(day from day) = 1     | d     | extract(day from d) = 1
          day > 0                       | order | `order` > 0
          day > 0                       | a`b c | `a``b c` > 0
          day = 'open                   | d     | d = 'open
          """)
  void renamesOnlyTheColumn(String before, String name, String after) {
    assertThat(new CheckExpression(before).renaming("day", name)).isEqualTo(after);
  }

  @Property(seed = "1", tries = 1_000)
  void textWithoutTheColumnIsUntouched(@ForAll("noise") String text) {
    assertThat(new CheckExpression(text).renaming("day", "d")).isEqualTo(text);
  }

  @Provide
  Arbitrary<String> noise() {
    return Arbitraries.strings().withChars("`'\"\\(. a1").ofMaxLength(10);
  }
}
