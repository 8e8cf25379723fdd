package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.junit.jupiter.api.Test;

/** Whatever a column holds, its inferred type gives every number back. */
class InferencePropertyTest {
  private static final CopyOptions EXACT =
      CopyOptions.NONE.withDecimalPoint().with(Option.ON_ROUNDING, "error");

  @Test
  void noValueIsLostOrRefused() {
    Random random = new Random(1);
    Set<Type.TypeID> seen = EnumSet.noneOf(Type.TypeID.class);
    for (int round = 0; round < 3_000; round++) {
      List<String> values =
          Stream.generate(() -> number(random)).limit(1 + random.nextInt(3)).toList();
      Type type = infer(values);
      seen.add(type.typeId());

      values.forEach(value -> assertKept(value, type, EXACT));
      assertThat(infer(values.stream().sorted().toList())).isEqualTo(type);
    }
    assertThat(seen).hasSize(4);
  }

  @Test
  void whatTheGuardLetsThroughIsKept() {
    Random random = new Random(2);
    int refused = 0;
    for (int round = 0; round < 3_000; round++) {
      Type type = infer(List.of(number(random)));
      try {
        assertKept(number(random), type, EXACT.with(Option.SAMPLED, "true"));
      } catch (BadValueException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(300, 2_700);
  }

  @Test
  void anyTextGetsATypeThatReadsIt() {
    Random random = new Random(3);
    List<String> parts =
        List.of(
            "2024", "-", "03", "1", "0", ":", "30", " ", "T", "Z", "+", ".", ",", "e", "Mar", "pm",
            "NaN");
    for (int round = 0; round < 20_000; round++) {
      String value =
          random
              .ints(1 + random.nextInt(9), 0, parts.size())
              .mapToObj(parts::get)
              .collect(joining())
              .strip();
      if (!value.isEmpty()) {
        Vector out = new Vector(infer(List.of(value)));
        new TextConverters(EXACT.with(Option.DATE_ORDER, "dmy"), new Notes())
            .forType(out.type())
            .add(value, out);
        assertThat(out.size()).isOne();
      }
    }
  }

  private static void assertKept(String value, Type type, CopyOptions options) {
    Vector out = new Vector(type);
    new TextConverters(options, new Notes()).forType(type).add(value, out);
    if (type.typeId() == Type.TypeID.STRING) {
      assertThat(Values.show(out, 0)).isEqualTo(value);
      return;
    }
    BigDecimal written = new BigDecimal(value);
    BigDecimal stored = NumberCasts.decimal(out, 0);
    if (stored.compareTo(written) != 0
        && type.typeId() == Type.TypeID.DOUBLE
        && value.contains("e")) {
      stored = new BigDecimal(stored.doubleValue()).round(new MathContext(written.precision()));
    }
    assertThat(stored).as("%s as %s", value, type).isEqualByComparingTo(written);
    assertThat(value).doesNotMatch("-?0\\d.*");
  }

  private static Type infer(List<String> values) {
    FieldEvidence records = FieldEvidence.ofRecords(EXACT, null);
    Evidence.Cells cells = new Evidence(records, 0, EXACT).header(List.of("v")).get(0);
    for (String value : values) {
      byte[] text = value.getBytes(UTF_8);
      cells.text(text, 0, text.length, new NumberSpellings(EXACT, false, null));
    }
    return records.members().get(0).type();
  }

  private static String number(Random random) {
    if (random.nextInt(8) == 0) {
      return String.valueOf(random.nextGaussian()).toLowerCase(Locale.ROOT);
    }
    return (random.nextBoolean() ? "-" : "")
        + digits(random)
        + (random.nextBoolean() ? "." + digits(random) : "")
        + (random.nextInt(6) == 0
            ? "e%+d".formatted(random.nextInt(-340, 340) >> random.nextInt(8))
            : "");
  }

  private static String digits(Random random) {
    return random
        .ints(1 + random.nextInt(random.nextBoolean() ? 4 : 22), 0, 10)
        .mapToObj(String::valueOf)
        .collect(joining());
  }
}
