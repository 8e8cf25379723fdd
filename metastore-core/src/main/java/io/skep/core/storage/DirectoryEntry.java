package io.skep.core.storage;

/** A file or a directory, as a listing shows it. The time is in milliseconds. */
public record DirectoryEntry(
    String location, String name, boolean isDirectory, long length, long modified) {
  /** Whether engines skip it, as Hive's {@code FileUtils.HIDDEN_FILES_PATH_FILTER} does. */
  public boolean isHidden() {
    return DirectorySummary.isHidden(name);
  }
}
