package io.skep.copy.convert;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextConvertersTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          int           | +007                            | 7
          int           | -2147483648                     | -2147483648
          int           | 5.0                             | 5
          int           | 1,234,567                       | 1234567
          long          | -9223372036854775808            | -9223372036854775808
          long          | 1.2E+3                          | 1200
          decimal(9,2)  | 12,5                            | 12.50
          decimal(9,2)  | 1.234,56                        | 1234.56
          decimal(9,2)  | 1,23,456.7                      | 123456.70
          decimal(9,2)  | 1 234,5                         | 1234.50
          decimal(9,2)  | 1'234.5                         | 1234.50
          decimal(9,2)  | (.5)                            | -0.50
          decimal(9,2)  | 0,125                           | 0.13
          decimal(9,2)  | −1.235                          | -1.24
          decimal(9,2)  | 1e-999999999                    | 0.00
          decimal(2,2)  | 0                               | 0.00
          decimal(38,30)| 12345678.5                      | 12345678.500000000000000000000000000000
          double        | -0.0                            | -0.0
          double        | -inf                            | -Infinity
          float         | NaN                             | NaN
          boolean       | Yes                             | true
          date          | 2024/3/1                        | 2024-03-01
          date          | 20240301                        | 2024-03-01
          date          | 01-MAR-2024                     | 2024-03-01
          date          | Friday, March 1st, 2024         | 2024-03-01
          date          | 13.03.2024                      | 2024-03-13
          date          | 3/3/2024 12:00 AM               | 2024-03-03
          time          | 1:05 pm                         | 13:05
          time          | 23:59:59.999999                 | 23:59:59.999999
          timestamp     | 2024-03-01                      | 2024-03-01T00:00:00
          timestamp     | 1969-12-31 23:59:59.9999999     | 1969-12-31T23:59:59.999999
          timestamptz   | 2024-03-01T00:30:00+01:00       | 2024-02-29T23:30:00+00:00
          timestamptz   | 2024-03-01 00:30:00.5 -0130     | 2024-03-01T02:00:00.5+00:00
          timestamptz   | 1 Jul 2024 12:00 Europe/Paris   | 2024-07-01T10:00:00+00:00
          timestamp_ns  | 2024-03-01T12:00:00.123456789Z  | 2024-03-01T12:00:00.123456789
          uuid          | {F79C3E09677C4BBDA4793F349CB785E7} | f79c3e09-677c-4bbd-a479-3f349cb785e7
          binary        | 0x00ff                          | AP8=
          fixed[2]      | AP8=                            | AP8=
          """)
  void spellingIsUnderstood(String type, String text, String value) {
    assertThat(convert(type, text, CopyOptions.NONE)).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int          | 2147483648           | out of range
          int          | 1.5                  | whole number
          int          | 1.000                | DECIMAL_SEPARATOR
          int          | -                    | not a number
          int          | 12 34                | not a number
          long         | 9223372036854775808  | out of range
          long         | 1e999999999          | out of range
          decimal(9,2) | 1,234                | DECIMAL_SEPARATOR
          decimal(9,2) | 1,2,3                | not a number
          decimal(9,2) | 12%                  | not a number
          decimal(3,2) | 9.995                | out of range
          decimal(3,2) | 10                   | out of range
          float        | 1e39                 | out of range
          double       | 1.00000d             | not a number
          boolean      | 2                    | true or false
          date         | 03/04/2024           | DATE_FORMAT
          date         | 1/2/24               | DATE_FORMAT
          date         | 2023-02-29           | no such date
          date         | 2024-03-01 10:00     | time of day
          time         | 24:00:00             | no such date
          timestamp    | 03/04/2024 10:00     | TIMESTAMP_FORMAT
          timestamp    | 1709294400           | TIMESTAMP_FORMAT
          timestamptz  | 2024-03-01 10:00 IST | ambiguous
          timestamp_ns | 2300-01-01 00:00:00  | 2262
          fixed[2]     | 0x00                 | 1 bytes, not 2
          binary       | hello                | Base64
          """)
  void doubtIsRefusedByName(String type, String text, String words) {
    assertThatThrownBy(() -> convert(type, text, CopyOptions.NONE))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DECIMAL_SEPARATOR | ,                             | decimal(9,3) | 1,234                   | 1.234
          DECIMAL_SEPARATOR | ,                             | int          | 1.234                   | 1234
          DECIMAL_SEPARATOR | .                             | double       | 1,234                   | 1234.0
          DATE_FORMAT       | dd/mm/yy                      | date         | 3/4/24                  | 2024-04-03
          DATE_FORMAT       | YYYYMMDD HH24                 | date         | 20240403 17             | 2024-04-03
          TIME_FORMAT       | HH12.MI AMPM                  | time         | 12.30 am                | 00:30
          TIMESTAMP_FORMAT  | YYYY-MM-DD"T"HH24:MI:SS.FFFTZO| timestamptz  | 2024-03-01T01:00:00+0100| 2024-03-01T00:00:00+00:00
          TIMESTAMP_FORMAT  | DD Mon YYYY HH:MI:SS.FFF TZD  | timestamp    | 1 mar 2024 1:0:0.000001 PST | 2024-03-01T09:00:00.000001
          """)
  void optionSettlesIt(Option option, String setting, String type, String text, String value) {
    CopyOptions options = CopyOptions.NONE.with(option, setting);

    assertThat(convert(type, text, options)).isEqualTo(value);
    assertThatThrownBy(() -> convert(type, "1.2,3", options)).hasMessageContaining(option.name());
  }

  @Test
  void javasPatternsAreRefused() {
    assertThatThrownBy(
            () ->
                TextConverters.check(
                    CopyOptions.NONE.with(Option.TIMESTAMP_FORMAT, "yyyy-MM-dd HH:mm")))
        .hasMessageContainingAll("twice", "HH24:MI");
  }

  @Test
  void fastPathsAgreeWithTheJdk() {
    Random random = new Random(1);
    CopyOptions point = CopyOptions.NONE.with(Option.DECIMAL_SEPARATOR, ".");
    for (int i = 0; i < 10_000; i++) {
      BigDecimal number =
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(19));
      String text = number.toPlainString();
      assertThat(convert("double", text, point))
          .isEqualTo(String.valueOf(Double.parseDouble(text)));
      assertThat(convert("float", text, point)).isEqualTo(String.valueOf(Float.parseFloat(text)));
      int scale = random.nextInt(19);
      assertThat(convert("decimal(38," + scale + ")", text, point))
          .isEqualTo(number.setScale(scale, RoundingMode.HALF_UP).toString());
      OffsetDateTime time =
          Instant.ofEpochSecond(
                  random.nextLong(-60_000_000_000L, 250_000_000_000L),
                  random.nextInt(1_000_000) * 1000)
              .atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-60, 60)));
      assertThat(OffsetDateTime.parse(convert("timestamptz", time.toString(), point)).toInstant())
          .isEqualTo(time.toInstant());
      assertThat(convert("date", time.toLocalDate().toString(), point))
          .isEqualTo(time.toLocalDate().toString());
    }
  }

  @Test
  void anyTextIsReadOrRefused() {
    Random random = new Random(2);
    List<String> parts =
        List.of(
            "2024",
            "-",
            "03",
            "1",
            "/",
            ":",
            "T",
            " ",
            ".",
            ",",
            "e",
            "+",
            "Z",
            "(",
            ")",
            "pm",
            "Mar",
            "٣",
            "999999999999",
            "2024-03-01 10:00:00");
    int refused = 0;
    for (int i = 0; i < 30_000; i++) {
      String type =
          List.of("int", "double", "decimal(5,2)", "date", "time", "timestamp_ns").get(i % 6);
      try {
        convert(
            type,
            random.ints(random.nextInt(7), 0, parts.size()).mapToObj(parts::get).collect(joining()),
            CopyOptions.NONE);
      } catch (BadValueException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(20_000, 29_900);
  }

  private static String convert(String type, String text, CopyOptions options) {
    Vector vector = new Vector(Types.fromTypeName(type));
    new TextConverters(options, new Notes()).forType(vector.type()).add(text, vector);
    return Values.show(vector, 0);
  }
}
