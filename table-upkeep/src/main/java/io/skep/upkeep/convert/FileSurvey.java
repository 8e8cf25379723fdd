package io.skep.upkeep.convert;

import io.skep.copy.batch.BadFileException;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Names;
import io.skep.core.storage.Warehouse;
import io.skep.upkeep.job.JobContext;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.MetricsModes.MetricsMode;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.InputFile;

/** Describes a Hive table's files as Iceberg's, or refuses them. Safe for several threads. */
final class FileSurvey {
  private final Warehouse warehouse;
  private final JobContext context;
  private final ColumnMapping mapping;
  private final PartitionSpec spec;
  private final PartitionData template;
  private final Map<Integer, MetricsMode> modes;

  FileSurvey(
      Warehouse warehouse, JobContext context, HiveTable table, Map<String, String> properties) {
    this.warehouse = warehouse;
    this.context = context;
    this.mapping = new ColumnMapping(table);
    Schema schema = mapping.schema();
    this.spec = table.schema().spec(schema);
    this.template = new PartitionData(spec.partitionType());
    this.modes = ColumnMetrics.modes(schema, properties);
  }

  ColumnMapping mapping() {
    return mapping;
  }

  PartitionSpec spec() {
    return spec;
  }

  /** Empty for a file without rows, whose columns do not matter. */
  Optional<DataFile> describe(HiveFile file) {
    FileSummary summary = summarize(file);
    long rows = summary.metrics().recordCount();
    context.attempt().progress().fileRead(file.length(), rows);
    if (rows == 0) {
      return Optional.empty();
    }
    DataFiles.Builder builder =
        DataFiles.builder(spec)
            .withPath(file.location())
            .withFormat(file.directory().format())
            .withFileSizeInBytes(file.length())
            .withMetrics(summary.metrics())
            .withSplitOffsets(summary.splitOffsets());
    if (spec.isPartitioned()) {
      PartitionData partition = template.copy();
      for (int i = 0; i < partition.size(); i++) {
        partition.set(i, file.directory().values().get(i));
      }
      builder.withPartition(partition);
    }
    return Optional.of(builder.build());
  }

  private FileSummary summarize(HiveFile file) {
    Caller reader = Listing.reader(warehouse, context.target().caller(), file.directory());
    InputFile input = file.in(warehouse.files(reader));
    try {
      return switch (file.directory().format()) {
        case PARQUET -> ParquetFiles.summarize(input, mapping, new ColumnMetrics(modes));
        case ORC -> OrcFiles.summarize(input, mapping, new ColumnMetrics(modes));
        default -> AvroFiles.summarize(input, mapping);
      };
    } catch (BadFileException e) {
      throw new NotConvertible("as for the file %s, %s", file.location(), e.getMessage());
    } catch (IOException | RuntimeException | StackOverflowError e) {
      // The libraries report a damaged file with exceptions of any kind.
      MetastoreException own = ExceptionUtils.throwableOfType(e, MetastoreException.class);
      if (own != null && (own.failure() != Failure.REFUSED || MemoryBudget.refused(own))) {
        throw own;
      }
      throw new NotConvertible(
          "the file %s cannot be read as %s: %s",
          file.location(),
          file.directory().format(),
          Names.abbreviate(ExceptionUtils.getRootCauseMessage(e)));
    }
  }
}
