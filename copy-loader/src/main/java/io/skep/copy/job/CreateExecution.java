package io.skep.copy.job;

import static java.util.Objects.requireNonNull;

import io.skep.copy.commit.CreateCommit;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.history.Origin;
import io.skep.copy.history.TargetTables;
import io.skep.copy.infer.InferredTable;
import io.skep.copy.infer.InferringLoad;
import io.skep.copy.infer.Previews;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.remote.SparkLoader;
import io.skep.copy.source.ListedFiles;
import io.skep.copy.source.SourceFile;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Creations;
import io.skep.copy.statement.SourceQuery;
import io.skep.copy.write.DataFileOutput;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Settings;
import io.skep.core.storage.StreamedFiles;
import io.skep.core.storage.WarehouseFileIo;
import io.skep.iceberg.DraftTable;
import io.skep.iceberg.IcebergTypes;
import io.skep.iceberg.NewTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** CREATE TABLE ... AS SELECT: infers the columns, writes the rows, and then creates the table. */
final class CreateExecution {
  private final Settings settings;
  private final TargetTables targets;
  private final LoadAttempt attempt;
  private final TableDefiner definer;
  private final Resources resources;
  private final Caller caller;
  private final List<String> directories = new ArrayList<>();
  private @Nullable Draft draft;

  /** The table as last inferred, and what has been written for it. */
  private record Draft(DraftTable table, String copy, FileIO io, DataFileOutput output) {}

  CreateExecution(
      Settings settings,
      TargetTables targets,
      LoadAttempt attempt,
      TableDefiner definer,
      Resources resources) {
    this.settings = settings;
    this.targets = targets;
    this.attempt = attempt;
    this.definer = definer;
    this.resources = resources;
    this.caller = attempt.claim().caller().toBeChecked();
  }

  void run(SourceQuery query, ListedFiles listed) {
    CopyStatement statement = query.load();
    List<SourceFile> files = Previews.requireFiles(listed).files();
    Reservation memory = resources.forMetadata();
    try (memory) {
      attempt.lease().awaitSlot();
      attempt.expect(files);
      InferringLoad load = new InferringLoad(statement, files, attempt.progress(), resources);
      boolean empty = query.limit() != null;
      // A job on Spark costs too much to be run on a guess.
      LoadResult result =
          empty
              ? write(load.infer(), List.of())
              : load.run(it -> write(it, files), !SparkLoader.isChosen(settings, statement, files));
      Draft last = requireNonNull(draft);
      new CreateCommit(
              targets,
              attempt,
              caller,
              last.table(),
              last.copy(),
              statement.options(),
              last.io(),
              new Origin(Sources.uriIn(statement, settings), caller.userName()),
              empty ? new ListedFiles(List.of(), List.of()) : listed,
              result.withNote(created(last.table().metadata().schema())),
              directories)
          .run();
    }
  }

  private LoadResult write(InferredTable inferred, List<SourceFile> files) {
    ClaimedLoad claim = attempt.claim();
    NewTable definition = define(inferred);
    Draft earlier = draft;
    if (earlier != null) {
      earlier.output().discardAll();
    }
    String directory = earlier == null ? locate(definition) : earlier.table().metadata().location();
    DraftTable table = targets.tables().draft(caller, definition, directory);
    Consumer<List<String>> announce = names -> targets.uncommitted().announce(claim, names);
    Caller confined = targets.confine(claim.caller(), directory);
    StreamedFiles stored = targets.files(confined);
    FileIO io = new WarehouseFileIo(stored, file -> announce.accept(List.of(file)));
    DataFileOutput output = DataFileOutput.inTable(io, stored, table.dataLocations());
    String copy = Creations.asCopy(claim.statement(), inferred.settled());
    draft = new Draft(table, copy, io, output);
    return new LoadWriter(settings, attempt, List.of(copy), confined, announce, resources)
        .write(
            inferred.load(),
            files,
            new LoadWriter.Destination(
                table.metadata(), definition.constraints(), null, table.dataLocations(), output));
  }

  private NewTable define(InferredTable inferred) {
    NewTable table = definer.define(attempt.claim().statement(), inferred.schema());
    Map<String, String> properties = new HashMap<>(table.properties());
    inferred
        .formatVersion()
        .ifPresent(
            it -> properties.putIfAbsent(TableProperties.FORMAT_VERSION, String.valueOf(it)));
    return table.withProperties(properties);
  }

  /** A directory that Skep has named holds nothing else, so it goes whole if the load fails. */
  private String locate(NewTable table) {
    String directory = targets.tables().locate(caller, table.key(), table.location());
    if (table.location() == null) {
      directories.add(directory + "/");
      targets.uncommitted().announce(attempt.claim(), directories);
    }
    return directory;
  }

  private String created(Schema schema) {
    List<String> columns =
        schema.columns().stream()
            .map(it -> it.name() + " " + IcebergTypes.write(it.type()))
            .toList();
    return "Created %s (%s).".formatted(attempt.claim().table(), ColumnNames.show(columns));
  }
}
