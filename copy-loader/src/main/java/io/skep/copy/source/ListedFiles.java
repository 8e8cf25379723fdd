package io.skep.copy.source;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a statement's path holds.
 *
 * @param files sorted by name, and none twice
 * @param notes on what was passed over, and on finding nothing
 * @param omitted how many more there are, which a {@link Sources.Sieve} found to be loaded
 * @param faults set for a pipe's load, which skips a file for which another load would be refused.
 *     It says why, for the files that are already known to be such
 */
public record ListedFiles(
    List<SourceFile> files,
    List<String> notes,
    long omitted,
    @Nullable Map<SourceFile, String> faults) {

  public ListedFiles(List<SourceFile> files, List<String> notes) {
    this(files, notes, 0, null);
  }
}
