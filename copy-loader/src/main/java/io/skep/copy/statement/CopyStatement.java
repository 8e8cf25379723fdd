package io.skep.copy.statement;

import io.skep.core.model.TableKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A parsed COPY INTO.
 *
 * @param columns as written; empty if the statement lists none
 * @param select empty without a SELECT. Item i goes to column i of the list, or else of the table
 * @param location as written: {@code @source/path}
 * @param files the FILES clause, if any
 */
public record CopyStatement(
    TableKey table,
    List<String> columns,
    List<Selected> select,
    String location,
    List<String> files,
    @Nullable String regex,
    @Nullable FileFormat format,
    CopyOptions options) {

  public CopyStatement withOptions(CopyOptions others) {
    return new CopyStatement(table, columns, select, location, files, regex, format, others);
  }
}
