package io.skep.copy.source;

import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One walk below a local directory. It visits each entry as it reads it, so only links take memory.
 * Each link is followed once, after all that can be reached without it.
 */
final class LocalWalk {
  private final LocalStore store;
  private final LocalRoot root;
  private final Predicate<SourcePath> wanted;
  private final Consumer<FileVersion> visitor;
  private final Set<Path> seenLinks = new HashSet<>();

  /** The links that are yet to be followed, and the paths in the source that led to them. */
  private final TreeMap<Path, SourcePath> links = new TreeMap<>();

  LocalWalk(
      LocalStore store,
      LocalRoot root,
      Predicate<SourcePath> wanted,
      Consumer<FileVersion> visitor) {
    this.store = store;
    this.root = root;
    this.wanted = wanted;
    this.visitor = visitor;
  }

  void run(SourcePath top) throws IOException {
    visit(top, root.resolve(top));
    while (!links.isEmpty()) {
      Map.Entry<Path, SourcePath> link = links.pollFirstEntry();
      Path target = root.follow(link.getKey(), link.getValue());
      // A circle of links leads to a link.
      if (!link.getKey().startsWith(target) && !Files.isSymbolicLink(target)) {
        visit(link.getValue(), target);
      }
    }
  }

  private void visit(SourcePath path, Path real) throws IOException {
    try {
      BasicFileAttributes entry =
          Files.readAttributes(real, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (entry.isDirectory()) {
        visitEntries(path, real);
      } else if (entry.isRegularFile() && wanted.test(path)) {
        visitor.accept(LocalFile.of(root, path, real));
      } else if (entry.isSymbolicLink() && seenLinks.add(real)) {
        Reservation.current().grow(Sources.HEAP_PER_FILE);
        links.put(real, path);
      }
    } catch (NoSuchFileException e) {
      // It is a broken link's target, or has just been renamed, as uploads are.
    } catch (IOException | DirectoryIteratorException e) {
      throw store.failure(path, e);
    }
  }

  private void visitEntries(SourcePath path, Path real) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(real)) {
      for (Path entry : entries) {
        String name = entry.getFileName().toString();
        if (!SourcePath.isHidden(name)) {
          visit(path.resolve(name), entry);
        }
      }
    }
  }
}
