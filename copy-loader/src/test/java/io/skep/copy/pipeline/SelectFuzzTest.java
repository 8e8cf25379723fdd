package io.skep.copy.pipeline;

import static io.skep.copy.pipeline.SelectTest.ORDERS;
import static io.skep.copy.pipeline.SelectTest.copy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skep.core.model.MetastoreException;
import io.skep.sql.StatementException;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Test;

class SelectFuzzTest {
  private static final List<String> LEAVES =
      parts(
          """
          id; price; day; note; $2; note.a; note[0]; 1; 2.5; 1e3; '7'; 'x'; NULL; TRUE;
          DATE '2024-01-01'; INTERVAL 1 DAY; METADATA$FILENAME; current_timestamp;
          9223372036854775807;
          """);

  private static final List<String> FORMS =
      parts(
          """
          (# + #); (# - #); (# * #); (# / #); (# % #); (# || #); (# < #); (# = #); (# <=> #);
          (# AND #); (NOT #); (-#); (# IN (#, #)); (# BETWEEN # AND #); (# LIKE #); (# IS NULL);
          coalesce(#, #); nullif(#, #); greatest(#, #); CASE # WHEN # THEN # END; if(#, #, #);
          round(#, 1); substr(#, #); date_add(#, #); year(#); size(#); array_contains(#, #);
          pmod(#, #); #[#]; (#).a; #::int; #::date; #::timestamptz; #::array<int>; #::variant;
          CAST(# AS DECIMAL(5, 1)); (# ) #;
          """);

  private static final List<String> TYPES =
      parts(
          """
          string; int; decimal(9,2); double; boolean; date; timestamptz; binary;
          """);

  private static List<String> parts(String text) {
    return List.of(text.split(";\\s+"));
  }

  /** Any mix of them is refused with a reason, or loads or rejects each row. */
  @Test
  void randomExpressionsNeverCrash() {
    TestLoad typed =
        new TestLoad("id:int", "price:float", "day:timestamptz", "note:string")
            .file("o.csv", ORDERS);
    typed.run("(NULL_IF ('n/a'))");
    Random random = new Random(19);
    int ran = 0;
    for (int round = 0; round < 300; round++) {
      String item = "#";
      for (int steps = 1 + random.nextInt(3); steps > 0; steps--) {
        item = item.replaceFirst("#", FORMS.get(random.nextInt(FORMS.size())));
      }
      while (item.contains("#")) {
        item =
            item.replaceFirst(
                "#", Matcher.quoteReplacement(LEAVES.get(random.nextInt(LEAVES.size()))));
      }
      TestLoad load =
          new TestLoad("v:" + TYPES.get(random.nextInt(TYPES.size())))
              .file("o.csv", ORDERS)
              .file("o.parquet", typed.firstDataFile())
              .file(
                  "o.json",
                  "{\"id\": 1, \"price\": 1e400, \"day\": null, \"note\": {\"a\": [true]}}");
      String sql =
          (round % 4 == 0 ? copy("NULL", "WHERE " + item) : copy(item, ""))
              + " (VALIDATE true, TIME_ZONE 'Europe/Oslo')";
      Throwable refusal = catchThrowable(() -> load.runStatement(sql));
      if (refusal == null) {
        ran++;
      } else {
        assertThat(refusal)
            .as(sql)
            .isInstanceOfAny(StatementException.class, MetastoreException.class);
      }
    }
    assertThat(ran).isGreaterThan(30);
  }
}
