package io.skep.upkeep.optimize;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.BinPacking;
import org.apache.iceberg.util.StructLikeMap;

/** Divides a survey's candidates into groups, each of which is rewritten as a whole. */
final class FileGroups {
  /** A group fills at most so many files. It ends in a small one, and is sorted by itself. */
  private static final int MOST_FILES_OUT = 4;

  private FileGroups() {}

  /** Leaves out the groups that a rewrite would not improve. */
  static List<List<FileScanTask>> of(FileSurvey survey, int threads) {
    FileRules rules = survey.rules();
    TableMetadata table = survey.table();
    StructLikeMap<List<FileScanTask>> partitions =
        StructLikeMap.create(table.spec().partitionType());
    List<FileScanTask> ofOldSpecs = new ArrayList<>();
    for (FileScanTask task : survey.candidates()) {
      if (task.file().specId() == table.defaultSpecId()) {
        partitions.computeIfAbsent(task.file().partition(), key -> new ArrayList<>()).add(task);
      } else {
        ofOldSpecs.add(task);
      }
    }
    // A thread that has a group to itself keeps its rows in order. Automatic upkeep ignores the
    // threads, so that the replica which runs it finds the work that another has queued it for.
    int sharers = rules.automatic() ? 1 : threads;
    long filesOut =
        table.sortOrder().isSorted()
            ? MOST_FILES_OUT
            : bytes(survey.candidates()) / sharers / rules.targetBytes();
    long size = rules.targetBytes() * Math.max(1, Math.min(filesOut, MOST_FILES_OUT));
    return Stream.concat(partitions.values().stream(), Stream.of(ofOldSpecs))
        .map(files -> rules.automatic() ? withoutOutliers(files, rules) : files)
        .flatMap(files -> pack(files, size).stream())
        .filter(group -> isWorthwhile(group, rules))
        .toList();
  }

  static long bytes(Collection<FileScanTask> files) {
    return files.stream().mapToLong(task -> task.file().fileSizeInBytes()).sum();
  }

  /** About how many files the group would become. */
  static long filesOut(List<FileScanTask> group, FileRules rules) {
    return (bytes(group) - 1) / rules.targetBytes() + 1;
  }

  /**
   * A file waits until the smaller ones add up to its size. So each rewrite doubles it, and a row
   * is not copied again with every few loads that follow it.
   */
  private static List<FileScanTask> withoutOutliers(List<FileScanTask> files, FileRules rules) {
    List<FileScanTask> largestFirst = new ArrayList<>(files);
    largestFirst.sort(Comparator.comparingLong(task -> -task.file().fileSizeInBytes()));
    List<FileScanTask> kept = new ArrayList<>();
    long rest = bytes(files);
    for (FileScanTask task : largestFirst) {
      long size = task.file().fileSizeInBytes();
      if (rules.needsRewrite(task) || 2 * size <= rest) {
        kept.add(task);
      } else {
        rest -= size;
      }
    }
    return kept;
  }

  /** Keeps the order in which the files were written, which often follows a column's values. */
  private static List<List<FileScanTask>> pack(List<FileScanTask> files, long size) {
    List<FileScanTask> oldestFirst = new ArrayList<>(files);
    oldestFirst.sort(
        Comparator.comparingLong(task -> requireNonNullElse(task.file().dataSequenceNumber(), 0L)));
    return new BinPacking.ListPacker<FileScanTask>(size, 1, false)
        .pack(oldestFirst, task -> task.file().fileSizeInBytes());
  }

  private static boolean isWorthwhile(List<FileScanTask> group, FileRules rules) {
    return group.stream().anyMatch(rules::needsRewrite)
        || (filesOut(group, rules) < group.size()
            && (group.size() >= rules.minInputFiles() || bytes(group) >= rules.minBytes()));
  }
}
