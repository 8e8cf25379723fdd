package io.skep.upkeep.validate;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.FieldPath;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.rule.RowRules;
import io.skep.core.catalog.constraint.ConstraintKind;
import io.skep.core.model.Caller;
import io.skep.core.model.Names;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.commons.io.FilenameUtils;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/** Judges rows one at a time, by the rules that a load would apply, all in one reading. */
final class RowScan {
  /** A table of nothing but violations should not cost a message for each. */
  private static final int EXAMPLES_PER_BATCH = 5;

  private final Schema projection;
  private final Map<Finding, RowRules> rules = new LinkedHashMap<>();

  RowScan(List<Finding> findings, Caller caller, Instant now) {
    // Were they required, a NULL would be held against every constraint.
    this.projection =
        new Schema(
            findings.stream()
                .flatMap(it -> requireNonNull(it.judgedBy).stream())
                .distinct()
                .map(NestedField::asOptional)
                .toList());
    findings.forEach(
        it -> rules.put(it, new RowRules(projection, it.constraint.asEnabled(), caller, now)));
  }

  Schema projection() {
    return projection;
  }

  /** Safe for several threads. */
  void check(FileScanTask file, Batch read) {
    rules.forEach(
        (finding, rule) -> {
          Batch batch = read.withColumns(read.columns());
          rule.check(batch);
          if (batch.rejectedCount() > 0) {
            finding.violations.add(
                batch.rejectedCount(),
                IntStream.range(0, batch.size())
                    .filter(batch::isRejected)
                    .limit(EXAMPLES_PER_BATCH)
                    .mapToObj(row -> example(finding, file, batch, row))
                    .toList());
          }
        });
  }

  /** A NULL says nothing of which row is meant, so it comes with its place. */
  private String example(Finding finding, FileScanTask file, Batch batch, int row) {
    StringJoiner values = new StringJoiner(", ").setEmptyValue("any row");
    for (NestedField column : requireNonNull(finding.judgedBy)) {
      Vector vector = FieldPath.of(projection, column.fieldId()).in(batch.columns());
      values.add(column.name() + " = " + Names.abbreviate(Values.show(vector, row)));
    }
    return finding.constraint.kind() == ConstraintKind.CHECK
        ? values.toString()
        : "%s in row %d of %s"
            .formatted(values, batch.line(row), FilenameUtils.getName(file.file().location()));
  }
}
