package io.skep.copy.statement;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The options that were given, already checked and unescaped.
 *
 * @param nullIf the values of NULL_IF
 */
public record CopyOptions(Map<Option, String> values, List<String> nullIf) {
  public static final CopyOptions NONE = new CopyOptions(Map.of(), List.of());

  public CopyOptions {
    values = Map.copyOf(values);
    nullIf = List.copyOf(nullIf);
  }

  public CopyOptions with(Option option, String value) {
    Map<Option, String> more = new HashMap<>(values);
    more.put(option, value);
    return new CopyOptions(more, nullIf);
  }

  /** An option that was given stays as it is. */
  public CopyOptions withDefault(Option option, String value) {
    return values.containsKey(option) ? this : with(option, value);
  }

  /** For numbers that SQL, JSON or Skep itself wrote, to which DECIMAL_SEPARATOR does not apply. */
  public CopyOptions withDecimalPoint() {
    return with(Option.DECIMAL_SEPARATOR, ".");
  }

  /** For values that SQL or Hive wrote, whatever the statement says of its files' formats. */
  public CopyOptions forLiterals() {
    CopyOptions plain = NONE.withDecimalPoint();
    return text(Option.TIME_ZONE).map(zone -> plain.with(Option.TIME_ZONE, zone)).orElse(plain);
  }

  /** The zone of the times that name none. */
  public ZoneId timeZone() {
    return text(Option.TIME_ZONE).map(ZoneId::of).orElse(ZoneOffset.UTC).normalized();
  }

  public Optional<String> text(Option option) {
    return Optional.ofNullable(values.get(option));
  }

  public boolean flag(Option option) {
    return text(option)
        .map(Boolean::parseBoolean)
        .orElse(
            option == Option.EMPTY_AS_NULL
                || option == Option.EXTRACT_HEADER
                || option == Option.WAIT);
  }

  /** The first option given that applies to none of the formats. */
  public Optional<Option> firstMisfit(Collection<FileFormat> formats) {
    return Arrays.stream(Option.values())
        .filter(option -> option == Option.NULL_IF ? !nullIf.isEmpty() : values.containsKey(option))
        .filter(option -> formats.stream().noneMatch(format -> format.takes(option)))
        .findFirst();
  }

  public int footerLines() {
    return Integer.parseInt(text(Option.SKIP_FOOTER).orElse("0"));
  }

  public boolean ignoresColumnMismatch() {
    return text(Option.ON_COLUMN_MISMATCH).orElse("refuse").equals("ignore");
  }

  public boolean evolves() {
    return text(Option.ON_COLUMN_MISMATCH).filter("evolve"::equals).isPresent();
  }

  public boolean refusesRounding() {
    return text(Option.ON_ROUNDING).filter("error"::equals).isPresent();
  }

  public @Nullable ZoneId writerZone() {
    return text(Option.WRITER_TIME_ZONE).map(ZoneId::of).orElse(null);
  }

  public OnError onError() {
    return OnError.valueOf(text(Option.ON_ERROR).orElse("abort").toUpperCase(Locale.ROOT));
  }
}
