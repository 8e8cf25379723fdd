package io.skep.infoschema;

import static io.skep.core.Replica.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeclaredSchemasTest extends ViewTest {
  private static final String SPARK = "spark.sql.sources.schema";
  private static final String ICEBERG =
      json(
          """
          {'schema-id': 1, 'fields': [{'name': 'Id', 'type': 'uuid', 'required': true, 'doc': 'key'},
            {'name': 'at', 'type': 'timestamptz', 'required': false}]}
          """);
  private static final List<String> TRUE_COLUMNS =
      List.of("id|UUID|uuid|NO", "at|TIMESTAMP WITH TIME ZONE|timestamp(6) with time zone|YES");
  private static final List<String> STORED_COLUMNS =
      List.of("id|CHARACTER VARYING|string|YES", "at|TIMESTAMP|timestamp|YES");

  @Test
  void sparkSchemaInPartsReplacesThePlaceholderOnlyInTheViews() {
    String schema =
        json(
            """
            {'fields': [{'name': 'Day', 'type': 'date'},
              {'name': 'code', 'type': 'string', 'nullable': false, 'metadata': {'__CHAR_VARCHAR_TYPE_STRING': 'char(3)'}},
              {'name': 'm', 'type': {'type': 'map', 'keyType': 'long', 'valueType':
                {'type': 'struct', 'fields': [{'name': 'a b', 'type': {'type': 'array', 'elementType': 'byte'}}]}}}]}
            """);
    Table table = table("t", "col:array<string>");
    table.setParameters(
        new HashMap<>(
            Map.of(
                SPARK + ".numParts",
                "2",
                SPARK + ".part.0",
                schema.substring(0, 20),
                SPARK + ".part.1",
                schema.substring(20),
                SPARK + ".numPartCols",
                "1",
                SPARK + ".partCol.0",
                "Day",
                "spark.sql.sources.provider",
                "delta")));
    table.getSd().getSerdeInfo().putToParameters("path", "s3://lake/t");

    Table stored = metastore.create(table);

    assertThat(columns())
        .containsExactly(
            "code|CHARACTER|char(3)|NO",
            "m|MAP|map<bigint,struct<`a b`:array<tinyint>>>|YES",
            "day|DATE|date|YES");
    assertThat(rows("format, location, schema_state", "tables"))
        .containsExactly("DELTA|s3://lake/t|DECODED");
    assertThat(stored.getSd().getCols()).isEqualTo(table.getSd().getCols());
    metastore.alter("t", changed -> changed.getParameters().clear());
    assertThat(columns()).containsExactly("col|ARRAY|array<string>|YES");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{",
        "[]",
        "{'fields': []}",
        "{'fields': [1]}",
        "{'fields': [{'name': 'a', 'type': {}}]}",
        "{'fields': [{'name': 'a', 'type': 'int'}]} x"
      })
  void undecodableSchemaIsFlaggedAndBreaksNothing(String schema) {
    Table table = table("t", "col:array<string>");
    table.putToParameters(SPARK, json("{'fields': [{'name': 'a', 'type': 'long'}]}"));
    metastore.create(table);

    metastore.alter("t", changed -> changed.putToParameters(SPARK, json(schema)));

    assertThat(rows("schema_state", "tables WHERE schema_error <> ''"))
        .containsExactly("UNDECODABLE");
    assertThat(columns()).containsExactly("col|ARRAY|array<string>|YES");
  }

  @Test
  void trinoViewShowsItsSqlAndColumns() {
    String definition =
        json(
            "{'originalSql': 'SELECT 1 n', 'comment': 'one', 'columns': [{'name': 'n', 'type': 'integer'}]}");
    Table view = table("v", "dummy:string");
    view.setTableType("VIRTUAL_VIEW");
    view.putToParameters("comment", "Presto View");
    view.setViewOriginalText(
        "/* Presto View: "
            + Base64.getEncoder().encodeToString(definition.getBytes(UTF_8))
            + " */");

    metastore.create(view);

    assertThat(columns()).containsExactly("n|INTEGER|int|YES");
    assertThat(rows("view_definition", "views")).containsExactly("SELECT 1 n");
    assertThat(rows("table_type, comment", "tables")).containsExactly("VIEW|one");
  }

  @Test
  void icebergParameterCountsOnlyInTheCommitThatChangesIt() throws IOException {
    Table table = iceberg("file:" + warehouse + "/missing.json");
    table.putToParameters("current-schema", ICEBERG);
    metastore.create(table);
    assertThat(columns()).isEqualTo(TRUE_COLUMNS);
    assertThat(rows("declared_name, comment", "columns WHERE ordinal_position = 1"))
        .containsExactly("Id|key");

    String next = write("2.json", metadata(ICEBERG.replace("true", "false")));
    metastore.alter("t", changed -> changed.putToParameters("metadata_location", next));
    catchUp();

    assertThat(columns()).first().isEqualTo("id|UUID|uuid|YES");
    assertThat(rows("format, schema_state", "tables")).containsExactly("ICEBERG|DECODED");
  }

  @Test
  void commitNeverWaitsForAFileAndTheFileIsTriedAgain() throws Exception {
    metastore.create(iceberg("file:" + warehouse + "/late.json"));
    assertThat(rows("schema_state", "tables")).containsAnyOf("PENDING", "UNDECODABLE");
    catchUp();
    assertThat(rows("schema_state, schema_error", "tables").get(0))
        .contains("UNDECODABLE", "no such file");
    assertThat(columns()).isEqualTo(STORED_COLUMNS);

    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(warehouse.resolve("next")))) {
      out.write(metadata(ICEBERG).getBytes(UTF_8));
    }
    Files.move(warehouse.resolve("next"), warehouse.resolve("late.json"));
    metastore.sql(
        "UPDATE skep.declared_schemas SET due_at = now() WHERE due_at > now() RETURNING 1");
    metastore.pendingSchemas().readDue();

    assertThat(columns()).isEqualTo(TRUE_COLUMNS);
  }

  @Test
  void changedColumnsNeverShowTheOldSchema() throws IOException {
    metastore.create(iceberg(write("1.json", metadata(ICEBERG))));
    catchUp();
    String next = write("2.json", "root:hunter2:0:0");

    metastore.alter(
        "t",
        table -> {
          table.getSd().getCols().remove(1);
          table.putToParameters("metadata_location", next);
        });

    assertThat(columns()).containsExactly(STORED_COLUMNS.get(0));
    catchUp();
    assertThat(rows("schema_state, schema_error", "tables").get(0))
        .contains("UNDECODABLE", "not valid JSON")
        .doesNotContain("root");
  }

  private static String metadata(String schema) {
    return json("{'snapshots': [{'schemas': 1}], 'schemas': [{'schema-id': 0, 'fields': []}, %s], 'current-schema-id': 1}")
        .formatted(schema);
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  private static Table iceberg(String pointer) {
    Table table = table("t", "id:string", "at:timestamp");
    table.putToParameters("table_type", "iceberg");
    table.putToParameters("metadata_location", pointer);
    return table;
  }

  private String write(String name, String content) throws IOException {
    return "file:" + Files.writeString(warehouse.resolve(name), content);
  }

  private void catchUp() {
    assertThat(metastore.pendingSchemas().catchUp(Duration.ofMinutes(1))).isTrue();
  }

  private List<String> columns() {
    return rows(
        "column_name, data_type, full_data_type, is_nullable", "columns ORDER BY ordinal_position");
  }
}
