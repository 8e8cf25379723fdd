package io.skep.copy.source;

import static java.util.stream.Collectors.joining;

import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.FileFormat;
import io.skep.copy.statement.Option;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Collects the files that one statement names, and tells their formats. */
final class Listing {
  /** A listing of fewer files is kept whole. A longer one is sifted, so many at a time. */
  private static final int FEW_FILES = 10_000;

  private static final Set<String> COMPRESSED =
      Set.of("gz", "bz2", "zst", "xz", "snappy", "sz", "lz4", "deflate");

  private final Store store;
  private final SourcePath location;
  private final CopyStatement statement;
  private final int maxFiles;
  private final Map<String, FileVersion> byUri = new HashMap<>();
  private final Map<String, FileVersion> unsifted = new HashMap<>();
  private final FileTally loaded = new FileTally();
  private boolean sifts;

  Listing(Store store, SourcePath location, CopyStatement statement, int maxFiles) {
    this.store = store;
    this.location = location;
    this.statement = statement;
    this.maxFiles = maxFiles;
  }

  ListedFiles files(Sources.Sieve sieve) throws IOException {
    List<String> notes =
        new ArrayList<>(new FileWalk(store, location, statement, file -> add(file, sieve)).run());
    sift(sifts ? sieve : Sources.Sieve.NONE);
    List<SourceFile> files =
        byUri.values().stream()
            .sorted(Comparator.comparing(file -> file.path().toString()))
            .map(file -> file.as(formatOf(file.path())))
            .toList();
    if (loaded.count() > 0) {
      loaded.note("Skipped", "already loaded").ifPresent(notes::add);
    } else if (files.isEmpty()) {
      notes.add(0, nothingFound());
    } else {
      requireFittingOptions(files);
    }
    return new ListedFiles(files, notes, loaded.count(), null);
  }

  private String nothingFound() {
    String regex = statement.regex();
    return "There are no files to load in %s%s. Names that start with . or _ are hidden."
        .formatted(
            location,
            regex == null ? "" : " that match the REGEX '" + Names.abbreviate(regex) + "'");
  }

  private void add(FileVersion file, Sources.Sieve sieve) {
    if (!byUri.containsKey(file.location())) {
      unsifted.putIfAbsent(file.location(), file);
    }
    Reservation.current().cover((long) (byUri.size() + unsifted.size()) * Sources.HEAP_PER_FILE);
    if (unsifted.size() > Math.min(FEW_FILES, maxFiles)) {
      sifts = true;
      sift(sieve);
    }
  }

  private void sift(Sources.Sieve sieve) {
    for (SourceFile file :
        sieve.loadedAmong(unsifted.values().stream().map(FileVersion::untyped).toList())) {
      unsifted.remove(file.uri());
      loaded.add(file.name());
    }
    byUri.putAll(unsifted);
    unsifted.clear();
    if (byUri.size() > maxFiles) {
      throw Failure.INVALID_INPUT.because(
          "%s has more than %d files to read, which is the limit for one statement. Take it in"
              + " parts, by directory or with REGEX, or let a pipe load it",
          location, maxFiles);
    }
  }

  FileFormat formatOf(SourcePath path) {
    FileFormat given = statement.format();
    if (given != null) {
      return given;
    }
    String name = path.toString().toLowerCase(Locale.ROOT);
    if (COMPRESSED.contains(StringUtils.substringAfterLast(name, '.'))) {
      name = name.substring(0, name.lastIndexOf('.'));
    }
    String extension = StringUtils.substringAfterLast(name, '.');
    for (FileFormat format : FileFormat.values()) {
      if (format.extensions.contains(extension)) {
        return format;
      }
    }
    if (extension.matches("xlsb?|ods|zip|tar|tgz|7z|xml|pdf")) {
      throw Failure.UNSUPPORTED.because(
          "%s is in a format that Skep does not load. Save it as %s%s",
          path, FileFormat.anyOf(it -> Stream.of(it.title)), leaveOut(path));
    }
    throw Failure.INVALID_INPUT.because(
        "The extension of %s is not %s. Give its format with FILE_FORMAT%s",
        path, FileFormat.anyOf(it -> it.extensions.stream().map("."::concat)), leaveOut(path));
  }

  private String leaveOut(SourcePath path) {
    return path.equals(location) || !statement.files().isEmpty()
        ? ""
        : ", or leave it out with REGEX";
  }

  private void requireFittingOptions(List<SourceFile> files) {
    List<FileFormat> formats = files.stream().map(SourceFile::format).distinct().sorted().toList();
    Optional<Option> misfit = statement.options().firstMisfit(formats);
    if (misfit.isPresent()) {
      throw Failure.INVALID_INPUT.because(
          "%s does not apply to %s files, such as %s",
          misfit.get(),
          formats.stream().map(FileFormat::name).collect(joining(" or ")),
          files.get(0).name());
    }
  }
}
