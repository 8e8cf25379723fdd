package io.skep.copy.convert;

import java.text.Normalizer;
import java.util.Locale;

/** How the names in a file are compared with a table's. */
public final class ColumnNames {
  private ColumnNames() {}

  /** Names match whatever their letter case, padding and Unicode composition. */
  public static String fold(String name) {
    return Normalizer.normalize(
            name.replace('\u00a0', ' ').replace("\uFEFF", "").strip(), Normalizer.Form.NFC)
        .toLowerCase(Locale.ROOT);
  }
}
