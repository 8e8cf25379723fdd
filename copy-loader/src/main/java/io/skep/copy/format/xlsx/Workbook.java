package io.skep.copy.format.xlsx;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Notes;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.format.typed.PieceMemory;
import io.skep.core.model.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.poi.openxml4j.exceptions.InvalidFormatException;
import org.apache.poi.openxml4j.opc.OPCPackage;
import org.apache.poi.openxml4j.opc.PackagePart;
import org.apache.poi.openxml4j.opc.PackageRelationship;
import org.apache.poi.openxml4j.opc.PackageRelationshipCollection;
import org.apache.poi.openxml4j.opc.PackagingURIHelper;
import org.apache.poi.openxml4j.opc.TargetMode;
import org.apache.poi.openxml4j.util.ZipSecureFile;
import org.jspecify.annotations.Nullable;

/** What a workbook's sheets share: their names, their strings and their styles. */
final class Workbook {
  private static final int MAX_PARTS = 50_000;

  /** For an object and its place in a list, beside two bytes a character. */
  private static final int HEAP_PER_ENTRY = 64;

  static {
    // POI's own limit is less than the sheets that a workbook may have.
    ZipSecureFile.setMaxFileCount(MAX_PARTS);
  }

  private record Sheet(String name, PackageRelationship link, boolean visible) {}

  private final OPCPackage parts;
  private final PieceMemory memory;
  private final List<Sheet> sheets = new ArrayList<>();
  private final List<String> strings = new ArrayList<>();
  private final List<NumberStyle> styles = new ArrayList<>();
  private boolean from1904;
  private boolean uncalculated;

  Workbook(Archive archive, PieceMemory memory) throws IOException {
    this.memory = memory;
    if (archive.getEntry("[Content_Types].xml") == null) {
      throw new BadFileException(
          archive.getEntry("mimetype") != null
              ? "it is an OpenDocument file. Save it as .xlsx or CSV"
              : "it is a ZIP archive, but not an Excel workbook. Unpack it");
    }
    try {
      this.parts = OPCPackage.open(archive);
      PackagePart main = linked(parts.getRelationships(), "officeDocument");
      if (main != null && main.getContentType().contains("sheet.binary")) {
        throw new BadFileException("it is a binary workbook (.xlsb). Save it as .xlsx or CSV");
      }
      if (main == null || !main.getContentType().matches("(?i).*(spreadsheetml|ms-excel).*")) {
        throw new BadFileException("it is not an Excel workbook, or has lost its list of sheets");
      }
      PackageRelationshipCollection links = main.getRelationships();
      read(main, xml -> readSheets(xml, links));
      read(linked(links, "styles"), this::readStyles);
      read(linked(links, "sharedStrings"), this::readStrings);
    } catch (InvalidFormatException e) {
      throw new IOException(e);
    }
  }

  /** Opens the sheet of this name, or else the first that is visible. */
  Xml open(@Nullable String name, Notes notes) throws IOException {
    Sheet sheet =
        name == null ? first(Sheet::visible) : first(it -> it.name.equalsIgnoreCase(name));
    if (sheet == null) {
      throw new BadFileException(
          (name == null
                  ? "it has no visible sheet of cells"
                  : "it has no sheet named " + Names.abbreviate(name))
              + (sheets.isEmpty() ? "" : ". Its sheets are " + show(sheets)));
    }
    if (name == null && sheets.size() > 1) {
      notes.add(
          "Read only the first visible sheet, and SHEET picks another",
          "read %s, but not %s"
              .formatted(
                  Names.abbreviate(sheet.name),
                  show(sheets.stream().filter(it -> !it.equals(sheet)).toList())));
    }
    PackagePart part = part(sheet.link);
    if (part == null) {
      throw new BadFileException(
          "it is a damaged workbook: its sheet " + Names.abbreviate(sheet.name) + " is missing");
    }
    return new Xml(part.getInputStream());
  }

  String string(int index) {
    return strings.get(index);
  }

  NumberStyle style(int index) {
    return index >= 0 && index < styles.size() ? styles.get(index) : NumberStyle.GENERAL;
  }

  /** Whether days are counted from 1904, as on early Macs. */
  boolean countsFrom1904() {
    return from1904;
  }

  /** Whether its writer left the formulas for Excel to work out. */
  boolean isUncalculated() {
    return uncalculated;
  }

  private @Nullable Sheet first(Predicate<Sheet> test) {
    return sheets.stream().filter(test).findFirst().orElse(null);
  }

  private static String show(List<Sheet> sheets) {
    return ColumnNames.show(
        sheets.stream().map(it -> it.name + (it.visible ? "" : " (hidden)")).toList());
  }

  private @Nullable PackagePart linked(PackageRelationshipCollection links, String kind)
      throws IOException {
    for (PackageRelationship link : links) {
      if (is(link, kind)) {
        return part(link);
      }
    }
    return null;
  }

  /** The strict form of the format starts these names otherwise. */
  private static boolean is(PackageRelationship link, String kind) {
    return link.getTargetMode() == TargetMode.INTERNAL
        && link.getRelationshipType().endsWith("/" + kind);
  }

  private @Nullable PackagePart part(PackageRelationship link) throws IOException {
    try {
      return parts.getPart(PackagingURIHelper.createPartName(link.getTargetURI()));
    } catch (InvalidFormatException e) {
      throw new IOException(e);
    }
  }

  private static void read(@Nullable PackagePart part, IOConsumer<Xml> reader) throws IOException {
    if (part != null) {
      try (Xml xml = new Xml(part.getInputStream())) {
        reader.accept(xml);
        xml.finish();
      }
    }
  }

  private void readSheets(Xml xml, PackageRelationshipCollection links) throws IOException {
    while (xml.child(1)) {
      switch (xml.name()) {
        case "workbookPr" -> from1904 = xml.flag("date1904");
        case "calcPr" -> uncalculated = xml.flag("fullCalcOnLoad");
        case "sheets" -> {
          while (xml.child(2, "sheet")) {
            PackageRelationship link = links.getRelationshipByID(xml.attribute("id"));
            // Other sheets hold only a chart or macros.
            if (link != null && is(link, "worksheet")) {
              String name = kept(Xml.unescape(xml.attribute("name")));
              sheets.add(
                  new Sheet(name, link, !xml.attribute("state").matches("hidden|veryHidden")));
            }
          }
        }
        default -> {}
      }
    }
  }

  private void readStyles(Xml xml) throws IOException {
    Map<Integer, NumberStyle> byId = new HashMap<>();
    while (xml.child(1)) {
      if (xml.name().equals("numFmts")) {
        while (xml.child(2, "numFmt")) {
          int id = NumberUtils.toInt(xml.attribute("numFmtId"));
          byId.put(id, NumberStyle.of(id, kept(xml.attribute("formatCode"))));
        }
      } else if (xml.name().equals("cellXfs")) {
        while (xml.child(2, "xf")) {
          memory.reserve(2 * HEAP_PER_ENTRY);
          styles.add(
              byId.computeIfAbsent(
                  NumberUtils.toInt(xml.attribute("numFmtId")), id -> NumberStyle.of(id, null)));
        }
      }
    }
  }

  private void readStrings(Xml xml) throws IOException {
    while (xml.child(1, "si")) {
      strings.add(kept(xml.richText()));
    }
  }

  private String kept(String text) throws IOException {
    memory.reserve(HEAP_PER_ENTRY + 2L * text.length());
    return text;
  }
}
