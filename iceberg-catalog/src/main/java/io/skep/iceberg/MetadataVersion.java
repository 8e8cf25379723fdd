package io.skep.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.databind.node.TextNode;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.storage.IcebergMetadata;
import io.skep.core.storage.JsonWeight;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;

/** A metadata file, and what it holds. It is cached and shared between threads. */
public final class MetadataVersion {
  private final String pointer;
  private final Metadata metadata;

  /** The JSON is kept inside its REST reply, so that no reader needs a copy. */
  private final byte[] loadResult;

  private final int jsonStart;
  private final JsonWeight weight;
  private final String digest;

  private MetadataVersion(String pointer, Metadata metadata) throws IOException {
    this.pointer = pointer;
    this.metadata = metadata;
    this.loadResult = loadResult(pointer, metadata);
    this.jsonStart = opening(pointer).length;
    this.digest = IcebergMetadata.digest(jsonStream());
    try (JsonParser json = IcebergMetadata.STREAMS.createParser(jsonStream())) {
      this.weight = JsonWeight.of(json);
    }
  }

  /**
   * Fails if the metadata is incomplete, or if Iceberg could not read the JSON back, as when it is
   * nested too deeply.
   */
  static MetadataVersion of(String pointer, Metadata metadata) {
    metadata.checkComplete();
    try {
      return new MetadataVersion(pointer, metadata);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** The REST specification's {@code LoadTableResult} or {@code LoadViewResult}. */
  public static byte[] loadResult(String pointer, Metadata metadata) {
    ByteArrayBuilder bytes = new ByteArrayBuilder();
    bytes.write(opening(pointer));
    try (JsonGenerator json =
        JsonUtil.factory().createGenerator(new OutputStreamWriter(bytes, UTF_8))) {
      metadata.write(json);
      json.writeRaw('}');
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return bytes.toByteArray();
  }

  /** The same for this version. The array is shared, and must not be changed. */
  public byte[] loadResult() {
    return loadResult;
  }

  public String pointer() {
    return pointer;
  }

  public Metadata metadata() {
    return metadata;
  }

  /** Of the JSON, so it changes when the file is rewritten. */
  public String digest() {
    return digest;
  }

  /** Only for a table's version. To read its manifests, use {@link #privateCopy}. */
  public TableMetadata table() {
    return ((Metadata.OfTable) metadata).table();
  }

  public boolean isCurrentIn(StoredTable table) {
    return pointer.equals(table.parameters().get(HiveDefinitions.POINTER));
  }

  /** A copy for reading manifests, which {@code BaseSnapshot} would otherwise keep in the cache. */
  public TableMetadata privateCopy() {
    try {
      return TableMetadataParser.fromJson(pointer, JsonUtil.mapper().readTree(jsonStream()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  byte[] json() {
    return Arrays.copyOfRange(loadResult, jsonStart, loadResult.length - 1);
  }

  Footprint footprint() {
    return new Footprint(weight, loadResult.length);
  }

  private InputStream jsonStream() {
    return new ByteArrayInputStream(loadResult, jsonStart, loadResult.length - jsonStart - 1);
  }

  private static byte[] opening(String pointer) {
    return ("{\"metadata-location\":" + TextNode.valueOf(pointer) + ",\"config\":{},\"metadata\":")
        .getBytes(UTF_8);
  }
}
