package io.skep.sql.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.skep.sql.CopyInto;
import io.skep.sql.Script;
import io.skep.sql.Select;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The three SQL grammars, and the splitting of scripts. Nothing is run. See
 * docs/internals/test-suites.md.
 */
class SqlFuzzTest {
  static Stream<byte[]> seeds() {
    return Stream.of(
            """
            CREATE TABLE IF NOT EXISTS d.`t` (id bigint NOT NULL, s string DEFAULT 'a\\u0041' COMMENT "c",
              m map<string, array<struct<x: decimal(9,2)>>>, CONSTRAINT k PRIMARY KEY (id) DISABLE RELY,
              CHECK (id BETWEEN 1 AND 2 OR NOT s LIKE 'a%' AND -id * (2 + f(id)) IN (1, 2)))
            PARTITIONED BY (bucket(4, id)) TBLPROPERTIES ('k' = 'v')""",
            "ALTER TABLE t ADD CONSTRAINT f FOREIGN KEY (a) REFERENCES u (b); -- note\nSHOW TABLES;",
            "ALTER TABLE t ADD COLUMNS (s.x int FIRST, y date DEFAULT '2026-01-01' AFTER z)",
            "SELECT a.b AS c, * FROM d.t LIMIT 5",
            "CASE WHEN a IS NOT NULL THEN CAST(b AS int) ELSE 1.5 END > current_date",
            """
            COPY INTO d.t (a, b) FROM (SELECT $1, $2:x[0]::decimal(9,2) FROM @s/p/) PATTERN = '.*''s'
            FILE_FORMAT = (TYPE = CSV SKIP_HEADER = 1 NULL_IF = ('', 'N')) ON_ERROR = CONTINUE""",
            """
            WITH w AS (SELECT 1) SELECT "a", `b`, $$c$$, x'1f', count(*) /* d */ FROM w
            JOIN information_schema.tables t ON t.x ->> 'k' <= -1.5e3 WHERE a::text ? 'e''f' LIMIT 5;""",
            "(".repeat(300) + "1" + ")".repeat(300))
        .map(text -> text.getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyTextParsesOrIsRefusedAtAPlaceInIt(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    Budget.spend(
        bytes.length,
        () -> {
          Script.split(text).statements().forEach(part -> assertThat(text).contains(part.text()));
          mayFail(text, () -> parse(text));
          mayFail(text, () -> Statements.parseExpression(text));
          // Quoted, any text is one string.
          String quoted = SqlText.quoteString(text);
          assertThat(Statements.parseExpression(quoted).getStart().getText()).isEqualTo(quoted);
        });
  }

  private static void parse(String text) {
    if (CopyInto.isCopy(text)) {
      CopyInto.parse(text);
    } else if (Select.isQuery(text)) {
      mayFail(text, () -> Statements.parseQuery(text));
      checkQuery(new Select(text));
    } else {
      Statements.parse(text);
    }
  }

  /** What PostgreSQL gets must hold the very tokens that were checked, so it renders as itself. */
  private static void checkQuery(Select query) {
    assertThat(query.relations()).noneMatch(List::isEmpty);
    Select.Rendered rendered = query.render(name -> Optional.empty());
    String again;
    try {
      again = new Select(rendered.sql()).render(name -> Optional.empty()).sql();
    } catch (StatementException e) {
      throw new AssertionError("Rendered as " + rendered.sql(), e);
    }
    assertThat(again).isEqualTo(rendered.sql());
    throw Select.syntaxErrorAt(rendered.tokenAt(rendered.sql().length() / 2));
  }

  private static void mayFail(String text, Runnable work) {
    try {
      work.run();
    } catch (StatementException e) {
      String[] lines = text.split("\n", -1);
      assertThat(e.line()).isBetween(1, lines.length);
      assertThat(e.column()).isBetween(1, lines[e.line() - 1].length() + 1);
    }
  }
}
