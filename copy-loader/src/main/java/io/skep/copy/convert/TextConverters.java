package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.Notes;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Makes the converter for each type, under a load's options. One serves one file. */
public final class TextConverters {
  private static final Pattern UUID_TEXT =
      Pattern.compile(
          "(?i)(urn:uuid:|\\{)?(\\p{XDigit}{8}(?:-?\\p{XDigit}{4}){4}\\p{XDigit}{8})}?");
  private static final int WKB_HEADER = 5;

  private final CopyOptions options;
  private final Notes notes;
  private final DecimalMarks marks;

  public TextConverters(CopyOptions options, Notes notes) {
    this.options = options;
    this.notes = notes;
    this.marks = new DecimalMarks(notes);
  }

  /** Refuses a date or time format that cannot be used. */
  public static void check(CopyOptions options) {
    for (Option option : List.of(Option.DATE_FORMAT, Option.TIME_FORMAT, Option.TIMESTAMP_FORMAT)) {
      options
          .text(option)
          .filter(format -> EpochUnit.named(option, format).isEmpty())
          .ifPresent(pattern -> SqlDateFormat.compile(option, pattern));
    }
  }

  /** For a file of which there is no sample. */
  public TextConverter forType(Type type) {
    return forType(type, marks.column(() -> NumberTally.NONE), () -> DateOrder.UNSURE);
  }

  /** The decimal marks and the order of dates are asked for only when a value is ambiguous. */
  public TextConverter forType(Type type, DecimalMarks.Column numbers, Supplier<DateOrder> dates) {
    Optional<DateOrder> given =
        options
            .text(Option.DATE_ORDER)
            .map(order -> order.equals("dmy") ? DateOrder.DAY_FIRST : DateOrder.MONTH_FIRST);
    TextConverter converter = create(type, numbers, () -> given.orElseGet(dates));
    return options.flag(Option.SAMPLED)
        ? SampledTypes.guard(converter, type, options, numbers)
        : converter;
  }

  private TextConverter create(Type type, DecimalMarks.Column numbers, Supplier<DateOrder> dates) {
    return switch (type.typeId()) {
      case STRING -> (text, from, to, out) -> out.addBytes(text, from, to);
      case INTEGER, LONG, DECIMAL, FLOAT, DOUBLE -> number(type, numbers);
      case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> new TimeConverter(type, options, dates, notes);
      case BOOLEAN -> (text, from, to, out) -> out.addLong(flag(text, from, to) ? 1 : 0);
      case UUID -> bytes(TextConverters::uuid);
      case BINARY -> bytes(TextConverters::binary);
      case FIXED -> bytes(text -> ofLength(binary(text), ((Types.FixedType) type).length()));
      case GEOMETRY, GEOGRAPHY -> bytes(TextConverters::wellKnownBinary);
      case UNKNOWN ->
          (text, from, to, out) -> {
            throw new BadValueException("a column of unknown type takes only NULL");
          };
      case LIST, MAP, STRUCT, VARIANT -> new JsonValues(options, notes).fromText(type);
    };
  }

  /** For a file of which there is no sample. */
  public ExactNumbers exact() {
    return exact(marks.column(() -> NumberTally.NONE));
  }

  public ExactNumbers exact(DecimalMarks.Column numbers) {
    return number(Types.DoubleType.get(), numbers)::exact;
  }

  private NumberConverter number(Type type, DecimalMarks.Column numbers) {
    Character given = options.text(Option.DECIMAL_SEPARATOR).map(it -> it.charAt(0)).orElse(null);
    return new NumberConverter(type, given, numbers, new Rounding(options, notes));
  }

  private static TextConverter bytes(Function<String, byte[]> decode) {
    return (text, from, to, out) ->
        out.addBytes(decode.apply(new String(text, from, to - from, UTF_8).strip()));
  }

  private static boolean flag(byte[] text, int from, int to) {
    return switch (new String(text, from, to - from, UTF_8).strip().toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw new BadValueException("it is not true or false");
    };
  }

  private static byte[] uuid(String text) {
    Matcher uuid = UUID_TEXT.matcher(text);
    if (!uuid.matches()) {
      throw new BadValueException("it is not a UUID");
    }
    return HexFormat.of().parseHex(uuid.group(2).replace("-", ""));
  }

  private static byte[] binary(String text) {
    try {
      if (text.startsWith("\\x")
          || (text.startsWith("0x") && text.chars().skip(2).allMatch(HexFormat::isHexDigit))) {
        return HexFormat.of().parseHex(text, 2, text.length());
      }
      if (text.length() % 4 == 0) {
        return Base64.getDecoder().decode(text);
      }
    } catch (IllegalArgumentException e) {
      throw notBinary();
    }
    throw notBinary();
  }

  /** Spatial tools write bare hexadecimal, which starts with the byte order, 00 or 01. */
  private static byte[] wellKnownBinary(String text) {
    byte[] shape = binary(text.startsWith("00") || text.startsWith("01") ? "\\x" + text : text);
    requireWkb(shape, 0, shape.length);
    return shape;
  }

  static void requireWkb(byte[] shape, int from, int to) {
    if (to - from < WKB_HEADER || (shape[from] & ~1) != 0) {
      throw new BadValueException("it is not a shape in WKB");
    }
  }

  private static byte[] ofLength(byte[] value, int length) {
    if (value.length != length) {
      throw new BadValueException("it has " + value.length + " bytes, not " + length);
    }
    return value;
  }

  private static BadValueException notBinary() {
    return new BadValueException("it is not binary in Base64, or in hexadecimal after 0x or \\x");
  }
}
