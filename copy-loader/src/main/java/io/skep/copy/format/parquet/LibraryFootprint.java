package io.skep.copy.format.parquet;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.typed.StoredBytes;
import java.io.IOException;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;

/**
 * About how much heap parquet-java needs for a file. It holds a row group's wanted columns whole,
 * as they are stored, and one decompressed page of each.
 */
public final class LibraryFootprint {
  private static final long USUAL_PAGE = 1 << 20;

  /** The page, a copy of the value, and its string. */
  private static final int COPIES_OF_A_VALUE = 3;

  private LibraryFootprint() {}

  /**
   * In bytes, for the largest row group.
   *
   * @param wanted is asked with the field id of each top-level column, if it has one, and its name
   * @param hugePages whether a page is known to be unusual, and so may be as large as its column
   */
  public static long of(
      InputFile input, BiPredicate<@Nullable Integer, String> wanted, boolean hugePages)
      throws IOException {
    Footer footer;
    try (StoredBytes bytes = new StoredBytes(input)) {
      footer = Footer.read(bytes, input.getLength(), null);
    } catch (BadFileException e) {
      return input.getLength();
    }
    List<Field> columns =
        footer.root().children().stream()
            .filter(
                field ->
                    wanted.test(
                        field.element().isSetField_id() ? field.element().getField_id() : null,
                        field.name()))
            .toList();
    double most = 0;
    for (Footer.RowGroup group : footer.rowGroups()) {
      double sum = 0;
      for (Field column : columns) {
        for (int leaf = 0; leaf < column.leafCount(); leaf++) {
          Footer.Chunk chunk = group.chunks().get(column.firstLeaf() + leaf);
          double plain = Math.max(0, chunk.plainLength());
          double value = hugePages ? plain : plain / group.rows();
          sum += chunk.length() + Math.min(plain, USUAL_PAGE) + COPIES_OF_A_VALUE * value;
        }
      }
      most = Math.max(most, sum);
    }
    return (long) most;
  }
}
