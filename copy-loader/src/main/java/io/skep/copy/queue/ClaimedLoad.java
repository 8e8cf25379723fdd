package io.skep.copy.queue;

import io.skep.core.model.Caller;
import io.skep.core.model.TableKey;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The right to run a load, for as long as its row is RUNNING under this attempt's number.
 *
 * @param table its name when the load was submitted
 * @param undone the load to take out, if this is an UNDO LOAD
 * @param retried set if this is a RETRY LOAD
 * @param retriedStatements that load's {@link #statements}
 * @param operation set for a table job, such as OPTIMIZE, which is run as a load is
 */
public record ClaimedLoad(
    UUID load,
    int attempt,
    long tableId,
    TableKey table,
    String statement,
    @Nullable UUID undone,
    @Nullable UUID retried,
    List<String> retriedStatements,
    @Nullable String operation,
    Caller caller) {
  /** The table's id while a load has yet to create its table. */
  public static final long NO_TABLE = 0;

  /** Its own statement, after those that a retry builds on. */
  public List<String> statements() {
    return Stream.concat(retriedStatements.stream(), Stream.of(statement)).toList();
  }

  /** What messages call it. */
  public String noun() {
    return operation == null ? "load" : "job";
  }

  /** What messages say of one that did not succeed. */
  public String noEffect() {
    return operation == null ? "nothing was loaded" : "the table's rows are as they were";
  }

  /** Unique among all attempts, and fit for a file's name. */
  public String name() {
    return load + "-" + attempt;
  }
}
