package io.skep.core.warehouse;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Names;
import java.util.function.BiPredicate;

/** Joins and compares locations as text, whatever their spelling. Touches no storage. */
public final class Locations {
  private Locations() {}

  /** The location of a relative path, such as {@code day=1/hour=2}, which must stay inside. */
  public static String child(String parent, String relative) {
    Location directory = Location.parse(parent);
    Location child = Location.parse(directory.child(relative).toString());
    if (!child.isWithin(directory)) {
      throw Failure.REFUSED.because(
          "The path %s leads out of %s", Names.abbreviate(relative), parent);
    }
    return child.toString();
  }

  /** Whether the location is the directory or lies below it. False if either is malformed. */
  public static boolean isWithin(String location, String directory) {
    return compare(location, directory, Location::isWithin);
  }

  /** Whether a directory can be renamed from one to the other. False if either is malformed. */
  public static boolean sameFileSystem(String first, String second) {
    return compare(first, second, (a, b) -> a.fileSystem().equals(b.fileSystem()));
  }

  private static boolean compare(
      String first, String second, BiPredicate<Location, Location> test) {
    try {
      return test.test(Location.parse(first), Location.parse(second));
    } catch (MetastoreException malformed) {
      return false;
    }
  }
}
