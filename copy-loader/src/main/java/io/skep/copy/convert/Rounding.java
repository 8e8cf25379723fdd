package io.skep.copy.convert;

import io.skep.copy.batch.Notes;
import io.skep.copy.statement.CopyOptions;
import org.apache.iceberg.types.Type;

/** What becomes of a number that its column cannot hold exactly, as ON_ROUNDING says. */
public record Rounding(CopyOptions options, Notes notes) {
  /** Returns what to run for each such number. It counts it, or else refuses it. */
  public Runnable to(Type type) {
    if (options.refusesRounding()) {
      return () -> {
        throw new BadValueException(
            "%s would round it. To allow that, set ON_ROUNDING 'round'".formatted(type));
      };
    }
    String note = NumberCasts.roundedNote(type);
    return () -> notes.count(note);
  }
}
