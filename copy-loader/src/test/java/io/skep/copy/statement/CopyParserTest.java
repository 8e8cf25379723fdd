package io.skep.copy.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.core.model.TableKey;
import io.skep.sql.Script;
import io.skep.sql.StatementException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopyParserTest {
  private static final String START = "COPY INTO t FROM '@a' ";

  @Test
  void readsEveryClause() {
    CopyStatement statement =
        CopyParser.parse(
            """
            /* nightly */ copy into Shop."Order ""x""\" (ID, `Full name`) from '@landing/it''s'
            regex '\\.csv$' file_format 'CSV'
            (field_delimiter '\\t', escape_char '\\', null_if ('\\N', -1), skip_lines 9, skip_lines 2,
             trim_space, extract_header 'FALSE', encoding 'cp1252', on_error 'Skip_File');
            """);

    assertThat(statement)
        .isEqualTo(
            new CopyStatement(
                TableKey.of("hive", "shop", "order \"x\""),
                List.of("ID", "Full name"),
                SelectList.PLAIN,
                "@landing/it's",
                List.of(),
                "\\.csv$",
                FileFormat.CSV,
                new CopyOptions(
                    Map.of(
                        Option.FIELD_DELIMITER, "\t",
                        Option.ESCAPE_CHAR, "\\",
                        Option.SKIP_LINES, "2",
                        Option.TRIM_SPACE, "true",
                        Option.EXTRACT_HEADER, "false",
                        Option.ENCODING, "windows-1252",
                        Option.ON_ERROR, "skip_file"),
                    List.of("\\N", "-1"))));
  }

  @Test
  void delimitersTakeJavasEscapes() {
    assertThat(
            Stream.of("\\u0001", "\\001", "\\\\", "\\|", "🐝")
                .map(text -> CopyParser.parse(START + "(FIELD_DELIMITER '" + text + "')"))
                .map(statement -> statement.options().values().get(Option.FIELD_DELIMITER)))
        .containsExactly("\1", "\1", "\\", "|", "🐝");
  }

  @Test
  void readsEveryKindOfItem() {
    CopyStatement statement =
        select(
            """
            Name, "Unit price", date, $2, 'it''s', -1.5e3, TRUE, NULL, DATE '2024-03-01',
            CAST($1 AS DECIMAL(9, 2)), (x)::int::timestamp with time zone, m::MAP<STRING, INT>,
            metadata$filename, INPUT_FILE_NAME()
            """);

    assertThat(statement.columns()).isEmpty();
    assertThat(statement.select().items().stream().map(SelectList.Item::value))
        .containsExactly(
            new Selected.Named("Name"),
            new Selected.Named("Unit price"),
            new Selected.Named("date"),
            new Selected.Numbered(2),
            new Selected.Constant("it's", true),
            new Selected.Constant("-1.5e3", false),
            new Selected.Constant("true", false),
            new Selected.Constant(null, false),
            new Selected.Cast(new Selected.Constant("2024-03-01", true), Types.DateType.get()),
            new Selected.Cast(new Selected.Numbered(1), Types.DecimalType.of(9, 2)),
            new Selected.Cast(
                new Selected.Cast(new Selected.Named("x"), Types.IntegerType.get()),
                Types.TimestampType.withZone()),
            new Selected.Cast(
                new Selected.Named("m"),
                Types.MapType.ofOptional(1, 2, Types.StringType.get(), Types.IntegerType.get())),
            new Selected.FileName(),
            new Selected.FileName());
    assertThat(select("*").select().isEmpty()).isTrue();
  }

  @Test
  void aliasesAreTheColumnListUnlessThereIsOne() {
    assertThat(select("$2 AS Total, Id, CAST(day AS DATE), n::int AS m").columns())
        .containsExactly("Total", "Id", "day", "m");
    assertThat(CopyParser.parse("COPY INTO t (a, b) FROM (SELECT $1 AS z, $2 FROM '@a')").columns())
        .containsExactly("a", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          a, b + AS c          # syntax error
          DISTINCT a           # syntax error
          a b                  # column 28: syntax error at "b"
          a + 1 AS 'c'         # expected a name
          (a + 1)::money       # column 35: there is no type named money
          METADATA$SIZE        # there is no METADATA$SIZE
          a::money             # column 29: there is no type named money
          $0                   # numbered from $1
          *, a + 1             # * fills columns by name, so a + 1 needs AS
          *, a, *              # * is given twice
          $1 AS a, $2          # $2 needs AS
          a, $1 AS a           # the column a is given twice
          a,                   # expected an expression
          """)
  void refusesItemsByName(String items, String message) {
    assertThatThrownBy(() -> select(items))
        .isInstanceOf(StatementException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          COPY INTO t AT BRANCH dev FROM '@a'                   # AT BRANCH is not supported
          COPY INTO t FROM 's3://key:secret@bucket'             # written '@source/path'
          COPY INTO t (a, a) FROM '@a'                          # given twice
          COPY INTO t (a) FROM (SELECT a, b FROM '@a')          # has 1 names, but the SELECT has 2
          COPY INTO t FROM (SELECT a FROM '@a' ORDER BY a)      # ORDER BY a is not supported
          COPY INTO t FROM (SELECT a FROM '@a' WHERE a LIMIT 1) # LIMIT 1 is not supported
          COPY INTO t FROM (SELECT a)                           # expected "," or FROM
          COPY INTO t FROM (SELECT a FROM '@a'                  # expected ")"
          COPY INTO t FROM '@a                                  # this ' is never closed
          FILE_FORMAT 'xml'                                     # not 'xml'
          FILES ('a') REGEX 'b'                                 # expected "(", FILE_FORMAT or the end
          REGEX '(?=a)'                                         # REGEX cannot be used
          REGEX '((a{1000}){1000}){1000}'                       # it repeats too much
          REGEX '((a{999})\\Q\\E{999})\\Q\\E{999}'              # it repeats too much
          (FORCE = true)                                        # column 30: syntax error at "="
          (HEADER true)                                         # no option HEADER. The options are
          FILE_FORMAT 'json' (SKIP_LINES 1)                     # SKIP_LINES does not apply to JSON
          FILE_FORMAT 'parquet' (NULL_IF (''))                  # NULL_IF does not apply to PARQUET
          (FORCE 'yes')                                         # must be true or false, not 'yes'
          (ON_ERROR)                                            # ON_ERROR needs a value
          (ON_ERROR ('abort'))                                  # takes one value
          (ON_ERROR 'ignore')                                   # 'abort', 'continue' or 'skip_file'
          (SKIP_LINES -1)                                       # a whole number
          (FIELD_DELIMITER '')                                  # 1 to 8 characters
          (FIELD_DELIMITER '","')                               # FIELD_DELIMITER and QUOTE_CHAR
          (FIELD_DELIMITER '||', RECORD_DELIMITER '|')          # RECORD_DELIMITER and FIELD_DELIMITER
          (QUOTE_CHAR '', ESCAPE_CHAR '!')                      # only inside quotes
          (FIELD_DELIMITER '\\x01')                             # unknown escape \\x
          (FIELD_DELIMITER '"')                                 # FIELD_DELIMITER and QUOTE_CHAR
          (FIELD_DELIMITER '\\n')                               # must not hold a line break
          (QUOTE_CHAR '«')                                      # one ASCII character
          (RECORD_DELIMITER '')                                 # 1 to 8 characters
          (ENCODING 'klingon')                                  # a known encoding
          (WRITER_TIME_ZONE 'Mars/Olympus')                     # a time zone
          (DECIMAL_SEPARATOR ';')                               # '.' or ','
          """)
  void refusesWithTheReason(String text, String message) {
    assertThatThrownBy(() -> CopyParser.parse(text.startsWith("COPY") ? text : START + text))
        .isInstanceOf(StatementException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("secret");
  }

  @Test
  void refusesWhatIsPastALimit() {
    String thousand = START + "FILES ('a'" + ", 'b'".repeat(999);

    assertThat(CopyParser.parse(thousand + ")").files()).hasSize(1000);
    assertThatThrownBy(() -> CopyParser.parse(thousand + ", 'c')"))
        .hasMessageContaining("at most 1000");
    assertThatThrownBy(() -> select("(".repeat(10_000) + "a")).hasMessageContaining("too deeply");
    assertThatThrownBy(() -> select("a::" + "array<".repeat(10_000)))
        .hasMessageContaining("too deeply");
    assertThatThrownBy(() -> select("a" + "::int".repeat(10_000)))
        .hasMessageContaining("at most 8 casts");
  }

  @Test
  void scriptsEndItsStringsAsItDoes() {
    String copy = START + "(ESCAPE_CHAR '\\', FIELD_DELIMITER ';')";

    assertThat(Script.split(copy + "; SHOW TABLES 'a\\';'; " + copy).statements())
        .extracting(Script.Part::text)
        .containsExactly(copy, "SHOW TABLES 'a\\';'", copy);
  }

  @Test
  void mangledStatementsParseOrAreRefusedAtAPlace() {
    List<String> words =
        List.of(
            ("COPY INTO db . t ( a , b , c ) FROM ( SELECT $1 :: map < int , date > AS x , CAST ( \"y\" AS decimal ( 9 , 2 ) ) ,"
                    + " DATE '1' FROM '@a' ) REGEX '\\d{4}' FILE_FORMAT 'csv' ( NULL_IF ( '' , - 1 ) , QUOTE_CHAR '\\' , FORCE true )")
                .split(" ", -1));
    Random random = new Random(4);
    int accepted = 0;
    for (int round = 0; round < 2000; round++) {
      List<String> mangled = new ArrayList<>(words);
      for (int edits = random.nextInt(3); edits > 0; edits--) {
        String other = words.get(random.nextInt(words.size()));
        mangled.set(random.nextInt(words.size()), other.substring(random.nextInt(2)));
      }
      String sql = String.join(" ", mangled);
      try {
        assertThat(CopyParser.parse(sql).location()).startsWith("@");
        accepted++;
      } catch (StatementException e) {
        assertThat(e.column()).as(sql).isBetween(1, sql.length() + 1);
      }
    }
    assertThat(accepted).isBetween(500, 1500);
  }

  private static CopyStatement select(String items) {
    return CopyParser.parse("COPY INTO t FROM (SELECT " + items + " FROM '@a')");
  }
}
