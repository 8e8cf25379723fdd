package io.skep.upkeep.convert;

import static java.util.stream.Collectors.toSet;

import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.storage.DirectoryEntry;
import io.skep.core.storage.Locations;
import io.skep.core.storage.Warehouse;
import io.skep.upkeep.job.JobContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * The files that engines read as a Hive table's rows, at about one moment.
 *
 * @param files in the order of their directories and names, without hidden and empty ones
 * @param unregistered the directories that are named like partitions, but hold none
 * @param staging a directory in which an engine is writing rows that it has not moved into place
 */
record Listing(List<HiveFile> files, List<String> unregistered, Optional<String> staging) {
  private static final int HEAP_PER_FILE = 250;

  /** Where Hadoop's committers, Hive and Spark keep the output of a running job. */
  private static final Pattern STAGING =
      Pattern.compile("_temporary|\\.hive-staging_hive_.*|\\.spark-staging-.*|__magic.*");

  /** A staging directory that is older than this was left by a job that failed. */
  private static final Duration LONGEST_JOB = Duration.ofDays(1);

  /** Directories whose log says which of the files beside them count. */
  private static final Map<String, String> LOGS =
      Map.of(
          "_delta_log", "a Delta Lake table",
          ".hoodie", "a Hudi table",
          "_spark_metadata", "the output of a Spark stream");

  /** Hive writes the branches of a UNION ALL into these, and always reads them back. */
  static final Pattern UNION = Pattern.compile("HIVE_UNION_SUBDIR_\\d+");

  /** A conversion writes this just before it switches the table, so a crash can leave it. */
  private static final Pattern FIRST_METADATA = Pattern.compile("00000-.*\\.metadata\\.json");

  /** The thread's reservation is charged with the result. */
  static Listing of(
      Warehouse warehouse,
      Workers workers,
      Caller caller,
      HiveTable table,
      List<HiveDirectory> directories) {
    Lister lister = new Lister(warehouse, caller, table.location());
    Map<HiveDirectory, List<HiveFile>> found = new ConcurrentHashMap<>();
    workers.forEach(directories, it -> found.put(it, lister.files(it)));
    List<HiveFile> files =
        directories.stream().flatMap(it -> found.getOrDefault(it, List.of()).stream()).toList();
    Set<String> seen = new HashSet<>();
    for (HiveFile file : files) {
      if (!seen.add(file.location())) {
        throw new NotConvertible(
            "two of its partitions share %s, and an Iceberg table can have a file only once",
            file.directory().location());
      }
    }
    List<String> unregistered =
        table.schema().keys().isEmpty() ? List.of() : lister.unregistered(directories);
    return new Listing(files, unregistered, lister.staging.stream().findFirst());
  }

  /** Makes these files what the job's progress is measured against. */
  void expectIn(JobContext context) {
    context.attempt().expect(files.size(), files.stream().mapToLong(HiveFile::length).sum());
  }

  /** Starts over while an engine is in the middle of a write, whose rows would come too late. */
  Listing requireNoWriter() {
    if (staging.isPresent()) {
      throw new StartOver(
          "An engine is writing to it through %s. If that job has failed, delete the directory"
              .formatted(staging.get()));
    }
    return this;
  }

  private static final class Lister {
    private final Warehouse warehouse;
    private final Caller caller;
    private final String home;
    private final Reservation memory = Reservation.current().part().detach();
    private final Set<String> staging = ConcurrentHashMap.newKeySet();

    Lister(Warehouse warehouse, Caller caller, String home) {
      this.warehouse = warehouse;
      this.caller = caller;
      this.home = warehouse.qualify(home);
      Reservation.current().onClose(memory::close);
    }

    List<HiveFile> files(HiveDirectory directory) {
      Caller reader = reader(warehouse, caller, directory);
      List<HiveFile> files = new ArrayList<>();
      collect(reader, directory, directory.location(), files);
      if (files.isEmpty() && warehouse.isFile(reader, directory.location())) {
        throw new NotConvertible(
            "the location %s is a file, not a directory", directory.location());
      }
      files.sort(Comparator.comparing(HiveFile::location));
      synchronized (memory) {
        memory.grow(files.stream().mapToLong(it -> HEAP_PER_FILE + it.location().length()).sum());
      }
      return files;
    }

    List<String> unregistered(List<HiveDirectory> directories) {
      Set<String> used =
          directories.stream()
              .map(it -> warehouse.qualify(it.location()))
              .filter(it -> it.startsWith(home + "/"))
              .map(it -> StringUtils.substringBefore(it.substring(home.length() + 1), '/'))
              .collect(toSet());
      return visible(caller, home).stream()
          .filter(it -> it.isDirectory() && it.name().contains("=") && !used.contains(it.name()))
          .map(DirectoryEntry::name)
          .sorted()
          .toList();
    }

    private void collect(
        Caller reader, HiveDirectory directory, String location, List<HiveFile> files) {
      for (DirectoryEntry entry : visible(reader, location)) {
        if (!entry.isDirectory()) {
          files.add(new HiveFile(directory, entry.location(), entry.length(), entry.modified()));
        } else if (UNION.matcher(entry.name()).matches()) {
          collect(reader, directory, entry.location(), files);
        } else {
          requireNoRows(reader, entry.location());
        }
      }
    }

    private void requireNoRows(Caller reader, String subdirectory) {
      for (DirectoryEntry entry : visible(reader, subdirectory)) {
        if (entry.isDirectory()) {
          requireNoRows(reader, entry.location());
        } else if (!subdirectory.equals(Locations.child(home, "metadata"))
            || !FIRST_METADATA.matcher(entry.name()).matches()) {
          throw new NotConvertible(
              "%s lies in a subdirectory, which some engines read and others skip. Move the file up"
                  + " if it holds rows of the table, or else away",
              entry.location());
        }
      }
    }

    private List<DirectoryEntry> visible(Caller reader, String directory) {
      List<DirectoryEntry> entries = warehouse.list(reader, directory);
      for (DirectoryEntry entry : entries) {
        if (entry.isDirectory() && entry.isHidden()) {
          examine(reader, entry);
        }
      }
      return entries.stream()
          .filter(it -> !it.isHidden() && (it.isDirectory() || it.length() > 0))
          .toList();
    }

    /** S3 gives a directory no time, so the files in it count too. */
    private void examine(Caller reader, DirectoryEntry hidden) {
      if (LOGS.containsKey(hidden.name())) {
        throw new NotConvertible(
            "%s shows that it is %s, whose log says which files count",
            hidden.location(), LOGS.get(hidden.name()));
      }
      long abandoned = System.currentTimeMillis() - LONGEST_JOB.toMillis();
      if (STAGING.matcher(hidden.name()).matches()
          && hidden.modified() > abandoned
          && !warehouse.holdsFile(reader, hidden.location(), abandoned)) {
        staging.add(hidden.location());
      }
    }
  }

  /**
   * With permissions on, a partition's location was checked when it was set, so it may lie outside
   * the table's. Spark's own parameter for the location was not.
   */
  static Caller reader(Warehouse warehouse, Caller caller, HiveDirectory directory) {
    return directory.values().isEmpty() ? caller : warehouse.confine(caller, directory.location());
  }
}
