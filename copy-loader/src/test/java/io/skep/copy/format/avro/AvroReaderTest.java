package io.skep.copy.format.avro;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.format.Readings;
import io.skep.copy.pipeline.TestLoad;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AvroReaderTest {
  private static final Readings AVRO =
      new Readings((file, request) -> new AvroReader(file.newStream(), file.getLength(), request));

  private static final String NESTED =
      """
      {'type':'record','name':'r','fields':[
        {'name':'Tags','type':{'type':'array','items':['null','string']}},
        {'name':'m','type':{'type':'map','values':{'type':'int','logicalType':'date'}}},
        {'name':'s','type':['null',{'type':'record','name':'s','fields':[{'name':'x','type':['int','long']}]}]},
        {'name':'u','type':['null','int','string']}]}""";

  private static final String NESTED_COLUMNS =
      "tags ARRAY<STRING>; m MAP<STRING,DATE>; s STRUCT<x:BIGINT>; u STRUCT<member0:INT,member1:STRING>";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          'boolean'                                                     # true            # BOOLEAN        # true
          'int'                                                         # -7              # BIGINT         # -7
          'float'                                                       # 1.5             # DOUBLE         # 1.5
          'string'                                                      # '12'            # INT            # 12
          'null'                                                        # null            # DATE           # NULL
          ['float','double']                                            # {'float':0.5}   # DOUBLE         # 0.5
          {'type':'enum','name':'e','symbols':['A','B']}                # 'B'             # STRING         # B
          {'type':'fixed','name':'f','size':2}                          # 'ab'            # STRING         # ab
          {'type':'bytes','logicalType':'decimal','precision':4,'scale':2}  # 'ÿ8'        # DECIMAL(9,3)   # -2.000
          {'type':'bytes','logicalType':'decimal','precision':40,'scale':1} # 'A'         # DECIMAL(9,1)   # 6.5
          {'type':'bytes','logicalType':'big-decimal'}                  # '\\u0002A\\u0004' # STRING       # 0.65
          {'type':'int','logicalType':'time-millis'}                    # 1500            # TIME           # 00:00:01.500
          {'type':'long','logicalType':'local-timestamp-millis'}        # -1              # TIMESTAMP      # 1969-12-31T23:59:59.999
          {'type':'long','logicalType':'timestamp-nanos'}               # 1               # TIMESTAMP(9)   # 1970-01-01T00:00:00.000000001
          {'type':'long','logicalType':'unheard-of'}                    # 5               # BIGINT         # 5
          {'type':'long','logicalType':'time-micros'}                   # -1              # TIME           # !, line 1, column value, value '-1': it is out of range for time
          """)
  void readsARowThatIsNoRecordAsOneColumn(String schema, String value, String type, String expected)
      throws IOException {
    assertThat(AVRO.read(file(schema, Map.of(), value), "value " + type, ""))
        .containsExactly(expected);
  }

  @Test
  void readsNestedValuesAndUnions() throws IOException {
    assertThat(AVRO.read(nested(), NESTED_COLUMNS, ""))
        .containsExactly(
            "[a,NULL]|[k=1970-01-02]|(5000000000)|(NULL,b)",
            "[]|[]|NULL|(1,NULL)",
            "[]|[]|(2)|NULL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void loadsTheBlocksOfEachCodecAndNumbersTheirRows(String codec) throws IOException {
    TestLoad load = new TestLoad("value:int").file("a.avro", numbers(codec, 70_000));

    List<String> rows = load.run("(ON_ERROR 'continue')");

    assertThat(rows.stream().mapToLong(Long::parseLong).sum()).isEqualTo(69_999L * 70_000 / 2);
    assertThat(load.errors())
        .singleElement()
        .asString()
        .startsWith("a.avro, line 70001, column value");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          other=x                                                   # 1000-01-06|1970-01-01T00:00:00
          org.apache.spark.version=3.5.0                            # 1000-01-06|1970-01-01T00:00:00
          org.apache.spark.version=2.4.8                            # 1000-01-01|1970-01-01T00:00:00
          org.apache.spark.version=3.5.0 org.apache.spark.legacyDateTime= # 1000-01-01|1970-01-01T00:00:00
          writer.time.zone=Asia/Tokyo                               # 1000-01-06|1970-01-01T09:00:00
          writer.time.zone=Asia/Tokyo writer.proleptic=false        # 1000-01-01|1970-01-01T09:00:00
          """)
  void showsDatesAndTimesAsTheirWriterDid(String keys, String expected) throws IOException {
    String schema =
        """
        {'type':'record','name':'r','fields':[{'name':'d','type':{'type':'int','logicalType':'date'}},
          {'name':'t','type':{'type':'long','logicalType':'timestamp-millis'}}]}""";
    Map<String, String> header =
        Stream.of(keys.split(" "))
            .map(it -> it.split("=", 2))
            .collect(toMap(it -> it[0], it -> it[1]));

    assertThat(AVRO.read(file(schema, header, "{'d':-354280,'t':0}"), "d DATE; t TIMESTAMP", ""))
        .containsExactly(expected);
  }

  @Test
  void refusesWhatNoTableCanHold() throws IOException {
    AVRO.assertRefused(
        file(
            "{'type':'record','name':'Node','fields':[{'name':'next','type':['null','Node']}]}",
            Map.of()),
        "next STRING",
        "its type Node holds itself");
    String doubling = "'int'";
    for (int i = 0; i < 20; i++) {
      doubling =
          "{'type':'record','name':'r%d','fields':[{'name':'a','type':%s},{'name':'b','type':%s}]}"
              .formatted(i, doubling, i == 0 ? "'int'" : "'r" + (i - 1) + "'");
    }
    AVRO.assertRefused(file(doubling, Map.of()), "a STRING", "its schema is over the limit");
  }

  @Test
  void trustsNoSizeInAFile() throws IOException {
    byte[] billion = {(byte) 0x80, (byte) 0x80, (byte) 0x80, (byte) 0x80, 8, 0};
    for (String schema : List.of("'bytes'", "{'type':'array','items':'null'}")) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
        writer.create(parse(schema), out).appendEncoded(ByteBuffer.wrap(billion));
      }
      AVRO.assertRefused(
          out.toByteArray(), "value STRING", "it has a row over the limit of 16 MiB");
    }
  }

  @Test
  void refusesAFileThatIsCutShort() throws IOException {
    byte[] file = nested();
    for (int cut : List.of(1, 16, 20, file.length - 2)) {
      AVRO.assertRefused(
          Arrays.copyOf(file, file.length - cut), NESTED_COLUMNS, "its end is missing");
    }
  }

  @Test
  void blamesNoFileForAFailureOfStorage() throws IOException {
    AVRO.assertPassesOnStorageFailures(numbers("null", 40_000), "value BIGINT");
  }

  @Test
  void survivesDamage() throws IOException {
    AVRO.assertSurvivesMutations(nested(), bytes -> bytes, NESTED_COLUMNS);
    for (String codec : List.of("snappy", "deflate", "zstandard")) {
      AVRO.assertSurvivesMutations(numbers(codec, 100), bytes -> bytes, "value BIGINT");
    }
  }

  private static byte[] nested() throws IOException {
    return file(
        NESTED,
        Map.of(),
        "{'Tags':[{'string':'a'},null],'m':{'k':1},'s':{'s':{'x':{'long':5000000000}}},'u':{'string':'b'}}",
        "{'Tags':[],'m':{},'s':null,'u':{'int':1}}",
        "{'Tags':[],'m':{},'s':{'s':{'x':{'int':2}}},'u':null}");
  }

  /** So many numbers from 0, and then one that no int holds. */
  private static byte[] numbers(String codec, long count) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer
          .setCodec(codec.equals("xz") ? CodecFactory.xzCodec(0) : CodecFactory.fromString(codec))
          .create(parse("'long'"), out, new byte[16]);
      for (long i = 0; i < count; i++) {
        writer.append(i);
      }
      writer.append(Long.MAX_VALUE);
    }
    return out.toByteArray();
  }

  /** The rows are in Avro's JSON. */
  private static byte[] file(String json, Map<String, String> header, String... rows)
      throws IOException {
    Schema schema = parse(json);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      header.forEach(writer::setMeta);
      writer.create(schema, out, new byte[16]);
      for (String row : rows) {
        Decoder decoder = DecoderFactory.get().jsonDecoder(schema, row.replace('\'', '"'));
        writer.append(new GenericDatumReader<>(schema).read(null, decoder));
      }
    }
    return out.toByteArray();
  }

  private static Schema parse(String json) {
    return new Schema.Parser().parse(json.replace('\'', '"'));
  }
}
