package io.skep.upkeep.optimize;

import static java.util.Objects.requireNonNull;

import io.skep.copy.history.TargetTable;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.write.DataFileOutput;
import io.skep.copy.write.WriteSettings;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Settings;
import io.skep.iceberg.IcebergTables;
import io.skep.upkeep.job.JobContext;
import io.skep.upkeep.job.TableJob;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * OPTIMIZE TABLE. It works in passes, each of which commits, so that a crash or a conflict costs
 * only the last one.
 */
public record Optimize(Settings settings, IcebergTables tables, OptimizeOptions options)
    implements TableJob {
  public static final String OPERATION = "OPTIMIZE";

  private static final long PASS_BYTES = 32L << 30;
  private static final int PASS_FILES = 50_000;

  /** Each group leaves at least one file, whose metrics stay in memory until the commit. */
  private static final int PASS_GROUPS = 5_000;

  private static final int MAX_LOST_PASSES = 3;

  @Override
  public String operation() {
    return OPERATION;
  }

  @Override
  public List<Permission> permissions() {
    return List.of(Permission.ALTER);
  }

  @Override
  public boolean dryRun() {
    return options.dryRun();
  }

  @Override
  public void check(Caller caller, StoredTable stored) {
    TableMetadata table = tables.current(caller, IcebergTables.requireTable(stored)).table();
    // Each of these is called only for what it refuses.
    IcebergTables.dataLocations(stored, table);
    WriteSettings.of(table);
    FileRules.of(table, options);
  }

  @Override
  public void run(JobContext context) {
    if (options.dryRun()) {
      context.succeed(estimate(context).report(true, 0));
      return;
    }
    // The history of loads goes by their files if an engine has expired their snapshots.
    context.settleLoadHistory();
    // Manifests come first, which leaves fewer to read and to filter.
    OptimizeTally done =
        OptimizeTally.ofManifests(
            options.manifests() ? ManifestMerge.run(context, leastManifests()) : 0);
    long yielded = 0;
    int lostPasses = 0;
    // No pass takes the files of an earlier one, so the passes come to an end.
    Set<String> written = new HashSet<>();
    for (boolean more = options.data(); more; ) {
      Reservation memory = Reservation.current().part("The list of the table's files");
      try (memory) {
        FileSurvey survey = survey(context, written);
        List<List<FileScanTask>> all = FileGroups.of(survey, context.resources().threads());
        List<List<FileScanTask>> groups = firstPass(all);
        expect(context, all);
        List<Rewritten> rewritten = rewrite(context, survey, groups);
        OptimizeTally pass = new RewriteCommit(context, survey.table()).run(survey, rewritten);
        rewritten.forEach(group -> group.outputs().forEach(file -> written.add(file.location())));
        done = done.plus(pass);
        yielded = groups.stream().mapToLong(List::size).sum() - pass.dataFiles();
        // Automatic upkeep does not compete with a writer: it comes back later.
        more =
            yielded > 0
                ? !context.automatic() && ++lostPasses < MAX_LOST_PASSES
                : groups.size() < all.size();
      }
    }
    context.succeed(done.report(false, yielded));
  }

  private int leastManifests() {
    return options.data() ? ManifestMerge.MANY : 2;
  }

  private FileSurvey survey(JobContext context, Set<String> except) {
    TableMetadata table = context.current().table();
    FileIO io = context.target().io();
    FileRules rules =
        context.automatic()
            ? FileRules.automatic(table, io, requireNonNull(context.policy()).undoableSince())
            : FileRules.of(table, options);
    return FileSurvey.of(rules.except(except), io, context::check);
  }

  private OptimizeTally estimate(JobContext context) {
    int manifests =
        ManifestMerge.candidates(context.current().table(), context.target().io()).size();
    OptimizeTally tally =
        OptimizeTally.ofManifests(
            options.manifests() && manifests >= leastManifests() ? manifests : 0);
    if (!options.data()) {
      return tally;
    }
    FileSurvey survey = survey(context, Set.of());
    List<List<FileScanTask>> groups = FileGroups.of(survey, context.resources().threads());
    List<FileScanTask> inputs = groups.stream().flatMap(List::stream).toList();
    long outputs = groups.stream().mapToLong(it -> FileGroups.filesOut(it, survey.rules())).sum();
    return tally.plus(
        OptimizeTally.ofRewrite(inputs, survey.unneededAfter(inputs).size(), outputs));
  }

  private List<Rewritten> rewrite(
      JobContext context, FileSurvey survey, List<List<FileScanTask>> groups) {
    if (groups.isEmpty()) {
      return List.of();
    }
    context.attempt().lease().awaitSlot();
    TargetTable target = context.target();
    TableMetadata table = survey.table();
    LocationProvider locations = IcebergTables.dataLocations(target.find(), table);
    long targetBytes = survey.rules().targetBytes();
    if (SparkRewriter.isChosen(settings, groups)) {
      return new SparkRewriter(settings, context, table, targetBytes).run(groups, locations);
    }
    DataFileOutput output = DataFileOutput.inTable(target.io(), target.files(), locations);
    List<Rewritten> rewritten =
        new Rewriter(
                table,
                targetBytes,
                target.io(),
                output,
                context.resources(),
                context.attempt().progress())
            .run(groups);
    rewritten.forEach(group -> output.checkGiven(group.outputs()));
    return rewritten;
  }

  private static List<List<FileScanTask>> firstPass(List<List<FileScanTask>> groups) {
    int count = 0;
    long bytes = 0;
    long files = 0;
    while (count < Math.min(groups.size(), PASS_GROUPS)
        && bytes < PASS_BYTES
        && files < PASS_FILES) {
      bytes += FileGroups.bytes(groups.get(count));
      files += groups.get(count++).size();
    }
    return groups.subList(0, count);
  }

  private static void expect(JobContext context, List<List<FileScanTask>> left) {
    Progress progress = context.attempt().progress();
    context
        .attempt()
        .expect(
            progress.filesRead() + left.stream().mapToLong(List::size).sum(),
            progress.bytesRead() + left.stream().mapToLong(FileGroups::bytes).sum());
  }
}
