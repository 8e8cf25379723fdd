package io.skep.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.sql.grammar.StatementParser.CreateDatabaseContext;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class StatementsTest {
  private static final List<String> WORDS =
      List.of(
          ("CREATE TABLE t ( a INT , b ) CHECK NOT NULL DEFAULT 1 + 'x' ARRAY < > . ; CONSTRAINT KEY"
                  + " PRIMARY SHOW ALTER ADD CASE WHEN ` \" /* $$ SELECT FROM AND IN")
              .split(" "));

  @Test
  void errorListsAllThatCouldHaveFollowed() {
    assertThatThrownBy(() -> Statements.parse("DROP DATABASE a\n  CASCAD"))
        .hasMessage(
            "line 2, column 3: syntax error at \"CASCAD\": expected \".\", CASCADE, RESTRICT or the end of the statement");
    assertThatThrownBy(() -> Statements.parse("CREATE TABLE t (a"))
        .hasMessage("line 1, column 18: syntax error at the end of the statement: expected a type");
    assertThatThrownBy(() -> Statements.parse(""))
        .hasMessageContaining("expected SELECT, COPY, LIST, ALTER");
  }

  @Test
  void deepNestingIsRefusedAndLongChainsAreNot() {
    for (String opener : List.of("(", "NOT ", "- ", "f(", "CASE WHEN ")) {
      assertThatThrownBy(() -> Statements.parseExpression(opener.repeat(50_000) + "1"))
          .isInstanceOf(StatementException.class);
    }
    assertThat(Statements.parseExpression("a = 1" + " OR a = 1".repeat(5_000)).conjunction())
        .hasSize(5_001);
  }

  @Property(seed = "1", tries = 300)
  void quotedNamesAndStringsReadBack(
      @ForAll
          @StringLength(min = 1, max = 8)
          @CharRange(from = 'a', to = 'z')
          @Chars({'`', '"', '\'', '\\', ';', ' ', '蜂'})
          String name,
      @ForAll @StringLength(max = 12) @CharRange(from = 0, to = 0xa0) @Chars({'\\', '\'', '"', '%'})
          String text) {
    String sql =
        "CREATE DATABASE " + SqlText.quoteName(name) + " COMMENT " + SqlText.quoteString(text);

    Script script = Script.split(sql + ";" + sql);

    assertThat(script.statements()).map(Script.Part::text).containsExactly(sql, sql);
    CreateDatabaseContext parsed = (CreateDatabaseContext) Statements.parse(sql);
    assertThat(SqlText.parts(parsed.name())).containsExactly(name);
    assertThat(SqlText.string(parsed.databaseClause(0).comment)).isEqualTo(text);
  }

  @Property(seed = "2", tries = 500)
  void anyTextParsesOrIsRefusedWithItsPlace(
      @ForAll @Size(max = 12) List<@IntRange(max = 1000) Integer> picks) {
    String sql =
        "CREATE TABLE t (a "
            + picks.stream().map(i -> WORDS.get(i % WORDS.size())).collect(joining(" "));
    try {
      assertThat(Statements.parse(sql)).isNotNull();
    } catch (StatementException e) {
      assertThat(e.reason()).containsAnyOf("expected", "never closed");
      assertThat(e.column()).isBetween(1, sql.length() + 1);
    }
  }

  @Test
  void scriptKnowsEachDialectsStrings() {
    Script script = Script.split("SELECT '\\'; ;\nSHOW TABLES '\\';'; SELECT 'a; b");

    assertThat(script.statements())
        .containsExactly(
            new Script.Part("SELECT '\\'", 1, 1),
            new Script.Part("SHOW TABLES '\\';'", 2, 1),
            new Script.Part("SELECT 'a; b", 2, 20));
    assertThat(script.terminated()).isFalse();
    assertThat(Script.split("SELECT 1; -- done").terminated()).isTrue();
  }

  @Test
  void renderingLeavesPostgresNothingToReadDifferently() {
    Select query =
        new Select("SELECT a/*x*/.b, e 'a\\', E'a'\n'b\\', 1-/**/-2, `c\"`, x'1F' ?| $$'$$");

    assertThat(query.render(name -> Optional.empty()).jdbc().strip())
        .isEqualTo("SELECT a . b , e 'a\\' , E'a' 'b\\' , 1 - - 2 , \"c\"\"\" , x'1F' ??| ''''");
  }
}
