package io.skep.copy.rule;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.schema.TestPostgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * Random conditions on random rows, in the part of the language where PostgreSQL and Hive agree.
 */
class PostgresOracleTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "i", Types.LongType.get()),
          optional(2, "j", Types.LongType.get()),
          optional(3, "d", Types.DecimalType.of(9, 2)),
          optional(4, "w", Types.DecimalType.of(30, 1)),
          optional(5, "s", Types.StringType.get()),
          optional(6, "b", Types.BooleanType.get()),
          optional(7, "born", Types.DateType.get()),
          optional(8, "ts", Types.TimestampType.withoutZone()));
  private static final String COLUMNS =
      "i bigint, j bigint, d decimal(9,2), w decimal(30,1), s text, b boolean, born date, ts timestamp";
  private static final List<String> CELLS =
      List.of(
          "-2|0|1|3",
          "-1|0|3",
          "-1.50|0.00|1.00|2.55",
          "-1.5|0.0|3.0",
          "|a|ab|abab|B| a |a😀|aＡ",
          "true|false",
          "2024-01-31|2024-02-29|1969-12-31",
          "2024-01-31 00:00:00|2024-02-29 12:30:00.5|1969-12-31 23:59:59.999999");

  /** Each $ and its letter stand for an expression: Condition, Number, String, Time or Operator. */
  private static final Map<Character, String> LEAVES =
      Map.of(
          'C', "b|true|false|cast(null as boolean)",
          'N', "i|j|d|w|i|d|0|1|3|2.55|1.005|(-1.5)|cast(null as bigint)",
          'S', "s|s|'a'|''|'ab'|'a%'|'_b%'|'%a%b'|'a_'|'aＡ'",
          'T',
              "born|ts|date '2024-02-29'|timestamp '2024-01-31 00:00:00'|timestamp '2024-02-29 12:30:00.5'",
          'O', "=|<>|<|<=|>|>=");

  private static final Map<Character, String> BRANCHES =
      Map.of(
          'C',
          "($C and $C)|($C or $C and not $C)|($N $O $N)|($N $O $N)|($S $O $S)|($T $O $T)|($N between $N and $N)"
              + "|($T not between $T and $T)|($N in ($N, $N))|($S not in ($S, $S))|($S like $S)|($N is null)|($C is not true)"
              + "|($C is false)|($N is distinct from $N)|($C = $C)|coalesce($C, $C)",
          'N',
          "($N + $N * $N)|($N - $N - $N)|(- $N)|($N % nullif($N, 0))|abs($N)|coalesce($N, $N)|cast(length($S) as bigint)"
              + "|case when $C then $N else $N end|case $N when $N then $N when $N then $N end|round(d, 1)|floor(d)|ceil(w)"
              + "|cast($N as decimal(30,1))|extract(year from $T)|extract(month from $T)",
          'S',
          "($S ¦¦ $S)|trim($S)|substr($S, 2, 2)|replace($S, $S, $S)|reverse($S)|lpad($S, 3, 'xy')|nullif($S, $S)",
          'T',
          "($T + interval '1' month)|($T - interval '12' hour)|cast($T as date)|coalesce($T, $T)");

  private final Random random = new Random(7);

  @Test
  void conditionsAgree() throws SQLException {
    List<String> rows =
        Stream.generate(
                () ->
                    CELLS.stream()
                        .map(cells -> random.nextInt(6) == 0 ? "NULL" : pick(cells))
                        .collect(joining("|")))
            .limit(40)
            .toList();
    Row row = new Row(Rows.of(SCHEMA, rows).columns());
    String url = TestPostgres.database("TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'");
    Set<@Nullable Object> outcomes = new HashSet<>();
    try (Connection connection = DriverManager.getConnection(url);
        Statement postgres = connection.createStatement()) {
      postgres.execute("CREATE TABLE t (" + COLUMNS + ", n serial)");
      for (String cells : rows) {
        postgres.execute(
            "INSERT INTO t VALUES "
                + ("('" + cells.replace("|", "','") + "')").replace("'NULL'", "NULL"));
      }
      for (int i = 0; i < 1_000; i++) {
        String text = expand(pick(BRANCHES.get('C')), 2).replace('¦', '|');
        Expr condition = Rows.compile(SCHEMA, text);
        try (ResultSet expected = postgres.executeQuery("SELECT " + text + " FROM t ORDER BY n")) {
          for (int index = 0; expected.next(); index++) {
            row.moveTo(index);
            assertThat(condition.at(row))
                .as("%s on %s", text, rows.get(index))
                .isEqualTo(expected.getObject(1));
            outcomes.add(expected.getObject(1));
          }
        }
      }
    }
    assertThat(outcomes).containsExactlyInAnyOrder(true, false, null);
  }

  private String expand(String template, int depth) {
    return Pattern.compile("\\$(.)")
        .matcher(template)
        .replaceAll(
            hole -> {
              char kind = hole.group(1).charAt(0);
              boolean leaf = depth == 0 || kind == 'O' || random.nextBoolean();
              return leaf ? pick(LEAVES.get(kind)) : expand(pick(BRANCHES.get(kind)), depth - 1);
            });
  }

  private String pick(String choices) {
    String[] all = choices.split("\\|", -1);
    return all[random.nextInt(all.length)];
  }
}
