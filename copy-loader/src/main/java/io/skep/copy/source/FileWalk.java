package io.skep.copy.source;

import com.google.re2j.Pattern;
import io.skep.copy.statement.CopyStatement;
import io.skep.core.filter.BoundedRegex;
import io.skep.core.model.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;

/** Visits the files that one statement names, in no order, and keeps none of them. */
final class FileWalk {
  /** The extensions that upload tools and browsers give to files that they are working on. */
  private static final Set<String> UNFINISHED =
      Set.of(
          "filepart",
          "part",
          "partial",
          "tmp",
          "temp",
          "_copying_",
          "crdownload",
          "download",
          "opdownload",
          "uploading",
          "inprogress");

  private static final String FOLDER_MARKER = "_$folder$";

  private final Store store;
  private final SourcePath location;
  private final CopyStatement statement;
  private final Consumer<FileVersion> visitor;
  private final FileTally unfinished = new FileTally();
  private final FileTally empty = new FileTally();

  FileWalk(
      Store store, SourcePath location, CopyStatement statement, Consumer<FileVersion> visitor) {
    this.store = store;
    this.location = location;
    this.statement = statement;
    this.visitor = visitor;
  }

  /** Returns notes on the files that it passed over. */
  List<String> run() throws IOException {
    boolean picks = !statement.files().isEmpty() || statement.regex() != null;
    List<SourcePath> named = statement.files().stream().map(this::named).toList();
    if (store.kind(location) != Store.Kind.DIRECTORY) {
      addNamed(location);
      if (picks) {
        throw Failure.INVALID_INPUT.because(
            "%s is a file, but FILES and REGEX pick from a directory", location);
      }
    } else if (named.isEmpty()) {
      walk();
    } else {
      for (SourcePath path : named) {
        addNamed(path);
      }
    }
    List<String> notes = new ArrayList<>();
    unfinished
        .note("Passed over", "named as unfinished or temporary")
        .ifPresent(note -> notes.add(note + " FILES loads a file whatever its name."));
    empty.note("Passed over", "of no bytes").ifPresent(notes::add);
    return notes;
  }

  private SourcePath named(String entry) {
    if (entry.startsWith("/") || entry.matches("(?s)(file:|\\w+:/)/.*")) {
      throw Failure.INVALID_INPUT.because(
          "An absolute path in FILES leads outside the source. Give paths from %s", location);
    }
    return location.resolve(entry);
  }

  private void addNamed(SourcePath path) throws IOException {
    switch (store.kind(path)) {
      case FILE -> visitor.accept(store.file(path));
      case MISSING -> throw Failure.NOT_FOUND.because("%s does not exist", path);
      case DIRECTORY ->
          throw Failure.INVALID_INPUT.because("%s is a directory, but FILES names files", path);
      case SPECIAL -> throw Failure.INVALID_INPUT.because("%s is not a regular file", path);
    }
  }

  private void walk() throws IOException {
    String regex = statement.regex();
    Pattern pattern = BoundedRegex.compile(regex == null ? "" : regex);
    store.walk(
        location,
        path -> regex == null || pattern.matcher(path.from(location)).find(),
        this::addFound);
  }

  private void addFound(FileVersion file) {
    String path = file.path().from(location);
    if (path.endsWith(FOLDER_MARKER)) {
      return;
    }
    if (isUnfinished(path.toLowerCase(Locale.ROOT))) {
      unfinished.add(file.path().toString());
    } else if (file.getLength() == 0) {
      empty.add(file.path().toString());
    } else {
      visitor.accept(file);
    }
  }

  private static boolean isUnfinished(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return UNFINISHED.contains(StringUtils.substringAfterLast(name, '.'))
        || name.contains(".inprogress.")
        || name.endsWith("~")
        || name.startsWith("~$")
        || path.contains(".tmp/")
        || path.contains(".download/");
  }
}
