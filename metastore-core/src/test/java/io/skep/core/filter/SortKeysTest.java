package io.skep.core.filter;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortKeysTest {
  /** Databases hold these texts. A change here needs a migration. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          string        | 'Ab '                 | 'Ab '
          varchar(9)    | none                  | none
          char(4)       | 'ab  '                | ab
          int           | 0                     | o
          int           | -0                    | o
          INT           | 01                    | p5011
          bigint        | +1200                 | p50412
          bigint        | -1200                 | n49587~
          int           | 1.5                   |
          int           | abc                   |
          int           | none                  |
          decimal(9,3)  | 0.050                 | p4995
          decimal(9,3)  | 1e9999                |
          float         | 0.1                   | p500100000001
          double        | 0.1                   | p50010000000000000001
          double        | -Infinity             | m
          double        | Infinity              | q
          double        | NaN                   | r
          date          | 2024-1-5              | 2024-01-05
          date          | 2024-01-05 10:00:00   | 2024-01-05
          date          | 2024-02-30            |
          timestamp     | 2024-01-05 00:00:00.0 | 2024-01-05
          timestamp     | 2024-01-05 10:00:00.50 | 2024-01-05T10:00:00.5
          timestamp with local time zone | 2024-01-05 10:00:00.0 Europe/Paris | 2024-01-05T09:00:00
          boolean       | FALSE                 | 0
          boolean       | true                  | 1
          boolean       | 1                     |
          """)
  void storedFormatIsPinned(String type, String value, String expected) {
    assertThat(key(type, value)).isEqualTo(expected);
  }

  @Property(seed = "1")
  void integersKeepTheirOrder(@ForAll long one, @ForAll long other) {
    assertOrder("bigint", one, other, Long.compare(one, other));
  }

  @Property(seed = "2")
  void decimalsKeepTheirOrder(
      @ForAll("decimals") BigDecimal one, @ForAll("decimals") BigDecimal other) {
    assertOrder("decimal", one, other.toPlainString(), one.compareTo(other));
  }

  @Property(seed = "3")
  void doublesKeepTheirOrder(@ForAll long bits, @ForAll long otherBits) {
    // Adding zero turns -0.0 into 0.0, which it equals.
    double one = Double.longBitsToDouble(bits) + 0.0;
    double other = Double.longBitsToDouble(otherBits) + 0.0;
    double next = Math.nextUp(one) + 0.0;
    assertOrder("double", one, other, Double.compare(one, other));
    assertOrder("double", one, next, Double.compare(one, next));
  }

  @Property(seed = "4")
  void neighbouringFloatsDiffer(@ForAll int bits) {
    float one = Float.intBitsToFloat(bits) + 0.0f;
    float next = Math.nextUp(one) + 0.0f;
    assertOrder("float", one, next, Float.compare(one, next));
  }

  @Property(seed = "5")
  void timestampsKeepTheirOrder(
      @ForAll("times") LocalDateTime one, @ForAll("times") LocalDateTime other) {
    assertOrder("timestamp", one, other, one.compareTo(other));
  }

  @Provide
  Arbitrary<BigDecimal> decimals() {
    return Combinators.combine(
            Arbitraries.longs().between(-1_300, 1_300), Arbitraries.integers().between(-3, 3))
        .as(BigDecimal::valueOf);
  }

  @Provide
  Arbitrary<LocalDateTime> times() {
    return Combinators.combine(
            Arbitraries.of(-60_000_000_000L, 0L, 1L, 60L, 86_399L, 86_400L, 250_000_000_000L),
            Arbitraries.of(0, 1, 500_000_000, 500_000_001, 999_999_999))
        .as((second, nano) -> LocalDateTime.ofEpochSecond(second, nano, ZoneOffset.UTC));
  }

  private static void assertOrder(String type, Object one, Object other, int expected) {
    int actual = key(type, one.toString()).compareTo(key(type, other.toString()));
    assertThat(Integer.signum(actual)).isEqualTo(Integer.signum(expected));
  }

  private static String key(String type, String value) {
    return PartitionKeys.of(List.of(new FieldSchema("k", type, null)), "none")
        .sortKeys(List.of(value))
        .get(0);
  }
}
