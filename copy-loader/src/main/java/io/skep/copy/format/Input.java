package io.skep.copy.format;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.batch.Filler;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * A column that a reader must produce. Several may come from the same column of the file.
 *
 * @param column the table's column, for messages
 * @param name the file's column; null to go by position alone
 * @param position from 0: used if there is no name
 * @param ifAbsent for a file, or a JSON record, that lacks the column
 * @param inFolder whether a folder in the file's path gives its value, so that the file need not
 * @param asIs null unless it is for an expression. Then its type is a string until it is {@link
 *     #heldAs} another
 */
public record Input(
    String column,
    @Nullable String name,
    int position,
    Type type,
    Filler ifAbsent,
    boolean inFolder,
    @Nullable AsIs asIs) {
  public Input(String column, @Nullable String name, int position, Type type, Filler ifAbsent) {
    this(column, name, position, type, ifAbsent, false, null);
  }

  public Input withFolderValue(Filler value) {
    return new Input(column, name, position, type, value, true, asIs);
  }

  /**
   * The type that may settle what a file leaves open. Null if it is to be given as it is. A
   * folder's value is plain text, so a format without types must give its own as that too.
   */
  public @Nullable Type wanted() {
    return asIs == null || inFolder ? type : null;
  }

  /**
   * A format with types calls this with that of the file's column, and converts to the result's.
   */
  public Input heldAs(Type own) {
    if (asIs == null) {
      return this;
    }
    asIs.holds(own);
    return new Input(column, name, position, own, ifAbsent, inFolder, asIs);
  }

  /** The type of its column in a batch, once the file is open. */
  public Type batchType() {
    return asIs == null ? type : requireNonNullElse(asIs.type(), type);
  }

  /** What the statement calls it. */
  String label() {
    return name == null ? "$" + (position + 1) : name;
  }
}
