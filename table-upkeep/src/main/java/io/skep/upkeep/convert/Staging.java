package io.skep.upkeep.convert;

import io.skep.core.model.MetastoreException;
import io.skep.core.operations.LateHiveWrites;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.Locations;
import io.skep.core.storage.Warehouse;
import io.skep.core.storage.WarehouseFileIo;
import io.skep.iceberg.FirstVersion;
import io.skep.upkeep.job.JobContext;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Iceberg metadata that a conversion writes before it switches the table. Hive reads the
 * table's directory meanwhile, so all but the last file goes into a hidden one. It is deleted when
 * the attempt ends, unless the switch has kept it.
 */
final class Staging {
  private static final Logger LOG = LoggerFactory.getLogger(Staging.class);

  /** A table that is ready to take the Hive table's place. */
  record Result(Table definition, TableMetadata metadata, String directory) {
    String uuid() {
      return metadata.uuid();
    }
  }

  private final Warehouse warehouse;
  private final JobContext context;
  private final HiveTable table;
  private final FileSurvey survey;
  private final String directory;
  private final String pointer;
  private final FileIO io;
  private final Manifests manifests;
  private @Nullable String manifestList;

  /** Writes nothing to the metastore from here on, so it may work inside a transaction. */
  Staging(Warehouse warehouse, JobContext context, HiveTable table, FileSurvey survey) {
    UUID id = UUID.randomUUID();
    String home = warehouse.qualify(table.location());
    this.warehouse = warehouse;
    this.context = context;
    this.table = table;
    this.survey = survey;
    this.directory = Locations.child(home, "_iceberg-" + id);
    this.pointer = Locations.child(home, "metadata/00000-" + id + ".metadata.json");
    this.io = new WarehouseFileIo(context.target().files(), file -> {});
    this.manifests = new Manifests(survey, Workers.of(context, home), io, directory + "/");
    context.target().announce().accept(announced());
  }

  boolean isFor(HiveTable other) {
    return table.equals(other);
  }

  ColumnMapping mapping() {
    return survey.mapping();
  }

  void update(Listing listing) {
    manifests.update(listing.files());
  }

  /** Writes the first version of a table that holds the listing's files. */
  Result finish(HiveState state, Listing listing) {
    withdraw();
    update(listing);
    boolean ownsFiles = state.ownsFiles();
    Map<String, String> properties = TableParameters.ofIceberg(state.stored(), ownsFiles);
    properties.put(
        TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(mapping().nameMapping()));
    properties.put(TableProperties.WRITE_METADATA_LOCATION, directory);
    FirstVersion first =
        FirstVersion.of(
            state.stored(),
            emptyTable(warehouse, table, mapping(), properties),
            io,
            staged -> {
              manifests.appendTo(staged);
              staged.updateProperties().remove(TableProperties.WRITE_METADATA_LOCATION).commit();
            },
            pointer);
    TableMetadata metadata = first.metadata();
    manifestList = metadata.currentSnapshot().manifestListLocation();
    warehouse.writeFile(context.target().caller(), pointer, first.json());
    if (ownsFiles) {
      TableParameters.own(first.definition());
    }
    if (!state.stored().isPartitioned()) {
      long newest = listing.files().stream().mapToLong(HiveFile::modified).max().orElse(0);
      first.definition().putToParameters(LateHiveWrites.NEWEST_FILE, Long.toString(newest));
    }
    return new Result(first.definition(), metadata, directory);
  }

  static TableMetadata emptyTable(
      Warehouse warehouse, HiveTable table, ColumnMapping mapping, Map<String, String> properties) {
    Schema schema = mapping.schema();
    try {
      return TableMetadata.newTableMetadata(
          schema, table.schema().spec(schema), warehouse.qualify(table.location()), properties);
    } catch (ValidationException | IllegalArgumentException e) {
      throw new NotConvertible("Iceberg refuses its definition: %s", e.getMessage());
    }
  }

  void keep(Transaction transaction) {
    context.keep(transaction, announced());
  }

  /** Takes back what {@link #finish} wrote, for a switch that is known not to have happened. */
  void withdraw() {
    if (manifestList != null) {
      io.deleteFile(manifestList);
      warehouse.discardFile(context.target().caller(), pointer, table.location());
      manifestList = null;
    }
  }

  /** Deletes everything at once, for a switch that is known not to have happened. */
  void discard() {
    try {
      withdraw();
      context.target().files().deleteDirectories(List.of(directory));
    } catch (MetastoreException e) {
      LOG.warn("{} will be deleted later. {}", directory, e.getMessage());
    }
  }

  private List<String> announced() {
    return List.of(directory + "/", pointer);
  }
}
