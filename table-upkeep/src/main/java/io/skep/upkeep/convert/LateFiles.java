package io.skep.upkeep.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.skep.common.Secrets;
import io.skep.copy.source.FileNames;
import io.skep.core.catalog.partition.StoredPartition;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.MetastoreException;
import io.skep.core.operations.Conversion;
import io.skep.core.operations.ConversionStore;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.DirectoryEntry;
import io.skep.core.storage.Locations;
import io.skep.core.storage.Warehouse;
import io.skep.upkeep.job.Counts;
import io.skep.upkeep.job.JobContext;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The files that Hive's writers have put in a converted table's directories since the switch. They
 * may be the only copy of their rows. Their times do not tell them from the converted files, since
 * a move keeps a file's time. Nor do the manifests, which lose a converted file when it is
 * rewritten. So the switch saves a fingerprint of each.
 */
public final class LateFiles {
  /** A location in a list, beside its text. */
  private static final int HEAP_PER_LOCATION = 250;

  private final Warehouse warehouse;
  private final JobContext context;
  private final List<String> directories;
  private final long[] converted;

  /** The new files of the directories that {@link #hasReplaced} has looked in. */
  private final Map<String, Set<String>> listed = new HashMap<>();

  private LateFiles(
      Warehouse warehouse, JobContext context, List<String> directories, long[] converted) {
    this.warehouse = warehouse;
    this.context = context;
    this.directories = directories;
    this.converted = converted;
  }

  /** The thread's reservation is charged with the result. */
  static Optional<LateFiles> of(Transaction transaction, Warehouse warehouse, JobContext context) {
    ConversionStore store = new ConversionStore(transaction, context.target().id());
    return store
        .find()
        .map(
            conversion -> {
              LongBuffer saved = ByteBuffer.wrap(store.files()).asLongBuffer();
              Reservation.current().grow(2L * Long.BYTES * saved.remaining());
              long[] converted = new long[saved.remaining()];
              saved.get(converted);
              return new LateFiles(warehouse, context, directories(store, conversion), converted);
            });
  }

  /** Of each file's location, and of its version. Sorted, for a binary search. */
  static byte[] fingerprints(Warehouse warehouse, Listing listing) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES * listing.files().size());
    listing.files().stream()
        .flatMap(
            it -> {
              String location = warehouse.qualify(it.location());
              return Stream.of(location, version(location, it.length(), it.modified()));
            })
        .mapToLong(LateFiles::hash)
        .sorted()
        .forEach(bytes::putLong);
    return bytes.array();
  }

  /**
   * Whether a file in a subdirectory of the table's location may be a Hive writer's. That holds for
   * all of a subdirectory that has a partition anywhere in it, where a writer may have added more.
   */
  public Predicate<String> mayInclude(String home) {
    String prefix = warehouse.qualify(home) + "/";
    return Locations.mayOverlap(
        directories.stream()
            .filter(it -> !Locations.mayBeWithin(home, it))
            .map(warehouse::qualify)
            .map(
                it ->
                    it.startsWith(prefix)
                        ? prefix + StringUtils.substringBefore(it.substring(prefix.length()), '/')
                        : it)
            .collect(toSet()));
  }

  /**
   * Sentences for a job's report, each after a space. Empty if there is no such file.
   *
   * @param unreached leaves out the files that the Iceberg table has
   */
  public String note(UnaryOperator<List<String>> unreached) {
    List<String> late;
    try {
      List<String> added = added();
      late = added.isEmpty() ? added : unreached.apply(added);
    } catch (MetastoreException e) {
      return " Could not look for files that came after the conversion: " + e.getMessage();
    }
    return late.isEmpty()
        ? ""
        : " No reader sees %s that came into its Hive directories after the conversion: %s. To take in such a file, run CONVERT TO HIVE and then CONVERT TO ICEBERG. If that is refused, move the file away and insert its rows."
            .formatted(Counts.of(late.size(), "file"), Secrets.maskUrls(FileNames.some(late)));
  }

  /** Whether a writer has put another file in the place of a converted one. */
  public boolean hasReplaced(String file) {
    String location = warehouse.qualify(file);
    return isSaved(location)
        && listed.computeIfAbsent(Locations.parent(location), this::remember).contains(location);
  }

  private Set<String> remember(String directory) {
    Set<String> added = addedTo(directory).collect(toSet());
    Reservation.current().grow((1L + added.size()) * (HEAP_PER_LOCATION + directory.length()));
    return added;
  }

  private List<String> added() {
    List<String> added = new ArrayList<>();
    if (directories.isEmpty()) {
      return added;
    }
    Reservation memory = Reservation.current().part().detach();
    Reservation.current().onClose(memory::close);
    Workers.of(context, directories.get(0))
        .forEach(
            directories,
            directory -> {
              List<String> found = addedTo(directory).toList();
              synchronized (added) {
                found.forEach(it -> memory.grow(HEAP_PER_LOCATION + it.length()));
                added.addAll(found);
              }
            });
    return added.stream().distinct().sorted().toList();
  }

  private Stream<String> addedTo(String directory) {
    Caller reader = warehouse.confine(context.target().caller(), directory);
    return warehouse.list(reader, directory).stream()
        .filter(it -> !it.isHidden())
        .flatMap(
            it ->
                it.isDirectory() && Listing.UNION.matcher(it.name()).matches()
                    ? addedTo(it.location())
                    : Stream.of(it).filter(this::isNewFile).map(DirectoryEntry::location))
        .map(warehouse::qualify);
  }

  private boolean isNewFile(DirectoryEntry entry) {
    return !entry.isDirectory()
        && entry.length() > 0
        && !isSaved(version(warehouse.qualify(entry.location()), entry.length(), entry.modified()));
  }

  private boolean isSaved(String text) {
    return Arrays.binarySearch(converted, hash(text)) >= 0;
  }

  private static List<String> directories(ConversionStore store, Conversion conversion) {
    if (conversion.hive().getPartitionKeysSize() == 0) {
      return List.of(Locations.parent(conversion.directory()));
    }
    List<String> all = new ArrayList<>();
    store.scanPartitions(
        conversion.hive().getPartitionKeys(),
        batch -> {
          for (StoredPartition partition : batch) {
            String location = requireNonNull(partition.location());
            Reservation.current().grow(HEAP_PER_LOCATION + location.length());
            all.add(location);
          }
        });
    return all;
  }

  /** Hive gives a new file the name of one that has gone, so the location is not enough. */
  private static String version(String location, long length, long modified) {
    return location + " " + length + " " + modified;
  }

  private static long hash(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits();
  }
}
