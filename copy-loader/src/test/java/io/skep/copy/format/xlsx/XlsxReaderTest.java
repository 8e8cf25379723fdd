package io.skep.copy.format.xlsx;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.copy.batch.Batch;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.Readings;
import io.skep.copy.pipeline.TestLoad;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XlsxReaderTest {
  private static final Readings XLSX = new Readings(XlsxReader::open);
  private static final String COLUMNS = "id INT; name STRING; city STRING";

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '`',
      textBlock =
          """
          General            ~ 0.30000000000000004   ~ STRING        ~ 0.3
          General            ~ 19.989999999999998    ~ DECIMAL(9,2)  ~ 19.99
          General            ~ 0.30000000000000004   ~ DOUBLE        ~ 0.30000000000000004
          General            ~ 1.234                 ~ DECIMAL(9,3)  ~ 1.234
          General            ~ 1.2345678901234501E+18 ~ BIGINT       ~ 1234567890123450000
          General            ~ 9007199254740993      ~ BIGINT        ~ 9007199254740993
          General            ~ 5.0                   ~ STRING        ~ 5
          0.00 "days"        ~ 45000                 ~ STRING        ~ 45000
          [Red]0.00E+00      ~ 45000                 ~ STRING        ~ 45000
          00000              ~ 501                   ~ STRING        ~ 00501
          00000              ~ 501                   ~ INT           ~ 501
          000\\-00\\-0000    ~ 12345678              ~ STRING        ~ 012-34-5678
          14                 ~ 45000                 ~ DATE          ~ 2023-03-15
          14                 ~ 59                    ~ DATE          ~ 1900-02-28
          31                 ~ 45000                 ~ STRING        ~ 2023-03-15
          d "de" mmmm        ~ 45000                 ~ STRING        ~ 2023-03-15
          22                 ~ 45000.999988425923    ~ TIMESTAMP     ~ 2023-03-15T23:59:59
          h:mm               ~ 0.52083333333333337   ~ TIME          ~ 12:30
          [h]:mm             ~ 1.5                   ~ STRING        ~ 36:00:00
          [h]:mm             ~ 0.5                   ~ TIME          ~ 12:00
          14                 ~ 45000.5               ~ DATE          ~ it has a time of day, which a date cannot hold
          14                 ~ 60                    ~ DATE          ~ does not show as a date
          General            ~ 45000                 ~ DATE          ~ does not show as a date
          14                 ~ 45000                 ~ INT           ~ date cannot be converted to int
          """)
  void readsANumberByItsFormat(String format, String stored, String type, String expected)
      throws IOException {
    Workbooks book = new Workbooks().format(format).sheet("a / <c s='1'><v>" + stored + "</v></c>");

    assertIs(XLSX.read(book.bytes(), "a " + type, ""), expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '`',
      textBlock =
          """
          <c t='s'><v>0</v></c>                                   ~ STRING    ~ rich & plain_x0041_
          <c t='inlineStr'><is><t>007</t></is></c>                ~ STRING    ~ 007
          <c t='inlineStr'><is><t> 7 </t></is></c>                ~ INT       ~ 7
          <c t='inlineStr'><is><t>31.12.2024</t></is></c>         ~ DATE      ~ 2024-12-31
          <c t='b'><v>1</v></c>                                   ~ BOOLEAN   ~ true
          <c t='d'><v>2024-02-29T10:00:00Z</v></c>                ~ TIMESTAMP ~ 2024-02-29T10:00:00
          <c><f>1+1</f><v>2</v></c>                               ~ INT       ~ 2
          <c><f>1-1</f><v>0</v></c>                               ~ INT       ~ 0
          <c t='str'><f>A1</f><v>a</v></c>                        ~ STRING    ~ a
          <c><f>1+1</f><v/></c>                                   ~ STRING    ~ value '=1+1': it is a formula whose result is not
          <c t='e'><f>1/0</f><v>#DIV/0!</v></c>                   ~ STRING    ~ line 2, column a, value '#DIV/0!': the cell holds an error
          <c t='e'><v>#N/A</v></c>                                ~ INT       ~ NULL
          """)
  void readsEachKindOfCell(String cell, String type, String expected) throws IOException {
    Workbooks book =
        new Workbooks()
            .strings(
                "<si> <r><rPr/><t>rich &amp; </t></r> <r><t>plain_x005F_x0041_</t></r><rPh><t>guide</t></rPh></si>")
            .sheet("a / " + cell);

    assertIs(XLSX.read(book.bytes(), "a " + type, "(NULL_IF ('#N/A'))"), expected);
  }

  @Test
  void heedsTheWorkbooksProperties() throws IOException {
    Workbooks book =
        new Workbooks().format("14").sheet("a / <c s='1'><v>0</v></c> / <c><f>A2</f><v>0</v></c>");
    book.properties = "<workbookPr date1904='1'/><calcPr fullCalcOnLoad='1'/>";

    List<String> rows = XLSX.read(book.bytes(), "a STRING", "");

    assertThat(rows.get(0)).isEqualTo("1904-01-01");
    assertThat(rows.get(1)).contains("it is a formula whose result is not in the file");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '`',
      textBlock =
          """
          City,ID,Name / x,1,a / ,2                                     ~
          Report /  / id,name,city / 1,a,x /  / 2                       ~
          Made,today / By,me / id,name,city / 1,a,x / id,name,city / 2  ~
          , / ,id,name,city / ,1,a,x / ,2                               ~
          id,name,city / 1,a,x,,remark / 2                              ~
          1,a,x / 2                                                     ~ (EXTRACT_HEADER false)
          ,1,a,x / ,2                                                   ~ (EXTRACT_HEADER false)
          a,b,c / 1,a,x / 2                                             ~ (EXTRACT_HEADER false, SKIP_LINES 1)
          id,name,city / 1,a,x / 2 /  / Total,2 / Thank you            ~ (SKIP_FOOTER 2)
          id,name,city / 1,a,x / 2,-,-                                  ~ (NULL_IF ('-'))
          """)
  void findsTheTableInASheet(String rows, String options) throws IOException {
    assertThat(
            XLSX.read(new Workbooks().sheet(rows).bytes(), COLUMNS, Objects.toString(options, "")))
        .containsExactly("1|a|x", "2|NULL|NULL");
  }

  @Test
  void picksASheetAndNotesWhatItLeaves() throws IOException {
    byte[] book =
        new Workbooks()
            .sheet("Old", "hidden", Workbooks.rows("n / 1"))
            .sheet(
                "Now",
                "visible",
                Workbooks.rows("Title /  / n / 2,,aside")
                    + "<mergeCells><mergeCell ref='A1:B1'/></mergeCells>")
            .bytes();
    TestLoad load = new TestLoad("n:int").file("a.xlsx", book);

    assertThat(load.run("")).containsExactly("2");
    assertThat(String.join("\n", load.notes()))
        .contains(
            "read Now, but not Old (hidden)", "Merged ranges", "above the header", "no header: C");
    assertThat(load.run("(SHEET 'old')")).containsExactly("1");
    assertThatThrownBy(() -> XLSX.read(book, "n INT", "(SHEET 'x')"))
        .hasMessage("it has no sheet named x. Its sheets are Old (hidden), Now");
  }

  @Test
  void pointsOutATotal() throws IOException {
    TestLoad load =
        new TestLoad("a:string").file("a.xlsx", new Workbooks().sheet("a / x / Total:").bytes());

    assertThat(load.run("")).containsExactly("x", "Total:");
    assertThat(load.notes()).singleElement().asString().contains("set SKIP_FOOTER 1");
  }

  @Test
  void expressionsTellNumbersFromTexts() throws IOException {
    byte[] book =
        new Workbooks()
            .format("14")
            .sheet(
                "n,d / <c><v>1.234</v></c>,<c s='1'><v>45000</v></c> / 1.234,<c s='1'><v>45001</v></c> / 0")
            .bytes();
    TestLoad load = new TestLoad("a:decimal(9,3)", "b:int").file("a.xlsx", book);

    assertThat(
            load.runStatement(
                "COPY INTO t FROM (SELECT n * 2, day(d) FROM '@s/' WHERE n > 0) (DECIMAL_SEPARATOR ',')"))
        .containsExactly("2.468|15", "2468.000|16");
  }

  @Test
  void givesItsRowsAsJsonWhenAsked() throws IOException {
    ReadRequest request = Readings.request("id INT", "");
    Batch batch = request.newBatch();
    batch.askForTexts();
    InputFile file = new InMemoryInputFile(new Workbooks().sheet("id,name,city / x,2").bytes());

    XlsxReader.open(file, request).next().read(batch, () -> {});

    assertThat(new String(batch.text(0), UTF_8))
        .isEqualTo("{\"id\":\"x\",\"name\":2,\"city\":null}");
  }

  @Test
  void namesTheFormatOfWhatItCannotRead() throws IOException {
    byte[] ole = Arrays.copyOf(HexFormat.of().parseHex("d0cf11e0a1b11ae1"), 1_024);
    XLSX.assertRefused(ole, COLUMNS, "old .xls format");
    System.arraycopy("EncryptedPackage".getBytes(UTF_16LE), 0, ole, 512, 32);
    XLSX.assertRefused(ole, COLUMNS, "it is encrypted");
    Workbooks binary = new Workbooks();
    binary.mainType = "application/vnd.ms-excel.sheet.binary.macroEnabled.main";
    XLSX.assertRefused(binary.bytes(), COLUMNS, "(.xlsb)");
    XLSX.assertRefused(Workbooks.zip(Map.of("mimetype", "")), COLUMNS, "OpenDocument");
    XLSX.assertRefused("id,name".getBytes(UTF_8), COLUMNS, "set FILE_FORMAT 'csv'");
  }

  @Test
  void refusesEntitiesAndBombs() throws IOException {
    assertSheetRefused(
        "<!DOCTYPE a [<!ENTITY b 'c'>]><worksheet>&b;</worksheet>",
        "declares a document type or entities");
    assertSheetRefused(
        "<a><sheetData/></a>" + " ".repeat(100 << 20), "it inflates to more than the limit");
    assertSheetRefused(
        "<a><!--" + "x".repeat(2 << 20) + "--></a>", "a tag or a comment over the limit");
    assertSheetRefused("<a>".repeat(1_000), "its XML is deeper");
    assertSheetRefused(
        "<a><sheetData><row><c r='ZZZZ1'/></row></sheetData></a>", "damaged workbook");
  }

  @Test
  void blamesNoFileForAFailureOfStorage() throws IOException {
    XLSX.assertPassesOnStorageFailures(new Workbooks().sheet("id / 1").bytes(), COLUMNS);
  }

  @Test
  void survivesDamage() throws IOException {
    Workbooks book =
        new Workbooks()
            .format("14")
            .strings("<si><t>a</t></si>")
            .sheet(
                "id,name,city / 1,<c r='B2' t='s'><v>0</v></c>,<c s='1'><f>1</f><v>45000.5</v></c>");
    String sheet = "xl/worksheets/sheet2.xml";
    XLSX.assertSurvivesMutations(book.bytes(), bytes -> bytes, COLUMNS);
    XLSX.assertSurvivesMutations(
        book.parts.get(sheet).getBytes(UTF_8),
        bytes -> {
          book.parts.put(sheet, new String(bytes, UTF_8));
          return book.bytes();
        },
        COLUMNS);
  }

  private static void assertSheetRefused(String xml, String reason) throws IOException {
    Workbooks book = new Workbooks().sheet("");
    book.parts.put("xl/worksheets/sheet0.xml", xml);
    XLSX.assertRefused(book.bytes(), COLUMNS, reason);
  }

  /** Of a rejected row, a part of the error is enough. */
  private static void assertIs(List<String> rows, String expected) {
    assertThat(rows)
        .singleElement()
        .matches(
            row ->
                row.startsWith("!")
                    ? expected.contains(" ") && row.contains(expected)
                    : row.equals(expected),
            expected);
  }
}
