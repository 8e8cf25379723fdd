package io.skep.copy.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.skep.copy.batch.Note;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyParser;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.FileFormat;
import io.skep.copy.statement.Option;
import io.skep.copy.write.LoadOutput;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.Caller;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;

/** A load of files in memory, whose data files Iceberg's own reader reads back. */
public final class TestLoad implements LoadOutput {
  public final Map<String, String> properties = new HashMap<>();
  public final InMemoryFileIO io = new InMemoryFileIO();
  public PartitionSpec spec = PartitionSpec.unpartitioned();
  public long memory = 64 << 20;
  public MemoryBudget budget = MemoryBudget.ofHeap();
  public long keptBytes = 1 << 20;
  public LoadResult result;

  private final Schema schema;
  private final List<SourceFile> files = new ArrayList<>();

  /** Each column is written {@code name:type}, in Iceberg's names, and is optional. */
  public TestLoad(String... columns) {
    this(
        new Schema(
            IntStream.range(0, columns.length)
                .mapToObj(
                    i ->
                        Types.NestedField.optional(
                            i + 1,
                            columns[i].split(":")[0],
                            Types.fromTypeName(columns[i].split(":")[1])))
                .toList()));
  }

  public TestLoad(Schema schema) {
    this.schema = schema;
  }

  public Schema schema() {
    return schema;
  }

  public TestLoad file(String name, String content) {
    return file(name, content.getBytes(UTF_8));
  }

  public TestLoad file(String name, byte[] content) {
    FileFormat format =
        Stream.of(FileFormat.values())
            .filter(
                it -> it.extensions.stream().anyMatch(extension -> name.contains("." + extension)))
            .findFirst()
            .orElse(FileFormat.CSV);
    files.add(
        new SourceFile(
            name,
            name,
            content.length,
            "",
            format,
            new InMemoryInputFile(name, content),
            FilePart.upTo(content.length)));
    return this;
  }

  /** Returns each row's values, joined by {@code |}. */
  public List<String> run(String options) {
    return runStatement("COPY INTO t FROM '@s/' " + options);
  }

  public List<String> runStatement(String sql) {
    CopyStatement statement = CopyParser.parse(sql);
    TableMetadata table = TableMetadata.newTableMetadata(schema, spec, "memory:/t", withVersion());
    result =
        new LoadPipeline(statement, table, noConstraints(), Caller.ANONYMOUS, Instant.now())
            .keeping(keptBytes)
            .run(
                files,
                statement.options().flag(Option.VALIDATE) ? null : this,
                new Progress(),
                new Resources(2, budget, memory, Path.of(System.getProperty("java.io.tmpdir"))));
    return result.dataFiles().stream()
        .flatMap(file -> read(io, file, schema).stream())
        .map(TestLoad::show)
        .toList();
  }

  /** The Parquet that the last run wrote. */
  public byte[] firstDataFile() {
    try (InputStream file = io.newInputFile(result.dataFiles().get(0).location()).newStream()) {
      return file.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public List<String> notes() {
    return result.notes().stream().map(Note::text).toList();
  }

  public List<String> errors() {
    return result.errors().stream().map(one -> one.error().describe(one.file().name())).toList();
  }

  public static List<Record> read(InMemoryFileIO io, DataFile file, Schema schema) {
    try (CloseableIterable<Record> rows =
        Parquet.read(io.newInputFile(file.location()))
            .project(schema)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(schema, type))
            .build()) {
      List<Record> all = new ArrayList<>();
      rows.forEach(all::add);
      return all;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public OutputFile newDataFile(PartitionSpec partitioning, StructLike partition) {
    return io.newOutputFile("memory:/t/" + UUID.randomUUID() + ".parquet");
  }

  @Override
  public void discardAll() {
    // The result lists the files that count.
  }

  private Map<String, String> withVersion() {
    properties.put("format-version", "3");
    return properties;
  }

  private static SQLAllTableConstraints noConstraints() {
    SQLAllTableConstraints none = new SQLAllTableConstraints();
    none.setNotNullConstraints(List.of());
    none.setDefaultConstraints(List.of());
    none.setCheckConstraints(List.of());
    return none;
  }

  private static String show(Record row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> String.valueOf(row.get(i)))
        .collect(joining("|"));
  }
}
