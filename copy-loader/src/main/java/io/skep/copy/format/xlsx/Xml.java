package io.skep.copy.format.xlsx;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.FormatReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Streams one part's XML in bounded memory. Namespaces are ignored, since the strict form of the
 * format differs from the usual one in little else.
 */
final class Xml implements Closeable {
  /** The parser holds a tag or a comment whole, and a cell has at most 32,767 characters. */
  private static final int MAX_TOKEN_BYTES = 1 << 20;

  /** The parser also keeps every name that it meets. */
  private static final int MAX_NAMES = 2_000;

  /** How Excel writes a character that XML forbids. */
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

  private static final int HEX = 16;

  private final InputStream part;
  private final XMLStreamReader reader;
  private final Set<@Nullable String> names = new HashSet<>();
  private int depth;
  private long tokenBytes;

  /** Starts in the root element, whose depth is 1. */
  Xml(InputStream part) throws IOException {
    this.part = part;
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    // These would count each &amp; in a large sheet.
    factory.setProperty("jdk.xml.totalEntitySizeLimit", 0);
    factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", 0);
    try {
      this.reader =
          factory.createXMLStreamReader(
              BoundedInputStream.builder()
                  .setInputStream(part)
                  .setPropagateClose(false)
                  .setAfterRead(this::count)
                  .get());
    } catch (XMLStreamException e) {
      throw new IOException(e);
    }
    child(0);
  }

  /** Moves to the next child of the element at this depth. False if that has ended instead. */
  boolean child(int parent) throws IOException {
    while (true) {
      int event = next();
      if (event == XMLStreamConstants.START_ELEMENT && depth == parent + 1) {
        return true;
      } else if (depth < parent) {
        return false;
      }
    }
  }

  /** As {@link #child(int)}, passing over children with other names. */
  boolean child(int parent, String name) throws IOException {
    while (child(parent)) {
      if (name().equals(name)) {
        return true;
      }
    }
    return false;
  }

  String name() {
    return reader.getLocalName();
  }

  /** Empty if the element lacks it. */
  String attribute(String name) {
    return Objects.requireNonNullElse(reader.getAttributeValue(null, name), "");
  }

  boolean flag(String name) {
    return attribute(name).equals("1") || attribute(name).equalsIgnoreCase("true");
  }

  /** Reads to the end of the element. */
  String text() throws IOException {
    StringBuilder text = new StringBuilder();
    addText(text);
    return text.toString();
  }

  /** Reads a string, which may be in runs of different fonts. Its phonetic guide is left out. */
  String richText() throws IOException {
    StringBuilder text = new StringBuilder();
    int string = depth;
    while (child(string)) {
      if (name().equals("t")) {
        addText(text);
      } else if (name().equals("r")) {
        while (child(string + 1, "t")) {
          addText(text);
        }
      }
    }
    return unescape(text.toString());
  }

  static String unescape(String text) {
    return text.contains("_x")
        ? ESCAPE
            .matcher(text)
            .replaceAll(
                it ->
                    Matcher.quoteReplacement(
                        Character.toString((char) Integer.parseInt(it.group(1), HEX))))
        : text;
  }

  /** Reads the rest, so that the archive's checksum is compared. */
  void finish() throws IOException {
    IOUtils.consume(part);
  }

  @Override
  public void close() throws IOException {
    part.close();
  }

  private void addText(StringBuilder text) throws IOException {
    for (int element = depth; depth >= element; ) {
      int event = next();
      if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
        text.append(reader.getTextCharacters(), reader.getTextStart(), reader.getTextLength());
        if (text.length() > MAX_TOKEN_BYTES) {
          throw BadFileException.tooLarge("it has a cell", MAX_TOKEN_BYTES);
        }
      }
    }
  }

  private int next() throws IOException {
    int event;
    try {
      event = reader.next();
    } catch (XMLStreamException e) {
      throw new IOException(e);
    }
    tokenBytes = 0;
    if (event == XMLStreamConstants.START_ELEMENT) {
      depth++;
      countNames();
    } else if (event == XMLStreamConstants.END_ELEMENT) {
      depth--;
    } else if (event == XMLStreamConstants.PROCESSING_INSTRUCTION) {
      names.add(reader.getPITarget());
    } else if (event == XMLStreamConstants.DTD) {
      throw new BadFileException(
          "its XML declares a document type or entities, which no workbook does");
    }
    if (depth > FormatReader.MAX_DEPTH || names.size() > MAX_NAMES) {
      throw new BadFileException("its XML is deeper, or has more names, than that of any workbook");
    }
    return event;
  }

  private void countNames() {
    addName(reader.getPrefix(), reader.getLocalName());
    for (int i = 0; i < reader.getAttributeCount(); i++) {
      addName(reader.getAttributePrefix(i), reader.getAttributeLocalName(i));
    }
    for (int i = 0; i < reader.getNamespaceCount(); i++) {
      names.add(reader.getNamespacePrefix(i));
      names.add(reader.getNamespaceURI(i));
    }
  }

  private void addName(@Nullable String prefix, String name) {
    names.add(prefix == null || prefix.isEmpty() ? name : prefix + ":" + name);
  }

  private void count(int bytes) {
    tokenBytes += bytes;
    if (tokenBytes > MAX_TOKEN_BYTES) {
      throw BadFileException.tooLarge("its XML has a tag or a comment", MAX_TOKEN_BYTES);
    }
  }
}
