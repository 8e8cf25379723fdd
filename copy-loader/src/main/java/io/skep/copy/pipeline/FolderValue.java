package io.skep.copy.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.format.Input;
import io.skep.copy.pipeline.Folders.Folder;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.model.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * What a folder gives a column wherever the file has no value for it. A folder that does not suit
 * the column is a fault only then: {@code day=2026-01} may well hold files with the whole date.
 */
final class FolderValue implements Filler {
  private final Vector value;
  private final @Nullable String fault;
  private final Notes notes;
  private final String differenceNote;

  /** The folders are those with the input's key. */
  FolderValue(List<Folder> folders, Input input, CopyOptions options, Notes notes) {
    this.value = new Vector(input.type());
    this.notes = notes;
    this.differenceNote =
        "Rows that keep their own " + input.column() + ", although their folder has another";
    this.fault = read(folders, input.column(), options);
  }

  @Override
  public void addTo(Vector vector) {
    if (fault != null) {
      throw new BadFileException(fault);
    }
    vector.addFrom(value, 0);
  }

  /** Fills the NULLs in a column that was read, and counts the values that are not the folder's. */
  Vector complete(Vector column, Batch read) {
    long differences = 0;
    for (int row = 0; row < read.size(); row++) {
      differences += column.isNull(row) || isAt(column, row) || read.isRejected(row) ? 0 : 1;
    }
    notes.count(differenceNote, differences);
    if (!column.hasNulls() || fault != null || value.isNull(0)) {
      return column;
    }
    Vector whole = new Vector(column.type());
    for (int row = 0; row < read.size(); row++) {
      whole.addFrom(column.isNull(row) ? value : column, column.isNull(row) ? 0 : row);
    }
    return whole;
  }

  private boolean isAt(Vector column, int row) {
    if (fault != null || value.isNull(0)) {
      return false;
    }
    return switch (value.layout()) {
      case LONG -> column.getLong(row) == value.getLong(0);
      case BYTES ->
          Arrays.equals(
              column.bytes(), column.start(row), column.end(row), value.bytes(), 0, value.end(0));
      // No engine partitions by a nested value, so these are not compared.
      case STRUCT, REPEATED -> true;
    };
  }

  /** Sets the value. Returns null, or why the folders give none. */
  private @Nullable String read(List<Folder> folders, String column, CopyOptions options) {
    Folder first = folders.get(0);
    for (Folder other : folders) {
      if (!Objects.equals(first.value(), other.value())) {
        return "its folders %s and %s give the column %s two values"
            .formatted(Names.abbreviate(first.name()), Names.abbreviate(other.name()), column);
      }
    }
    try {
      convert(first.value(), options);
      return null;
    } catch (BadValueException e) {
      return "its folder %s does not suit the column %s: %s"
          .formatted(Names.abbreviate(first.name()), column, e.getMessage());
    }
  }

  private void convert(@Nullable String text, CopyOptions options) {
    Type type = value.type();
    if (text == null
        || options.nullIf().contains(text)
        || (text.isEmpty() && type.typeId() != Type.TypeID.STRING)) {
      value.addNull();
    } else if (type.typeId() == Type.TypeID.BINARY) {
      // Spark writes the bytes themselves, which could pass for Base64.
      value.addBytes(text.getBytes(UTF_8));
    } else {
      // The statement's formats describe the files. Folders are most often in Hive's own.
      try {
        new TextConverters(options.forLiterals(), notes).forType(type).add(text, value);
      } catch (BadValueException e) {
        value.truncate(0);
        new TextConverters(options, notes).forType(type).add(text, value);
      }
    }
  }
}
