package io.skep.copy.format.xlsx;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes small workbooks. */
public final class Workbooks {
  private static final String LINKS =
      "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>%s</Relationships>";
  private static final String LINK =
      "<Relationship Id='%s' Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/%s' Target='%s'/>";

  /** Parts to be written as they are, by name. */
  final Map<String, String> parts = new LinkedHashMap<>();

  String properties = "";
  String mainType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml";
  private final StringBuilder sheets = new StringBuilder();
  private final StringBuilder links = new StringBuilder();

  /**
   * Rows are split by {@code /} and cells by commas. Digits are a number, and {@code <} starts XML.
   */
  static String rows(String rows) {
    StringBuilder xml = new StringBuilder("<sheetData>");
    for (String row : rows.split(" / ", -1)) {
      xml.append("<row>");
      for (String cell : row.strip().split(",")) {
        String form =
            cell.isEmpty()
                ? "<c/>"
                : cell.startsWith("<")
                    ? "%s"
                    : cell.matches("\\d+")
                        ? "<c><v>%s</v></c>"
                        : "<c t='inlineStr'><is><t>%s</t></is></c>";
        xml.append(form.replace("%s", cell));
      }
      xml.append("</row>");
    }
    return xml + "</sheetData>";
  }

  Workbooks sheet(String name, String state, String content) {
    String part = "worksheets/sheet" + parts.size() + ".xml";
    sheets.append("<sheet name='%s' state='%s' r:id='r%d'/>".formatted(name, state, parts.size()));
    return link("worksheet", part, "<worksheet>" + content + "</worksheet>");
  }

  public Workbooks sheet(String rows) {
    return sheet("Data", "visible", rows(rows));
  }

  Workbooks strings(String items) {
    return link("sharedStrings", "sharedStrings.xml", "<sst>" + items + "</sst>");
  }

  /** Style 1 has this format, which is an id or a code. */
  public Workbooks format(String format) {
    return link(
        "styles",
        "styles.xml",
        "<styleSheet><numFmts><numFmt numFmtId='200' formatCode='%s'/></numFmts><cellXfs><xf/><xf numFmtId='%s'/></cellXfs></styleSheet>"
            .formatted(format, format.matches("[1-9]\\d*") ? format : "200"));
  }

  public byte[] bytes() throws IOException {
    Map<String, String> all = new LinkedHashMap<>();
    all.put(
        "[Content_Types].xml",
        """
        <Types xmlns='http://schemas.openxmlformats.org/package/2006/content-types'>
        <Default Extension='rels' ContentType='application/vnd.openxmlformats-package.relationships+xml'/>
        <Default Extension='xml' ContentType='application/xml'/>
        <Override PartName='/xl/workbook.xml' ContentType='%s'/></Types>"""
            .formatted(mainType));
    all.put(
        "_rels/.rels",
        LINKS.formatted(LINK.formatted("main", "officeDocument", "xl/workbook.xml")));
    all.put("xl/_rels/workbook.xml.rels", LINKS.formatted(links));
    all.put(
        "xl/workbook.xml",
        "<workbook xmlns:r='r'>%s<sheets>%s</sheets></workbook>".formatted(properties, sheets));
    all.putAll(parts);
    return zip(all);
  }

  static byte[] zip(Map<String, String> entries) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(out)) {
      for (Map.Entry<String, String> entry : entries.entrySet()) {
        ZipEntry header = new ZipEntry(entry.getKey());
        header.setTime(1L << 40);
        zip.putNextEntry(header);
        zip.write(entry.getValue().getBytes(UTF_8));
      }
    }
    return out.toByteArray();
  }

  private Workbooks link(String kind, String part, String content) {
    links.append(LINK.formatted("r" + parts.size(), kind, part));
    parts.put("xl/" + part, content);
    return this;
  }
}
