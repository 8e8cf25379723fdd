package io.skep.copy.history;

import io.skep.copy.convert.ColumnNames;
import io.skep.copy.history.Selection.Choice;
import io.skep.copy.history.Selection.State;
import io.skep.copy.pipeline.Folders;
import io.skep.copy.pipeline.LoadPipeline;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.TextParts;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.SourceFile;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;

/** Compares the listed files with a table's history. It hashes only those with a new stamp. */
public final class FileSelector {
  private final TargetTable target;
  private final LoadFileStore history;
  private final Sources sources;
  private final FileHashes hashes;
  private final ColumnNames columns;
  private final CopyOptions options;
  private final Progress progress;

  /** Each part under the URI that it was loaded from and the one it moved to, newest first. */
  private final Map<String, List<LoadedPart>> partsByUri = new HashMap<>();

  /** The last part of each file whose stamp is the one that was loaded. */
  private final Map<SourceFile, LoadedPart> unchanged = new HashMap<>();

  private final Set<LoadedPart.Key> considered = new HashSet<>();
  private final Map<LoadedPart, SourceFile> uploadedAgain = new HashMap<>();

  public FileSelector(
      TargetTable target,
      TableMetadata table,
      Sources sources,
      FileHashes hashes,
      CopyOptions options,
      Progress progress) {
    this.target = target;
    this.history = target.history(table);
    this.sources = sources;
    this.hashes = hashes;
    this.columns = ColumnNames.of(table.schema().columns());
    this.options = options;
    this.progress = progress;
  }

  public Selection select(List<SourceFile> files) {
    if (target.read(history::isEmpty)) {
      return Selection.ofAll(files);
    }
    lookUp(files);
    List<SourceFile> unknown = files.stream().filter(it -> !unchanged.containsKey(it)).toList();
    hashes.prepare(unknown, file -> partsOf(file).stream().map(LoadedPart::size).toList());
    List<SourceFile> unmatched = unknown.stream().filter(file -> whole(file).isEmpty()).toList();
    MovedFiles moves = new MovedFiles(target, history, sources, hashes);
    if (!unmatched.isEmpty() && moves.follow(files, unmatched)) {
      lookUp(files);
    }
    considered.addAll(moves.seen());
    List<Choice> choices = new ArrayList<>();
    for (SourceFile file : files) {
      LoadedPart original = moves.unsure().get(file);
      LoadedPart last = unchanged.get(file);
      if (original != null) {
        choices.add(Choice.unread(file, State.MAYBE_MOVED, List.of(original)));
      } else {
        choices.add(last != null ? loaded(file, last) : byContent(file));
      }
    }
    if (!uploadedAgain.isEmpty()) {
      target.write(transaction -> history.follow(transaction, uploadedAgain));
    }
    return new Selection(choices, considered);
  }

  /** Those of the files that their stamps alone show to be loaded. It reads none of them. */
  public List<SourceFile> loadedAmong(List<SourceFile> files) {
    lookUp(files);
    return files.stream()
        .filter(file -> unchanged.containsKey(file) && isAsLoaded(file, unchanged.get(file)))
        .toList();
  }

  private void lookUp(List<SourceFile> files) {
    List<String> uris = files.stream().map(SourceFile::uri).toList();
    partsByUri.clear();
    List<LoadedPart> parts = target.read(transaction -> history.at(transaction, uris));
    for (LoadedPart part :
        parts.stream().filter(LoadedPart::counts).sorted(LoadedPart.BY_AGE.reversed()).toList()) {
      considered.add(part.key());
      for (String uri : Stream.of(part.firstUri(), part.uri()).distinct().toList()) {
        partsByUri.computeIfAbsent(uri, it -> new ArrayList<>()).add(part);
      }
    }
    unchanged.clear();
    files.forEach(file -> byStamp(file).ifPresent(last -> unchanged.put(file, last)));
  }

  private List<LoadedPart> partsOf(SourceFile file) {
    return partsByUri.getOrDefault(file.uri(), List.of());
  }

  /** The file's last part, if its stamp is unchanged and the table has every part before it. */
  private Optional<LoadedPart> byStamp(SourceFile file) {
    Map<String, LoadedPart> byHash = new HashMap<>();
    Optional<LoadedPart> last = Optional.empty();
    for (LoadedPart part : partsOf(file)) {
      if (!part.inDoubt()) {
        byHash.merge(part.hash(), part, (a, b) -> a.start() <= b.start() ? a : b);
        if (last.isEmpty() && part.size() == file.size() && part.stamp().equals(file.stamp())) {
          last = Optional.of(part);
        }
      }
    }
    LoadedPart first = last.orElse(null);
    while (first != null && first.start() > 0) {
      first = byHash.get(first.startHash());
    }
    return first == null ? Optional.empty() : last;
  }

  /** The newest part that ends where the file does. */
  private Optional<LoadedPart> whole(SourceFile file) {
    return partsOf(file).stream()
        .filter(part -> part.size() == file.size() && !part.inDoubt())
        .filter(part -> hashes.startsWith(file, part))
        .findFirst();
  }

  private Choice byContent(SourceFile file) {
    if (partsOf(file).isEmpty()) {
      return Choice.ofNew(file);
    }
    Optional<LoadedPart> whole = whole(file);
    whole
        .filter(part -> part.uri().equals(file.uri()) && !part.stamp().equals(file.stamp()))
        .ifPresent(part -> uploadedAgain.put(part, file));
    List<LoadedPart> taken =
        partsOf(file).stream()
            .filter(part -> !part.inDoubt() && (part.hasRows() || part.size() == file.size()))
            .filter(part -> hashes.startsWith(file, part))
            .toList();
    Optional<List<SourceFile>> rest = rest(file, taken);
    if (whole.isPresent() && rest.filter(List::isEmpty).isPresent()) {
      return loaded(file, whole.get());
    }
    List<LoadedPart> here = here(file);
    if (Stream.concat(
            here.stream(), partsOf(file).stream().filter(it -> hashes.startsWith(file, it)))
        .anyMatch(part -> part.inDoubt() && part.hasRows() && !isSuperseded(part, here))) {
      return Choice.unread(file, State.IN_DOUBT, List.of());
    }
    boolean rewritten =
        whole.isEmpty()
            && here.stream()
                .filter(part -> !part.stamp().isEmpty())
                .findFirst()
                .filter(newest -> !taken.contains(newest) || isRepartitioned(file, newest))
                .isPresent();
    if (rewritten || (rest.isEmpty() && !here.isEmpty())) {
      return changed(file);
    }
    return taken.isEmpty() || rest.isEmpty()
        ? Choice.ofNew(file)
        : new Choice(file, State.GROWN, taken, rest.get());
  }

  /** Whether the whole file has been loaded or assumed since the part that is in doubt. */
  private static boolean isSuperseded(LoadedPart doubtful, List<LoadedPart> parts) {
    return parts.stream()
        .anyMatch(
            part ->
                !part.inDoubt()
                    && part.start() == 0
                    && !part.stamp().isEmpty()
                    && LoadedPart.BY_AGE.compare(part, doubtful) > 0);
  }

  /**
   * The ranges of the file that the parts do not cover: its new end, and any gap left by an UNDO
   * LOAD. Empty if one of these ranges starts in the middle of a record.
   */
  private Optional<List<SourceFile>> rest(SourceFile file, List<LoadedPart> taken) {
    List<Optional<FilePart>> gaps = new ArrayList<>();
    Optional<LoadedPart> before = Optional.empty();
    for (LoadedPart part :
        taken.stream().sorted(Comparator.comparingLong(LoadedPart::start)).toList()) {
      long covered = before.map(LoadedPart::size).orElse(0L);
      if (part.start() > covered) {
        gaps.add(between(file, before, part.start()));
      }
      before = part.size() > covered ? Optional.of(part) : before;
    }
    if (before.map(LoadedPart::size).orElse(0L) < file.size()) {
      gaps.add(between(file, before, file.size()));
    }
    return gaps.stream().allMatch(Optional::isPresent)
        ? Optional.of(gaps.stream().map(gap -> file.withPart(gap.orElseThrow())).toList())
        : Optional.empty();
  }

  private Optional<FilePart> between(SourceFile file, Optional<LoadedPart> before, long end) {
    if (before.isEmpty()) {
      return Optional.of(FilePart.upTo(end));
    }
    try {
      int footer = target.read(transaction -> history.footerLines(transaction, before.get()));
      return TextParts.between(
              file, before.get().size(), before.get().hash(), end, options, progress)
          .map(part -> part.afterFooter(footer));
    } catch (IOException | UncheckedIOException e) {
      throw LoadPipeline.storageFailure("read " + file.name(), e);
    }
  }

  private Choice loaded(SourceFile file, LoadedPart last) {
    State state = last.firstUri().equals(file.uri()) ? State.LOADED : State.MOVED;
    return isAsLoaded(file, last) ? Choice.unread(file, state, List.of(last)) : changed(file);
  }

  /** A loaded file counts as changed if it grew, was loaded again, and was then truncated. */
  private boolean isAsLoaded(SourceFile file, LoadedPart last) {
    return here(file).stream()
            .takeWhile(part -> LoadedPart.BY_AGE.compare(part, last) > 0)
            .noneMatch(part -> last.hash().equals(part.startHash()))
        && !isRepartitioned(file, last);
  }

  /** Whether it has moved to a folder that gives one of the table's columns another value. */
  private boolean isRepartitioned(SourceFile file, LoadedPart part) {
    return !part.loadedAs().equals(file.name())
        && Folders.conflicts(part.loadedAs(), file.name()).stream()
            .anyMatch(key -> columns.closestTo(key) != ColumnNames.ABSENT);
  }

  private Choice changed(SourceFile file) {
    List<LoadedPart> earlier = here(file).stream().filter(part -> !part.inDoubt()).toList();
    if (earlier.stream().anyMatch(part -> part.size() > file.size())) {
      // A concurrent load may have listed the file later, after it grew, and loaded it.
      sources.requireUnchanged(file);
    }
    return Choice.unread(file, State.CHANGED, earlier);
  }

  /** The parts that have rows, and that were last seen at this file's URI. */
  private List<LoadedPart> here(SourceFile file) {
    return partsOf(file).stream()
        .filter(it -> it.hasRows() && it.uri().equals(file.uri()))
        .toList();
  }
}
