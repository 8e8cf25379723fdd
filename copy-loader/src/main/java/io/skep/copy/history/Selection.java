package io.skep.copy.history;

import static java.util.stream.Collectors.toSet;

import io.skep.copy.batch.RowError;
import io.skep.copy.pipeline.LoadResult.FileError;
import io.skep.copy.source.FileNames;
import io.skep.copy.source.ListedFiles;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import io.skep.core.model.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a load does with each listed file, given the table's history.
 *
 * @param considered the parts that were looked at. Any others are from a concurrent load
 * @param omitted how many loaded files the listing has left out
 * @param setAside why each file of that state is not read
 * @param remarks notes beyond those that the choices give
 */
public record Selection(
    List<Choice> choices,
    Set<LoadedPart.Key> considered,
    long omitted,
    List<FileError> setAside,
    List<String> remarks) {

  public enum State {
    NEW,
    /** Earlier loads have taken some of its records. */
    GROWN,
    /** A retry takes the records that an earlier load rejected. */
    RETRIED,
    LOADED,
    MOVED,
    CHANGED,
    /** The table may or may not have the rows of its load. */
    IN_DOUBT,
    /** It may be a loaded file that was moved, or another with the same bytes. */
    MAYBE_MOVED,
    /** A pipe's load reports it as a bad file, where another load would be refused. */
    SET_ASIDE
  }

  /**
   * One listed file.
   *
   * @param earlier the parts that give it its state, the newest first
   * @param toRead the file or some of its parts, or nothing
   */
  public record Choice(
      SourceFile file, State state, List<LoadedPart> earlier, List<SourceFile> toRead) {
    static Choice ofNew(SourceFile file) {
      return new Choice(file, State.NEW, List.of(), List.of(file));
    }

    static Choice unread(SourceFile file, State state, List<LoadedPart> earlier) {
      return new Choice(file, state, earlier, List.of());
    }

    private Choice readIfChanged() {
      return state == State.CHANGED ? new Choice(file, state, earlier, List.of(file)) : this;
    }

    public boolean isLoaded() {
      return state == State.LOADED || state == State.MOVED;
    }

    /** Whether a load has neither to read it nor to complain of it. */
    public boolean isSkipped(CopyOptions options) {
      return isLoaded() || (state == State.CHANGED && onChange(options).equals("skip"));
    }
  }

  Selection(List<Choice> choices, Set<LoadedPart.Key> considered) {
    this(choices, considered, 0, List.of(), List.of());
  }

  public static Selection ofAll(List<SourceFile> files) {
    return new Selection(files.stream().map(Choice::ofNew).toList(), Set.of());
  }

  /** Takes in what the listing says beyond its files. */
  public Selection within(ListedFiles listed, CopyOptions options) {
    Map<SourceFile, String> faults = listed.faults();
    List<Choice> kept = new ArrayList<>();
    List<FileError> errors = new ArrayList<>();
    for (Choice choice : choices) {
      SourceFile file = choice.file();
      String reason =
          faults == null || choice.isSkipped(options)
              ? null
              : faults.getOrDefault(file, objection(choice, options));
      kept.add(reason == null ? choice : Choice.unread(file, State.SET_ASIDE, List.of()));
      if (reason != null) {
        String brief = reason.replaceFirst("^" + Pattern.quote(file.name()), "it");
        errors.add(new FileError(file, new RowError(0, null, null, brief)));
      }
    }
    return new Selection(kept, considered, listed.omitted(), errors, remarks);
  }

  /** Applies ON_CHANGED_FILE, and refuses the load if any file's state is uncertain. */
  public Selection settle(CopyOptions options) {
    refuse(State.IN_DOUBT, Selection::inDoubt);
    refuse(State.MAYBE_MOVED, Selection::maybeMoved);
    String onChange = onChange(options);
    if (onChange.equals("refuse")) {
      refuse(State.CHANGED, Selection::changed);
    }
    return onChange.equals("skip")
        ? this
        : new Selection(
            choices.stream().map(Choice::readIfChanged).toList(),
            considered,
            omitted,
            setAside,
            remarks);
  }

  public List<SourceFile> toRead() {
    return choices.stream().flatMap(choice -> choice.toRead().stream()).toList();
  }

  public long size() {
    return omitted + choices.size();
  }

  public long alreadyLoaded() {
    return omitted + choices.stream().filter(Choice::isLoaded).count();
  }

  /** Those that are set aside count as failed instead. */
  public long skipped() {
    return omitted + choices.stream().filter(it -> it.toRead().isEmpty()).count() - setAside.size();
  }

  /** Whether the history has affected what is read of any file. */
  public boolean reliesOnHistory() {
    return omitted > 0 || choices.stream().anyMatch(choice -> choice.state() != State.NEW);
  }

  /** Whether these parts show that the table still has the other records of each retried file. */
  public boolean keepsOrigins(List<LoadedPart> parts) {
    Set<LoadedPart.Key> standing =
        parts.stream()
            .filter(it -> it.counts() && !it.inDoubt())
            .map(LoadedPart::key)
            .collect(toSet());
    return with(State.RETRIED).allMatch(it -> standing.contains(it.earlier().get(0).key()));
  }

  public List<String> notes() {
    List<String> notes = new ArrayList<>(remarks);
    String force = " FORCE true loads regardless.";
    List<String> moved =
        with(State.MOVED)
            .map(it -> it.file().name() + " (was " + it.earlier().get(0).loadedAs() + ")")
            .toList();
    note(notes, "Skipped", "already loaded", names(State.LOADED), force);
    note(notes, "Skipped", "already loaded under another name", moved, force);
    note(
        notes,
        "Read part of",
        "(only the records that no earlier load took)",
        names(State.GROWN),
        "");
    boolean appended = with(State.CHANGED).anyMatch(it -> !it.toRead().isEmpty());
    note(
        notes,
        appended ? "Read" : "Skipped",
        "whose content has changed since an earlier load",
        names(State.CHANGED),
        " The earlier rows stay.");
    return notes;
  }

  public Stream<Choice> with(State state) {
    return choices.stream().filter(choice -> choice.state() == state);
  }

  private List<String> names(State state) {
    return with(state).map(choice -> choice.file().name()).toList();
  }

  static void note(List<String> notes, String verb, String why, List<String> names, String advice) {
    if (!names.isEmpty()) {
      notes.add(FileNames.note(verb, why, names) + advice);
    }
  }

  private void refuse(State state, Function<Choice, String> reason) {
    List<String> names = names(state);
    if (!names.isEmpty()) {
      throw Failure.REFUSED.because(
          "%s.%s Nothing was loaded.",
          reason.apply(with(state).findFirst().orElseThrow()),
          names.size() == 1
              ? ""
              : " The same goes for " + FileNames.some(names.subList(1, names.size())) + ".");
    }
  }

  private static String onChange(CopyOptions options) {
    return options.text(Option.ON_CHANGED_FILE).orElse("refuse");
  }

  private static @Nullable String objection(Choice choice, CopyOptions options) {
    return switch (choice.state()) {
      case IN_DOUBT -> inDoubt(choice);
      case MAYBE_MOVED -> maybeMoved(choice);
      case CHANGED -> onChange(options).equals("refuse") ? changed(choice) : null;
      default -> null;
    };
  }

  private static String changed(Choice choice) {
    List<String> undos =
        choice.earlier().stream()
            .map(LoadedPart::load)
            .filter(Objects::nonNull)
            .distinct()
            .map("UNDO LOAD '%s'"::formatted)
            .toList();
    String name = choice.file().name();
    String what =
        choice.earlier().stream()
            .map(LoadedPart::loadedAs)
            .findFirst()
            .filter(Predicate.not(name::equals))
            .map("has changed, or its folders have, since it was loaded as %s"::formatted)
            .orElse("has changed since it was loaded");
    String replace =
        undos.isEmpty()
            ? ""
            : ("To replace its rows, run %s, and load again. UNDO LOAD takes out the rows of all"
                    + " of that load's files, not only this one's. ")
                .formatted(FileNames.some(undos));
    return "%s %s. %sTo keep the earlier rows, set ON_CHANGED_FILE".formatted(name, what, replace)
        + " 'append', which adds all of the file's rows, or 'skip'";
  }

  private static String inDoubt(Choice choice) {
    return ("%s was loaded, but Skep cannot tell whether the table still has its rows: the snapshots"
            + " that would show a rollback, a cherry-pick or a replacement have expired, and the"
            + " load's data files are not in the table under its snapshot. If the rows are there,"
            + " run the statement with ASSUME_LOADED true, and if not, with FORCE true. Use FILES"
            + " or REGEX to name only the files that you mean")
        .formatted(choice.file().name());
  }

  private static String maybeMoved(Choice choice) {
    return ("%s has the same bytes as %s, which was loaded and is gone. The store does not show"
            + " whether it is that file under a new name, or another one. Load this file alone,"
            + " with ASSUME_LOADED true if it was renamed, or with FORCE true if it is new")
        .formatted(choice.file().name(), choice.earlier().get(0).name());
  }
}
