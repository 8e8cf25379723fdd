package io.skep.copy.history;

import io.skep.copy.batch.RowError;
import io.skep.copy.history.Selection.Choice;
import io.skep.copy.history.Selection.State;
import io.skep.copy.pipeline.LoadResult.FileError;
import io.skep.copy.reject.RejectedFile;
import io.skep.copy.source.FilePart;
import io.skep.copy.source.RetriedRecords;
import io.skep.copy.source.SourceFile;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.inmemory.InMemoryInputFile;

/** Decides what a retry does with each file, for one state of the history. */
final class RetryChoices {
  private final RetrySelector retry;
  private final RetryHistory history;
  private final Map<RejectedFile, byte[]> copies;
  private final Map<RejectedFile, String> hashes;
  private final List<SourceFile> wholeFiles = new ArrayList<>();
  private final Set<String> wholeUris = new HashSet<>();
  private final List<Choice> choices = new ArrayList<>();
  private final List<FileError> unreadable = new ArrayList<>();
  private final List<String> retried = new ArrayList<>();
  private final List<String> reloaded = new ArrayList<>();
  private final List<String> copied = new ArrayList<>();
  private final List<String> changed = new ArrayList<>();

  RetryChoices(
      RetrySelector retry,
      RetryHistory history,
      Map<RejectedFile, byte[]> copies,
      Map<RejectedFile, String> hashes) {
    this.retry = retry;
    this.history = history;
    this.copies = copies;
    this.hashes = hashes;
  }

  void add(RejectedFile file) {
    retry.progress().check();
    RetriedRecords rejected = file.part().only();
    if (rejected == null) {
      addWhole(file);
    } else {
      addRecords(file, rejected);
    }
  }

  private void addWhole(RejectedFile file) {
    Optional<SourceFile> now = find(file.name(), file.uri());
    // Several parts of one file may have been skipped, and the history tells which are missing.
    if (!wholeUris.add(file.uri())
        || isReloaded(file, file.uri(), history.commit(), now.isEmpty())) {
      return;
    }
    if (now.isPresent()) {
      try {
        wholeFiles.add(retry.sources().typed(retry.statement(), now.get()));
      } catch (MetastoreException e) {
        setAside(file, e.getMessage());
        return;
      }
      if (!now.get().stamp().equals(file.stamp())) {
        changed.add(file.name());
      }
    } else {
      copyOf(file)
          .ifPresentOrElse(
              copy -> wholeFiles.add(copy.withPart(FilePart.upTo(copy.size()))),
              () -> setAside(file, "it is gone, and the load kept no copy of it"));
    }
  }

  private void addRecords(RejectedFile file, RetriedRecords rejected) {
    LoadedPart origin = history.origin(file, rejected).orElse(null);
    List<LoadedPart> retries = history.retries(file, rejected);
    if (origin == null) {
      if (!isReloaded(file, file.uri(), history.commit(), false)) {
        setAside(
            file,
            "load %s, which took its other records, has been undone or rolled back. COPY INTO loads the whole file again"
                .formatted(rejected.origin()));
      }
      return;
    }
    RetriedRecords left = rejected;
    for (LoadedPart part : retries) {
      left = left.without(history.takenBy(part).records());
    }
    FilePart part = file.part().withOnly(left);
    if (origin.inDoubt() || retries.stream().anyMatch(LoadedPart::inDoubt)) {
      setAside(file, "Skep cannot tell which of its records the table still has");
    } else if (left.records().isEmpty()) {
      retried.add(file.name());
    } else {
      Optional<SourceFile> now = find(origin.name(), origin.uri());
      if (!isReloaded(file, origin.uri(), origin.key().commit(), now.isEmpty())) {
        asItWas(file, origin, now)
            .ifPresentOrElse(
                it ->
                    choices.add(
                        new Choice(it, State.RETRIED, List.of(origin), List.of(it.withPart(part)))),
                () ->
                    setAside(
                        file,
                        "it %s, and the load kept no copy of it. Put it back as it was, or download the rejected records"
                            .formatted(now.isEmpty() ? "is gone" : "has changed")));
      }
    }
  }

  /** The file may have been moved, or have grown. It keeps its name, for the columns from that. */
  private Optional<SourceFile> asItWas(
      RejectedFile file, LoadedPart origin, Optional<SourceFile> now) {
    return now.filter(
            it ->
                (it.size() == origin.size() && it.stamp().equals(origin.stamp()))
                    || ((file.format().isText() || it.size() == origin.size())
                        && new FileHashes(retry.progress(), 1).startsWith(it, origin)))
        .map(it -> file.withContent(it.content(), it.stamp()))
        .or(() -> copyOf(file));
  }

  private Optional<SourceFile> copyOf(RejectedFile file) {
    byte[] copy = copies.get(file);
    if (copy == null) {
      return Optional.empty();
    }
    copied.add(file.name());
    return Optional.of(file.withContent(new InMemoryInputFile(copy), file.stamp()));
  }

  /** A file that is gone may have been loaded under a new name. */
  private boolean isReloaded(RejectedFile file, String uri, long after, boolean gone) {
    Optional<LoadedPart> reload =
        history
            .reload(uri, file.part(), after)
            .or(
                () ->
                    Optional.ofNullable(gone ? hashes.get(file) : null)
                        .flatMap(hash -> history.reloadOf(hash, after)));
    RetriedRecords rejected = file.part().only();
    String by = reload.map(LoadedPart::load).map("load "::concat).orElse("ASSUME_LOADED");
    if (reload.isPresent() && (rejected == null || rejected.hash().equals(reload.get().hash()))) {
      reloaded.add("%s (by %s)".formatted(file.name(), by));
    } else if (reload.isPresent()) {
      setAside(
          file,
          "%s has since read other content under its name, which may hold the same records. Download the rejected records to check"
              .formatted(by));
    }
    return reload.isPresent();
  }

  private Optional<SourceFile> find(String name, String uri) {
    return retry.sources().find(name).filter(it -> it.uri().equals(uri));
  }

  private void setAside(RejectedFile file, String reason) {
    SourceFile unread = file.withContent(new InMemoryInputFile(new byte[0]), file.stamp());
    choices.add(Choice.unread(unread, State.SET_ASIDE, List.of()));
    unreadable.add(new FileError(unread, new RowError(0, null, null, reason)));
  }

  Selection finish() {
    Selection whole =
        new FileSelector(
                retry.target(),
                retry.table(),
                retry.sources(),
                new FileHashes(retry.progress(), retry.threads()),
                retry.statement().options(),
                retry.progress())
            .select(wholeFiles)
            .settle(retry.statement().options());
    choices.addAll(whole.choices());
    boolean idle = choices.stream().allMatch(it -> it.toRead().isEmpty());
    if (idle && !unreadable.isEmpty()) {
      FileError first = unreadable.get(0);
      throw Failure.REFUSED.because(
          "Load %s cannot be retried. %s. Nothing was loaded.",
          retry.load(), first.error().describe(first.file().name()));
    }
    Set<LoadedPart.Key> considered = new HashSet<>(history.keys());
    considered.addAll(whole.considered());
    return new Selection(
        choices, considered, (long) retried.size() + reloaded.size(), unreadable, notes(idle));
  }

  private List<String> notes(boolean idle) {
    List<String> notes = new ArrayList<>();
    if (idle) {
      notes.add("Load %s has left nothing to retry.".formatted(retry.load()));
    }
    Selection.note(notes, "Skipped", "whose rejected records a retry has loaded", retried, "");
    Selection.note(
        notes,
        "Skipped",
        "that a later load has read",
        reloaded,
        " What a load rejects is its own to retry.");
    Selection.note(notes, "Read the kept copy of", "that changed or went away", copied, "");
    Selection.note(notes, "Read the present content of", "written since", changed, "");
    return notes;
  }
}
