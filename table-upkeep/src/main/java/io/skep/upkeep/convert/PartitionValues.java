package io.skep.upkeep.convert;

import io.skep.core.model.Names;
import io.skep.core.model.PathEscapes;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import org.apache.commons.lang3.BooleanUtils;
import org.apache.commons.lang3.Validate;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Reads a partition's values, which the metastore keeps as text of any form. */
final class PartitionValues {
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]{1,3})?|NaN|-?Infinity");
  private static final Pattern WHOLE = Pattern.compile("[+-]?[0-9]+");

  private PartitionValues() {}

  /**
   * The value in Iceberg's internal form.
   *
   * @param hiveType the key's type in the metastore
   * @param nullName what stands for NULL
   */
  static @Nullable Object read(NestedField key, String hiveType, String text, String nullName) {
    if (text.isEmpty() || text.equals(nullName) || text.equals(PathEscapes.EMPTY_VALUE)) {
      return null;
    }
    try {
      return switch (key.type().typeId()) {
        case STRING -> text;
        case BOOLEAN -> BooleanUtils.toBoolean(HiveSchema.lower(text), "true", "false");
        case INTEGER -> integer(hiveType, matching(WHOLE, text));
        case LONG -> Long.valueOf(matching(WHOLE, text));
        case FLOAT -> Float.valueOf(matching(NUMBER, text));
        case DOUBLE -> Double.valueOf(matching(NUMBER, text));
        case DECIMAL -> decimal((Types.DecimalType) key.type(), matching(NUMBER, text));
        case DATE -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
        case TIMESTAMP -> timestamp((Types.TimestampType) key.type(), text);
        default ->
            throw new NotConvertible(
                "its partition key %s has the type %s, which engines do not read alike",
                key.name(), hiveType);
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeParseException e) {
      throw new NotConvertible(
          "the value '%s' of its partition key %s is not exactly a value of the type %s",
          Names.abbreviate(text), key.name(), hiveType);
    }
  }

  private static int integer(String hiveType, String text) {
    return switch (hiveType) {
      case "tinyint" -> Byte.parseByte(text);
      case "smallint" -> Short.parseShort(text);
      default -> Integer.parseInt(text);
    };
  }

  private static BigDecimal decimal(Types.DecimalType type, String text) {
    BigDecimal value = new BigDecimal(text).setScale(type.scale(), RoundingMode.UNNECESSARY);
    Validate.isTrue(value.precision() <= type.precision());
    return value;
  }

  private static long timestamp(Types.TimestampType type, String text) {
    LocalDateTime time = LocalDateTime.parse(text.replace(' ', 'T'));
    Validate.isTrue(!type.shouldAdjustToUTC() && time.equals(time.truncatedTo(ChronoUnit.MICROS)));
    return DateTimeUtil.microsFromTimestamp(time);
  }

  private static String matching(Pattern form, String text) {
    Validate.isTrue(form.matcher(text).matches());
    return text;
  }
}
