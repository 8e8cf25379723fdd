package io.skep.copy.rule;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLCheckConstraint;
import org.apache.hadoop.hive.metastore.api.SQLDefaultConstraint;
import org.apache.hadoop.hive.metastore.api.SQLNotNullConstraint;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowRulesTest {
  private static final Schema PAIR =
      new Schema(
          optional(1, "low", Types.LongType.get()), optional(2, "high", Types.LongType.get()));

  private final SQLAllTableConstraints constraints = new SQLAllTableConstraints();

  @Test
  void aCheckRejectsOnlyWhatMakesItFalse() {
    check("high", "low <= high", true);

    assertThat(errors(PAIR, "1|2", "3|2", "NULL|2"))
        .containsExactly(
            "f, line 2, column high, value '2': it violates the CHECK constraint ck (low <= high), with low = 3");
  }

  @Test
  void anOverflowRejectsItsRow() {
    check(null, "low * 2 > 0", true);

    assertThat(errors(PAIR, "9223372036854775807|0", "1|0"))
        .containsExactly(
            "f, line 1, column low, value '9223372036854775807': the CHECK constraint ck (low * 2 > 0) cannot be computed for it: long overflow");
  }

  @Test
  void notNullNamesItsConstraint() {
    notNull("low", true);

    assertThat(errors(PAIR, "1|NULL", "NULL|1"))
        .containsExactly(
            "f, line 2, column low, value 'NULL': it violates the NOT NULL constraint nn");
  }

  @Test
  void disabledConstraintsAreIgnored() {
    notNull("low", false);
    check(null, "mystery(low)", false);
    withDefault("low", "mystery()", false);
    constraints.addToPrimaryKeys(new SQLPrimaryKey("db", "t", "low", 1, "pk", false, false, true));

    assertThat(errors(PAIR, "NULL|1", "1|1", "1|1")).isEmpty();
    assertThat(filled(PAIR.findField("low"))).containsOnly("NULL");
  }

  @Test
  void requiredPartsCountOnlyWhereTheirParentExists() {
    Types.StructType home = Types.StructType.of(required(4, "zip", Types.StringType.get()));
    Schema schema =
        new Schema(
            required(1, "id", Types.IntegerType.get()),
            optional(2, "homes", Types.ListType.ofOptional(3, home)),
            optional(
                5,
                "m",
                Types.MapType.ofRequired(
                    6,
                    7,
                    Types.StringType.get(),
                    Types.ListType.ofRequired(8, Types.LongType.get()))));
    Batch batch =
        Rows.of(
            schema,
            List.of(
                "1|NULL|NULL",
                "2|[null,{\"zip\":\"a\"}]|{\"a\":[]}",
                "NULL|[]|{}",
                "4|[{\"zip\":\"a\"},{}]|{}",
                "5|[]|{\"a\":null}",
                "6|[]|{\"a\":[1,null]}",
                "7|[]"));
    batch.column(2).child(0).addNull();
    batch.column(2).child(1).addNested();
    batch.column(2).addNested();

    rules(schema).check(batch);

    assertThat(batch.errors())
        .extracting(error -> error.line() + " " + error.column())
        .containsExactly(
            "3 id", "4 homes.element.zip", "5 m.value", "6 m.value.element", "7 m.key");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          int          | -1                               | -1
          long         | 2 * 21L                          | 42
          decimal(9,3) | 100BD                            | 100.000
          decimal(9,3) | CAST( 1.2345 AS decimal(9,2))    | 1.230
          float        | 0.1                              | 0.1
          string       | 'it''s '                         | "it's "
          string       | ''                               | ""
          string       | CURRENT_USER()                   | ann
          boolean      | TRUE                             | true
          date         | '2024-02-29'                     | 2024-02-29
          date         | TIMESTAMP'2024-02-29 23:00:00'   | 2024-02-29
          timestamptz  | DATE'2024-02-29'                 | 2024-02-29T00:00:00+00:00
          time         | TIME '09:30:00'                  | 09:30
          binary       | CAST('ab' AS BINARY)             | YWI=
          variant      | NULL                             | NULL
          """)
  void aDefaultIsStoredAsItsColumnsType(String type, String text, String shown) {
    withDefault("v", text, true);

    assertThat(filled(optional(1, "v", Types.fromTypeName(type)))).containsOnly(shown);
  }

  @Test
  void aDefaultComesBeforeTheWriteDefault() {
    Types.NestedField column =
        Types.NestedField.optional("v")
            .withId(1)
            .ofType(Types.IntegerType.get())
            .withWriteDefault(Literal.of(7))
            .build();
    assertThat(filled(column)).containsOnly("7");

    withDefault("v", "8", true);
    assertThat(filled(column)).containsOnly("8");
  }

  @Test
  void theTimeIsFixedForALoad() {
    withDefault("v", "CURRENT_TIMESTAMP()", true);
    Instant before = Instant.now().minusMillis(1);

    List<String> values = filled(optional(1, "v", Types.TimestampType.withZone()));

    assertThat(values).containsOnly(values.get(0));
    assertThat(OffsetDateTime.parse(values.get(0)).toInstant()).isBetween(before, Instant.now());
  }

  @Test
  void eachRowGetsItsOwnUuid() {
    withDefault("v", "uuid()", true);

    assertThat(filled(optional(1, "v", Types.UUIDType.get()))).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          CHECK    | low  | mystery(low) > 0 | ck cannot be evaluated: in mystery(low), the function mystery
          CHECK    | low  | low + 1          | ck cannot be evaluated: boolean is needed, not integer
          CHECK    | low  | low >            | ck cannot be evaluated: line 1
          DEFAULT  | low  | SURROGATE_KEY()  | df cannot be evaluated: in SURROGATE_KEY(), the function surrogate_key
          DEFAULT  | low  | high             | df cannot be evaluated: in high, a DEFAULT cannot use a column
          DEFAULT  | low  | 1.5              | df cannot be evaluated: its value does not suit the column: it is not a whole
          DEFAULT  | low  | current_date     | df cannot be evaluated: date cannot be converted to integer
          DEFAULT  | gone | 1                | df cannot be evaluated: the table has no column gone
          NOT NULL | gone | -                | nn cannot be evaluated: the table has no column gone
          """)
  void whatCannotBeEvaluatedFailsTheLoadByName(
      String kind, String column, String text, String message) {
    switch (kind) {
      case "CHECK" -> check(column, text, true);
      case "DEFAULT" -> withDefault(column, text, true);
      default -> notNull(column, true);
    }

    assertThatThrownBy(() -> rules(PAIR))
        .isInstanceOfSatisfying(
            MetastoreException.class, e -> assertThat(e.failure()).isEqualTo(Failure.INVALID_INPUT))
        .hasMessageStartingWith("The " + kind + " constraint " + message);
  }

  private void check(@Nullable String column, String text, boolean enabled) {
    constraints.addToCheckConstraints(
        new SQLCheckConstraint("hive", "db", "t", column, text, "ck", enabled, false, true));
  }

  private void notNull(String column, boolean enabled) {
    constraints.addToNotNullConstraints(
        new SQLNotNullConstraint("hive", "db", "t", column, "nn", enabled, false, true));
  }

  private void withDefault(String column, String text, boolean enabled) {
    constraints.addToDefaultConstraints(
        new SQLDefaultConstraint("hive", "db", "t", column, text, "df", enabled, false, true));
  }

  private RowRules rules(Schema schema) {
    return new RowRules(schema, constraints, new Caller("ann", List.of()), Instant.now());
  }

  private List<String> errors(Schema schema, String... rows) {
    Batch batch = Rows.of(schema, List.of(rows));
    rules(schema).check(batch);
    return batch.errors().stream().map(error -> error.describe("f")).toList();
  }

  private List<String> filled(Types.NestedField column) {
    Filler filler = rules(new Schema(column)).defaultOf(column);
    Vector vector = new Vector(column.type());
    filler.addTo(vector);
    filler.addTo(vector);
    return List.of(Values.show(vector, 0), Values.show(vector, 1));
  }
}
