package io.skep.copy.key;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.FieldPath;
import io.skep.copy.batch.RowError;
import io.skep.copy.batch.Vector;
import io.skep.copy.key.KeyGroups.Group;
import io.skep.copy.key.Verdicts.Reason;
import io.skep.copy.pipeline.KeyCheck;
import io.skep.copy.pipeline.StagedRows;
import io.skep.copy.statement.OnError;
import java.io.IOException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;

/**
 * Finds the rows of a load that break a key, before any is written.
 *
 * @param lookUp gives the files of a key's target that pass a filter
 */
record StagedKeys(
    List<Key> keys, KeyAudit audit, BiFunction<Key, Expression, List<FileScanTask>> lookUp)
    implements KeyCheck {

  @Override
  public Schema columns() {
    return new Schema(
        keys.stream()
            .flatMap(
                key ->
                    isSelfReference(key)
                        ? Stream.of(key.columns(), key.targetColumns())
                        : Stream.of(key.columns()))
            .flatMap(columns -> columns.fields().stream())
            .distinct()
            .toList());
  }

  @Override
  public void check(StagedRows rows, OnError onError, IOConsumer<Rejections> then)
      throws IOException {
    Schema schema = columns();
    try (RowNumbers numbers = new RowNumbers(rows.size(), audit.resources().scratch())) {
      Verdicts verdicts = new Verdicts(numbers, rows.fileStarts(), onError);
      for (int i = 0; i < keys.size(); i++) {
        Key key = keys.get(i);
        try (KeyIndex index =
            new KeyIndex(key.columns().types(), audit.resources(), audit.progress())) {
          rows.forEach(
              (batch, first) -> index.addRows(key.columns().in(schema, batch), row -> first + row));
          audit.addStored(index, key, lookUp.apply(key, index.filter(key.targetColumns())));
          if (isSelfReference(key)) {
            rows.forEach(
                (batch, first) ->
                    index.addOthers(key.targetColumns().in(schema, batch), row -> first + row));
          }
          index.join(key.isForeign() ? foreign(verdicts, i) : unique(verdicts, i));
        }
      }
      verdicts.settle();
      then.accept(rejections(verdicts, rows, schema));
    }
  }

  private boolean isSelfReference(Key key) {
    return key.isForeign() && audit.tables().isOwn(key.targetId());
  }

  private static KeyIndex.Visitor unique(Verdicts verdicts, int key) {
    Verdicts.Rivals rivals = verdicts.newRivals(key);
    return new KeyIndex.Visitor() {
      @Override
      public boolean group(Group group, Supplier<String> values) {
        return group.stored || group.rows > 1;
      }

      @Override
      public void row(int row, Group group) {
        if (group.stored) {
          verdicts.reject(row, key, Reason.IN_TABLE);
        } else {
          rivals.groups().set(row, group.firstRow() + 1);
        }
      }
    };
  }

  /** A parent that is in the load may be anywhere in it, but may yet be rejected itself. */
  private static KeyIndex.Visitor foreign(Verdicts verdicts, int key) {
    Verdicts.Links links = verdicts.newLinks(key);
    return new KeyIndex.Visitor() {
      @Override
      public boolean group(Group group, Supplier<String> values) {
        return !group.stored;
      }

      @Override
      public void row(int row, Group group) {
        if (group.matched) {
          links.needs().set(row, group.firstRow() + 1);
        } else {
          verdicts.reject(row, key, Reason.NO_PARENT);
        }
      }

      @Override
      public void other(int row, Group group) {
        links.gives().set(row, group.firstRow() + 1);
      }
    };
  }

  private Rejections rejections(Verdicts verdicts, StagedRows rows, Schema schema) {
    return new Rejections() {
      @Override
      public boolean has(int row) {
        return verdicts.isRejected(row);
      }

      @Override
      public RowError explain(int row, Batch batch, int at) {
        Verdicts.Fault fault = verdicts.fault(row);
        Key key = keys.get(fault.key());
        String why =
            switch (fault.reason()) {
              case IN_TABLE -> "the table already has this key";
              case REPEATED -> rows.place(verdicts.earlier(row)) + " has the same key";
              case NO_PARENT -> key.targetName() + " has no such key";
              case PARENT_REJECTED -> "the row that has this key is not loaded either";
            };
        List<Vector> values =
            key.columns().fields().stream()
                .map(field -> FieldPath.of(schema, field.fieldId()).in(batch.columns()))
                .toList();
        return new RowError(
            batch.line(at),
            key.columns().names(),
            KeyColumns.show(values, at),
            "it violates %s, since %s".formatted(key.constraint().describe(), why));
      }
    };
  }
}
