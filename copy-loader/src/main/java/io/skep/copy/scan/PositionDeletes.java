package io.skep.copy.scan;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.deletes.Deletes;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteIndexUtil;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;

/** The positions that delete files and deletion vectors remove from data files. */
final class PositionDeletes {
  /** A sparse bitmap takes two bytes for each position, and more for each of its blocks. */
  private static final int HEAP_PER_POSITION = 4;

  private final FileRows files;
  private final BaseDeleteLoader vectors;
  private final LongConsumer reserve;

  /** By delete file and then by data file, for the delete files that serve several. */
  private final Map<String, Map<String, PositionDeleteIndex>> shared = new ConcurrentHashMap<>();

  PositionDeletes(FileRows files, FileIO io, LongConsumer reserve) {
    this.files = files;
    this.vectors = new BaseDeleteLoader(io::newInputFile);
    this.reserve = reserve;
  }

  PositionDeleteIndex of(FileScanTask task) {
    String location = task.file().location();
    return PositionDeleteIndexUtil.merge(
        task.deletes().stream()
            .filter(file -> file.content() == FileContent.POSITION_DELETES)
            .map(file -> of(file, location))
            .toList());
  }

  private PositionDeleteIndex of(DeleteFile file, String dataFile) {
    if (ContentFileUtil.isDV(file)) {
      try {
        return vectors.loadPositionDeletes(List.of(file), dataFile);
      } catch (RuntimeException e) {
        throw FileRows.unreadable(file, e);
      }
    }
    Map<String, PositionDeleteIndex> byDataFile =
        ContentFileUtil.isFileScoped(file)
            ? read(file)
            : shared.computeIfAbsent(
                file.location(),
                same -> {
                  reserve.accept(HEAP_PER_POSITION * file.recordCount());
                  return read(file);
                });
    return byDataFile.getOrDefault(dataFile, PositionDeleteIndex.empty());
  }

  private Map<String, PositionDeleteIndex> read(DeleteFile file) {
    Map<String, PositionDeleteIndex> byDataFile = new HashMap<>();
    files.read(
        file,
        DeleteSchemaUtil.pathPosSchema(),
        Map.of(),
        batch -> {
          Vector paths = batch.column(0);
          for (int row = 0; row < batch.size(); ) {
            PositionDeleteIndex index =
                byDataFile.computeIfAbsent(
                    String.valueOf(Values.get(paths, row)),
                    path -> Deletes.toPositionIndex(CloseableIterable.<Long>empty()));
            do {
              index.delete(batch.column(1).getLong(row++));
            } while (row < batch.size() && repeats(paths, row));
          }
          return true;
        });
    return byDataFile;
  }

  private static boolean repeats(Vector text, int row) {
    byte[] bytes = text.bytes();
    return Arrays.equals(
        bytes, text.start(row - 1), text.end(row - 1), bytes, text.start(row), text.end(row));
  }
}
