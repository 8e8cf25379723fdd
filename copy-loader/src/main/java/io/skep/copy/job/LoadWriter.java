package io.skep.copy.job;

import io.skep.copy.key.LoadKeys;
import io.skep.copy.pipeline.LoadPipeline;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.pipeline.LoadSettings;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.remote.SparkLoader;
import io.skep.copy.source.SourceFile;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Option;
import io.skep.copy.write.DataFileOutput;
import io.skep.core.model.Caller;
import io.skep.core.model.Settings;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Turns files into data files, here or on Spark, for one attempt at a load.
 *
 * @param statements the load's, as text for Spark's tasks
 * @param caller confined to the table's directory
 * @param announce records files before they exist
 */
record LoadWriter(
    Settings settings,
    LoadAttempt attempt,
    List<String> statements,
    Caller caller,
    Consumer<List<String>> announce,
    Resources resources) {
  /** Where the rows go. A dry run writes nothing there. */
  record Destination(
      TableMetadata table,
      SQLAllTableConstraints constraints,
      @Nullable LoadKeys keys,
      LocationProvider locations,
      DataFileOutput output) {}

  LoadResult write(CopyStatement statement, List<SourceFile> files, Destination to) {
    attempt.lease().awaitSlot();
    attempt.check();
    attempt.expect(files);
    if (files.isEmpty()) {
      return LoadResult.EMPTY;
    }
    if (!SparkLoader.isChosen(settings, statement, files)
        || !files.stream().allMatch(SourceFile::isAtItsName)) {
      return writeHere(statement, files, to);
    }
    // A task sees only its own files, so the keys are checked in what the tasks have written.
    LoadKeys keys = to.keys();
    if (keys == null || !isDryRun(statement)) {
      LoadResult result = writeOnSpark(statement, files, to);
      if (keys == null || keys.holdIn(result.dataFiles())) {
        return result;
      }
    }
    return writeHere(statement, files, to)
        .withNote("This load ran on the server, since Spark cannot tell which rows break a key.");
  }

  private LoadResult writeOnSpark(CopyStatement statement, List<SourceFile> files, Destination to) {
    return new SparkLoader(
            settings,
            "Skep load " + attempt.claim().load(),
            statements,
            Sources.nameIn(statement),
            to.table(),
            to.constraints(),
            caller)
        .run(
            files,
            isDryRun(statement) ? null : to.locations(),
            announce,
            attempt.progress(),
            resources.scratch());
  }

  private LoadResult writeHere(CopyStatement statement, List<SourceFile> files, Destination to) {
    LoadKeys keys = to.keys();
    LoadResult result =
        new LoadPipeline(
                statement, to.table(), to.constraints(), attempt.claim().caller(), Instant.now())
            .keeping(LoadSettings.keptBytes(settings))
            .holdingTo(keys == null ? null : keys.beforeWriting())
            .run(files, isDryRun(statement) ? null : to.output(), attempt.progress(), resources);
    to.output().checkGiven(result.dataFiles());
    return result;
  }

  private static boolean isDryRun(CopyStatement statement) {
    return statement.options().flag(Option.VALIDATE);
  }
}
