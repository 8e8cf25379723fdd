package io.skep.upkeep.convert;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.TableKey;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Something that Iceberg cannot carry exactly. */
final class NotConvertible extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The reason is a clause about the table: "it is a view". */
  @SuppressWarnings("AnnotateFormatMethod")
  NotConvertible(String reason, @Nullable Object... arguments) {
    super(String.format(Locale.ROOT, reason, arguments), null, false, false);
  }

  MetastoreException about(TableKey table) {
    return Failure.INVALID_OPERATION.because(
        "%s cannot be converted to Iceberg: %s", table, getMessage());
  }
}
