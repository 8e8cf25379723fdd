package io.skep.upkeep.convert;

import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.upkeep.job.JobContext;
import io.skep.upkeep.job.TableJob;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** {@code ALTER TABLE t CONVERT TO ICEBERG}. */
record ConvertToIceberg(Converter converter, boolean dryRun) implements TableJob {
  @Override
  public String operation() {
    return "CONVERT TO ICEBERG";
  }

  @Override
  public List<Permission> permissions() {
    return List.of(Permission.ALTER);
  }

  @Override
  public void check(Caller caller, StoredTable table) {
    try {
      converter.read(caller, table);
    } catch (NotConvertible e) {
      throw e.about(table.key());
    }
  }

  @Override
  public void run(JobContext context) {
    try {
      if (dryRun) {
        StartOver.retry(context, tried -> rehearse(context));
      } else {
        new Switchover(converter, context).run();
      }
    } catch (NotConvertible e) {
      throw e.about(context.target().name());
    }
  }

  private void rehearse(JobContext context) {
    HiveState state = converter.read(context);
    Listing listing = converter.list(context, state);
    FileSurvey survey = converter.survey(context, state);
    LongAdder files = new LongAdder();
    LongAdder bytes = new LongAdder();
    LongAdder rows = new LongAdder();
    listing.expectIn(context);
    Workers.of(context, state.table().location())
        .forEach(
            listing.files(),
            file ->
                survey
                    .describe(file)
                    .ifPresent(
                        it -> {
                          files.increment();
                          bytes.add(it.fileSizeInBytes());
                          rows.add(it.recordCount());
                        }));
    converter.checkDefinition(state, survey.mapping());
    context.succeed(
        new ConversionReport(state, listing, survey.mapping())
            .ofDryRun(files.sum(), bytes.sum(), rows.sum()));
  }
}
