package io.skep.copy.format.orc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.typed.StoredBytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcUtils;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.ReaderImpl;
import org.apache.orc.impl.SchemaEvolution;
import org.jspecify.annotations.Nullable;

/**
 * What the end of a file says of it. ORC's own file reader allocates whatever sizes are stated
 * there, so only its messages are used.
 *
 * @param hybrid whether old dates are counted in the hybrid calendar
 */
record OrcTail(
    CompressionKind compression,
    int blockSize,
    OrcFile.Version version,
    TypeDescription schema,
    boolean hybrid,
    List<OrcProto.StripeInformation> stripes) {
  private static final int FIRST_READ_BYTES = 64 << 10;

  /** A block's header has 23 bits for its size. */
  private static final int MAX_BLOCK_BYTES = 1 << 23;

  /** Null for the file of a Hive task that had no rows, which is only the magic word. */
  static @Nullable OrcTail read(StoredBytes file, long length) throws IOException {
    int held = (int) Math.min(length, FIRST_READ_BYTES);
    file.hold(length - held, held);
    byte[] end = new byte[Math.min(held, 1 << Byte.SIZE)];
    file.read(length - end.length, end, 0, end.length);
    if (Arrays.equals(end, OrcFile.MAGIC.getBytes(UTF_8))) {
      return null;
    }
    int size = length == 0 ? 0 : end[end.length - 1] & 0xff;
    OrcProto.PostScript script =
        file.parse(
            () -> OrcProto.PostScript.parser().parseFrom(end, end.length - 1 - size, size),
            OrcTail::notOrc);
    long footerEnd = length - 1 - size;
    if (script.getFooterLength() <= 0
        || script.getFooterLength() > footerEnd
        || !hasMagic(script, file)) {
      throw notOrc();
    }
    OrcFile.Version version = ReaderImpl.getFileVersion(script.getVersionList());
    if (version == OrcFile.Version.FUTURE) {
      throw new BadFileException("it is in a later version of ORC than Skep reads");
    }
    // A codec that this version of ORC does not know is kept as an unknown field.
    if (script.getUnknownFields().hasField(OrcProto.PostScript.COMPRESSION_FIELD_NUMBER)) {
      throw new BadFileException(
          "it is compressed with Brotli or a later codec, which Skep does not read");
    }
    int blockSize = ReaderImpl.getCompressionBlockSize(script);
    CompressionKind compression = CompressionKind.valueOf(script.getCompression().name());
    if (compression != CompressionKind.NONE && (blockSize <= 0 || blockSize > MAX_BLOCK_BYTES)) {
      throw OrcStreams.corrupt("its blocks have a size that they cannot have");
    }
    try (OrcStreams streams = new OrcStreams(file, compression, blockSize)) {
      long start = footerEnd - script.getFooterLength();
      OrcProto.Footer footer =
          streams.parse(
              "its footer",
              () -> OrcProto.Footer.parseFrom(streams.footer(start, script.getFooterLength())));
      TypeDescription schema = streams.parse("its schema", () -> schema(footer.getTypesList()));
      refuseUnsupported(footer, schema);
      checkStripes(footer, start);
      return new OrcTail(
          compression,
          blockSize,
          version,
          schema,
          isHybrid(footer, schema),
          footer.getStripesList());
    }
  }

  /** Hive 0.11 has it only at the start. */
  private static boolean hasMagic(OrcProto.PostScript script, StoredBytes file) throws IOException {
    if (script.hasMagic()) {
      return script.getMagic().equals(OrcFile.MAGIC);
    }
    byte[] start = new byte[OrcFile.MAGIC.length()];
    file.read(0, start, 0, start.length);
    return new String(start, UTF_8).equals(OrcFile.MAGIC);
  }

  /** The types are listed parents first. Their depth is checked before ORC recurses into them. */
  private static TypeDescription schema(List<OrcProto.Type> types) throws IOException {
    int[] depths = new int[types.size()];
    for (int id = 0; id < depths.length; id++) {
      if (depths[id] > FormatReader.MAX_DEPTH) {
        throw new BadFileException(
            "its schema is over the limit of " + FormatReader.MAX_DEPTH + " levels");
      }
      for (int child : types.get(id).getSubtypesList()) {
        depths[child] = Math.max(depths[child], depths[id] + 1);
      }
    }
    OrcUtils.isValidTypeTree(types, 0);
    return OrcUtils.convertTypeFromProtobuf(types, 0);
  }

  private static void refuseUnsupported(OrcProto.Footer footer, TypeDescription schema) {
    if (footer.getEncryption().getVariantsCount() > 0) {
      throw new BadFileException("it has encrypted columns. Export it without encryption");
    }
    if (SchemaEvolution.checkAcidSchema(schema)) {
      throw new BadFileException(
          "it belongs to a Hive ACID table, whose other files may update or delete its rows. Export the table with Hive, as with INSERT OVERWRITE DIRECTORY");
    }
  }

  private static void checkStripes(OrcProto.Footer footer, long end) {
    long position = 0;
    long rows = 0;
    long total = footer.hasNumberOfRows() ? footer.getNumberOfRows() : Long.MAX_VALUE;
    for (OrcProto.StripeInformation stripe : footer.getStripesList()) {
      if (stripe.getOffset() < position
          || stripe.getNumberOfRows() < 0
          || stripe.getNumberOfRows() > total - rows) {
        throw OrcStreams.corrupt("its stripes do not add up");
      }
      rows += stripe.getNumberOfRows();
      position = 0;
      for (long part :
          List.of(
              stripe.getOffset(),
              stripe.getIndexLength(),
              stripe.getDataLength(),
              stripe.getFooterLength())) {
        if (part < 0 || part > end - position) {
          throw OrcStreams.corrupt("a stripe lies outside it");
        }
        position += part;
      }
    }
    if (footer.hasNumberOfRows() && rows != total) {
      throw OrcStreams.corrupt("its stripes do not add up");
    }
  }

  /**
   * Before ORC named the calendar, only its Java writer used the hybrid one. Iceberg gives that
   * writer proleptic days, and lets it call them hybrid.
   */
  private static boolean isHybrid(OrcProto.Footer footer, TypeDescription schema) {
    if (schema.getChildren() != null
        && schema.getChildren().stream()
            .anyMatch(it -> it.getAttributeValue("iceberg.id") != null)) {
      return false;
    }
    return footer.getCalendar() == OrcProto.CalendarKind.UNKNOWN_CALENDAR
        ? footer.getWriter() == OrcFile.WriterImplementation.ORC_JAVA.getId()
        : footer.getCalendar() == OrcProto.CalendarKind.JULIAN_GREGORIAN;
  }

  private static BadFileException notOrc() {
    return new BadFileException("it is not an ORC file, or its end is missing");
  }
}
