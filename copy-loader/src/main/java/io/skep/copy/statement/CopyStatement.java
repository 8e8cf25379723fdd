package io.skep.copy.statement;

import io.skep.core.model.TableKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A parsed COPY INTO.
 *
 * @param columns as written; empty if the statement lists none
 * @param select empty for a plain load. Beside a {@code *}, an item goes to the column that it
 *     names. Otherwise item i goes to column i of the list, or else of the table
 * @param location as written: {@code @source/path}
 * @param files the FILES clause, if any
 */
public record CopyStatement(
    TableKey table,
    List<String> columns,
    SelectList select,
    String location,
    List<String> files,
    @Nullable String regex,
    @Nullable FileFormat format,
    CopyOptions options) {
  public CopyStatement withOptions(CopyOptions others) {
    return new CopyStatement(table, columns, select, location, files, regex, format, others);
  }

  /** Binds a query to a table that has one column for each of its outputs, in their order. */
  public CopyStatement into(List<String> columnNames) {
    return new CopyStatement(
        table,
        select.hasStar() ? List.of() : columnNames,
        select.named(columnNames),
        location,
        files,
        regex,
        format,
        options);
  }
}
