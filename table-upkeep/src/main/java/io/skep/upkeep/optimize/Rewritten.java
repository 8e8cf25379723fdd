package io.skep.upkeep.optimize;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;

/** A group of data files, and the new files that hold their live rows. */
record Rewritten(List<FileScanTask> inputs, List<DataFile> outputs) {}
