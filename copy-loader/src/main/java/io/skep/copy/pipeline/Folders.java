package io.skep.copy.pipeline;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.Bytes;
import io.skep.core.model.PathEscapes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The folders in a file's path that are named {@code key=value}, as Hive names partitions. */
public final class Folders {
  /**
   * @param value null for Hive's default partition
   */
  record Folder(String name, @Nullable String value) {}

  private Folders() {}

  /** By key, from the source's root down. A path may have a key more than once. */
  static Map<String, List<Folder>> of(String path) {
    Map<String, List<Folder>> folders = new LinkedHashMap<>();
    String[] names = path.split("/", -1);
    for (int i = 0; i < names.length - 1; i++) {
      int equals = names[i].indexOf('=');
      if (equals > 0) {
        String value = unescape(names[i].substring(equals + 1));
        folders
            .computeIfAbsent(unescape(names[i].substring(0, equals)), key -> new ArrayList<>())
            .add(new Folder(names[i], value.equals(PathEscapes.EMPTY_VALUE) ? null : value));
      }
    }
    return folders;
  }

  /** Whether two paths give the same columns the same values. */
  public static boolean areAlike(String one, String other) {
    return of(one).equals(of(other));
  }

  /** The keys that both paths have, with different values. */
  public static List<String> conflicts(String one, String other) {
    Map<String, List<Folder>> others = of(other);
    return of(one).entrySet().stream()
        .filter(it -> !others.getOrDefault(it.getKey(), it.getValue()).equals(it.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Hive escapes only ASCII. Arrow and DuckDB also escape each byte of other characters' UTF-8. */
  private static String unescape(String text) {
    byte[] bytes =
        PathEscapes.unescape(new String(text.getBytes(UTF_8), ISO_8859_1)).getBytes(ISO_8859_1);
    return Bytes.isUtf8(bytes, 0, bytes.length)
        ? new String(bytes, UTF_8)
        : PathEscapes.unescape(text);
  }
}
