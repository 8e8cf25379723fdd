package io.skep.server.statement;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.batch.FieldPath;
import io.skep.copy.infer.Previews;
import io.skep.copy.statement.CopyParser;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.SourceQuery;
import io.skep.core.model.Settings;
import io.skep.iceberg.IcebergTypes;
import io.skep.infoschema.query.QueryResult;
import io.skep.infoschema.query.QuerySettings;
import io.skep.server.audit.AuditEntry;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** LIST, DESCRIBE and SELECT of the files in a source. */
record SourceStatements(Settings settings, Previews previews) {
  QueryResult list(String sql, AuditEntry action) {
    CopyStatement statement = logged(CopyParser.parseLook(sql), action.is("list_files", false));
    int maxRows = settings.get(QuerySettings.SQL_MAX_ROWS);
    Previews.Shown<List<Previews.Listed>> files =
        previews.list(action.caller(), statement, maxRows + 1, new Deadline(settings));
    return QueryResult.of(
            List.of("file_name", "file_size", "format", "notes"),
            files.content().stream()
                .map(
                    file ->
                        Arrays.<@Nullable Object>asList(
                            file.name(),
                            file.size(),
                            file.format() == null
                                ? null
                                : file.format().name().toLowerCase(Locale.ROOT),
                            file.note()))
                .toList())
        .withNotices(files.notices())
        .limitedTo(maxRows);
  }

  QueryResult describe(String sql, AuditEntry action) {
    CopyStatement statement = logged(CopyParser.parseLook(sql), action.is("describe_files", false));
    Previews.Shown<List<Previews.Column>> columns =
        previews.describe(action.caller(), statement, new Deadline(settings));
    return QueryResult.of(
            List.of("column_name", "data_type", "name_in_files", "notes"),
            columns.content().stream()
                .map(
                    column ->
                        Arrays.<@Nullable Object>asList(
                            column.name(), shown(column.type()), column.fileName(), column.note()))
                .toList())
        .withNotices(columns.notices());
  }

  QueryResult select(String sql, AuditEntry action) {
    action.is("select_files", false);
    SourceQuery query = CopyParser.parseQuery(sql, CopyParser.NO_TABLE);
    long limit = requireNonNullElse(query.limit(), Long.MAX_VALUE);
    Previews.Shown<ResultRows> rows =
        previews.select(
            action.caller(),
            logged(query.load(), action),
            new Deadline(settings),
            schema ->
                new ResultRows(
                    settings,
                    schema.columns().stream().map(NestedField::name).toList(),
                    schema.columns().stream()
                        .map(it -> FieldPath.of(schema, it.fieldId()))
                        .toList(),
                    limit));
    return rows.content().result().withNotices(rows.notices());
  }

  /** As DESCRIBE shows a table's types. Only the comments of fields have text of the files' own. */
  private static String shown(Type type) {
    return IcebergTypes.write(type)
        .replaceAll(" COMMENT '(?:[^'\\\\]++|\\\\.|'')*+'", "")
        .replaceAll("([,:]) ", "$1")
        .toLowerCase(Locale.ROOT);
  }

  private static CopyStatement logged(CopyStatement statement, AuditEntry action) {
    action.with("source", statement.location());
    return statement;
  }
}
