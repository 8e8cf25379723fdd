package io.skep.core.filter;

import static io.skep.core.filter.Refusals.assertFails;
import static io.skep.core.filter.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HiveExpressionTest {
  private static final Map<String, String> MEANINGS =
      table(
          """
          text: region=[o'neil é世😀]
          operators: (n<9 & n<=300 & n>-70000 & n<=5 & region<>[x])
          or-not: (region<>[eu] | n null | day not null)
          in: (region=[us] | region=[] | region=[us])
          between: (day>=2024-01-02 & day<=2024-01-31)
          not-between: (n<1 | n>5)
          integers: (a=-3 & b=-300 & c=-9223372036854775808)
          floats: (a=1.5 & b=-0.1)
          decimal: (a=-12.5 | a=1234567890123456789012345678901234.5678)
          decimal-equal: a=0
          boolean: (a=true & b<>true)
          characters: (a=[ab] & b=[cd])
          timestamp: (a=2024-01-02T03:04:05.678 | a=2024-01-02T00:00 | a=1960-01-02T03:04)
          instant: a=2024-01-02T02:04:05
          binary: a=[ab]
          date-as-text: day<[2024-01-02]
          default-partition: n=[__HIVE_DEFAULT_PARTITION__]
          struct-in: ((region=[eu] & n=1) | (region=[us] & n=2))
          fixed-list: region=[eu]
          widened: (a=1 & b=[x] & c<2 & d<2)
          between-each-type: ((a>=[a] & a<=[b]) | (a>=1 & a<=2) | (a>=1 & a<=2) | (a>=1 & a<=2) \
          | (a>=1.0 & a<=2.0) | (a>=1.0 & a<=2.0) | (a>=1.5 & a<=2) | (a>=[a] & a<=[b]) \
          | (a>=[a] & a<=[b]) | (a>=2024-01-02T03:04:05 & a<=2024-01-03T00:00))
          """);

  private static final Map<String, String> UNSUPPORTED =
      table(
          """
          upper: GenericUDFUpper
          like: the function like
          mixed-types: a comparison of the string key region with 5
          two-columns: in place of a constant
          """);

  record Stream(String release, String name, byte[] bytes) {
    @Override
    public String toString() {
      return release + " " + name;
    }
  }

  static List<Stream> streams() throws IOException {
    try (InputStream file = HiveExpressionTest.class.getResourceAsStream("expressions.tsv")) {
      return new String(file.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .map(line -> line.split("\t"))
          .map(cells -> new Stream(cells[0], cells[1], Base64.getDecoder().decode(cells[2])))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("streams")
  void readsWhatHiveWrote(Stream stream) {
    if (UNSUPPORTED.containsKey(stream.name())) {
      assertFails(
          () -> HiveExpression.read(stream.bytes()),
          Failure.UNSUPPORTED,
          UNSUPPORTED.get(stream.name()));
    } else {
      assertThat(FilterText.of(HiveExpression.read(stream.bytes()))).isEqualTo(meaning(stream));
    }
  }

  @Test
  void damagedStreamsFailCleanly() throws IOException {
    Random random = new Random(1);
    int failures = 0;
    for (Stream stream : streams()) {
      for (int round = 0; round < 400; round++) {
        byte[] bytes = stream.bytes().clone();
        for (int flips = 1 + random.nextInt(2); flips > 0; flips--) {
          bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(round % 2 == 0 ? 256 : 24);
        }
        try {
          HiveExpression.read(bytes);
        } catch (MetastoreException e) {
          assertThat(e.failure()).isIn(Failure.REFUSED, Failure.UNSUPPORTED);
          failures++;
        }
      }
    }
    assertThat(failures).isPositive();
  }

  @Test
  void cutOrExtendedStreamIsRefused() throws IOException {
    byte[] whole = stream("4.0.1", "operators");
    for (int length = 1; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertRefused(() -> HiveExpression.read(cut), "cannot be read at byte");
    }
    assertRefused(() -> HiveExpression.read(Arrays.copyOf(whole, whole.length + 1)), "left over");
  }

  @Test
  void deepNestingIsRefused() {
    ByteArrayOutputStream stream = startOfHive2Function();
    for (int level = 0; level < 100_000; level++) {
      stream.writeBytes(new byte[] {1, 1, 0, 1}); // One element: another list.
    }
    assertRefused(() -> HiveExpression.read(stream.toByteArray()), "nested more than 200 deep");
  }

  @Test
  void sharedNodesCannotStandForAHugeTree() {
    KryoObject and = new KryoObject(KryoLayouts.UDF + "OPAnd", List.of());
    KryoObject node = new KryoObject(KryoLayouts.PLAN + "ExprNodeConstantDesc", List.of("", true));
    for (int level = 0; level < 60; level++) {
      List<Object> fields = List.of(List.of(node, node), and);
      node = new KryoObject(KryoLayouts.PLAN + "ExprNodeGenericFuncDesc", fields);
    }
    KryoObject root = node;
    assertRefused(() -> new ExpressionTranslator(1_000).translate(root), "repeats its own parts");
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/Los_Angeles", "UTC", "Asia/Kolkata", "Pacific/Fiji"})
  void hive2DateIsReadWhateverTheClientsZone(String zone) {
    LocalDate day = LocalDate.of(2024, 6, 30);
    long millis = day.atStartOfDay(ZoneId.of(zone)).toInstant().toEpochMilli();
    byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(millis).array();
    assertThat(KryoValues.readSqlDate(new KryoInput(bytes, false))).isEqualTo(day);
  }

  @Test
  void plainTextAndBothFormsOfNoFilterAreRecognised() {
    assertThat(HiveExpression.read(new byte[0])).isEqualTo(Filter.everything());
    assertThat(HiveExpression.read(new byte[] {-1})).isEqualTo(Filter.everything());
    assertThat(text("n > 1 and s = 'a%2Fb'")).isEqualTo("(n>1 & s=[a%2Fb])");
    assertFails(() -> text("s like 'a.'"), Failure.UNSUPPORTED, "LIKE");
  }

  @Test
  void msckNamesExactDirectories() {
    assertThat(text("(s='a%2Fb' AND n='01') OR (s='c' AND n='2')"))
        .isEqualTo("((s exactly a/b & n exactly 01) | (s exactly c & n exactly 2))");
  }

  @Test
  void aMissingOrBlankExpressionIsRefused() {
    assertRefused(() -> HiveExpression.read(null), "missing");
    assertRefused(() -> text(" "), "expected a literal");
    assertRefused(() -> HiveExpression.read(new byte[] {-1, -1}), "neither Kryo nor UTF-8");
  }

  /** Hive 2.3's timestamps are instants, which are read in this machine's zone. */
  private static String meaning(Stream stream) {
    String meaning = MEANINGS.get(stream.name());
    if (!stream.release().startsWith("2")) {
      return meaning;
    }
    return Pattern.compile("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+")
        .matcher(meaning)
        .replaceAll(
            time -> {
              Instant instant = LocalDateTime.parse(time.group()).toInstant(ZoneOffset.UTC);
              return instant.atZone(ZoneId.systemDefault()).toLocalDateTime().toString();
            });
  }

  private static ByteArrayOutputStream startOfHive2Function() {
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    stream.writeBytes(new byte[] {1, 1, 0});
    stream.writeBytes("java.util.ArrayLis".getBytes(UTF_8));
    stream.writeBytes(new byte[] {(byte) ('t' | 0x80), 1});
    return stream;
  }

  private static byte[] stream(String release, String name) throws IOException {
    return streams().stream()
        .filter(stream -> stream.release().equals(release) && stream.name().equals(name))
        .findFirst()
        .orElseThrow()
        .bytes();
  }

  private static String text(String filter) {
    return FilterText.of(HiveExpression.read(filter.getBytes(UTF_8)));
  }

  private static Map<String, String> table(String lines) {
    Map<String, String> table = new HashMap<>();
    lines.lines().map(line -> line.split(": ", 2)).forEach(row -> table.put(row[0], row[1]));
    return table;
  }
}
