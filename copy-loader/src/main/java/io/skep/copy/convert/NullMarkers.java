package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** TRIM_SPACE, EMPTY_AS_NULL and NULL_IF, which apply in that order. */
public final class NullMarkers {
  private static final Pattern MARKER =
      Pattern.compile("(?i) *(#?n/?a|nan|null|nil|none|\\\\n|[-.?]{1,3}) *");

  private final boolean trim;
  private final boolean emptyAsNull;
  private final byte[][] markers;

  public NullMarkers(CopyOptions options) {
    this.trim = options.flag(Option.TRIM_SPACE);
    this.emptyAsNull = options.flag(Option.EMPTY_AS_NULL);
    this.markers =
        options.nullIf().stream().map(marker -> marker.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  /** Whether people commonly write this for NULL. */
  public static boolean looksLikeNull(String value) {
    return MARKER.matcher(value).matches();
  }

  /** The text to convert, or null. Only a string keeps padding, or can be empty. */
  public @Nullable String apply(String text, Type type) {
    boolean string = type.typeId() == Type.TypeID.STRING;
    String value = trim || !string ? text.strip() : text;
    byte[] bytes = value.getBytes(UTF_8);
    return isNull(bytes, 0, bytes.length, string) ? null : value;
  }

  /** For text that has been trimmed if it is to be. */
  public boolean isNull(byte[] text, int from, int to, boolean string) {
    if (from == to && (emptyAsNull || !string)) {
      return true;
    }
    for (byte[] marker : markers) {
      if (Arrays.equals(text, from, to, marker, 0, marker.length)) {
        return true;
      }
    }
    return false;
  }
}
