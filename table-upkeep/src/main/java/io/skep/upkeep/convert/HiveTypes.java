package io.skep.upkeep.convert;

import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Reads the types that the metastore stores. They are not SQL: a struct's field may have any name,
 * unquoted, and keeps its letter case.
 */
final class HiveTypes {
  private static final Pattern FIELD = Pattern.compile("\\s*(?:`((?:[^`]|``)*+)`\\s*|([^:<>,]+)):");
  private static final Pattern TYPE =
      Pattern.compile(
          "\\s*([\\w ]*\\w)\\s*(?:\\(\\s*(\\d{1,5})\\s*(?:,\\s*(\\d{1,5})\\s*)?\\))?\\s*");
  private static final int DEFAULT_DIGITS = 10;
  private static final int MOST_DIGITS = 38;

  private final String column;
  private final String text;
  private final IntSupplier ids;
  private int position;

  private HiveTypes(String column, String text, IntSupplier ids) {
    this.column = column;
    this.text = text;
    this.ids = ids;
  }

  static Type read(String column, String text, IntSupplier ids) {
    HiveTypes parser = new HiveTypes(column, text, ids);
    Type type = parser.type();
    if (!text.substring(parser.position).isBlank()) {
      throw parser.unknown();
    }
    return type;
  }

  private Type type() {
    Matcher type = next(TYPE);
    return switch (type.group(1).toLowerCase(Locale.ROOT)) {
      case "boolean" -> Types.BooleanType.get();
      case "tinyint", "smallint", "int" -> Types.IntegerType.get();
      case "bigint" -> Types.LongType.get();
      case "float" -> Types.FloatType.get();
      case "double" -> Types.DoubleType.get();
      case "string", "varchar" -> Types.StringType.get();
      case "binary" -> Types.BinaryType.get();
      case "date" -> Types.DateType.get();
      case "timestamp", "timestamp_ntz" -> Types.TimestampType.withoutZone();
      case "timestamp with local time zone" -> Types.TimestampType.withZone();
      case "decimal" -> decimal(type);
      case "array" -> last(Types.ListType.ofOptional(ids.getAsInt(), after('<')));
      case "map" ->
          last(Types.MapType.ofOptional(ids.getAsInt(), ids.getAsInt(), after('<'), after(',')));
      case "struct" -> struct();
      case "char" ->
          throw new NotConvertible(
              "its column %s has the type %s. Engines pad a CHAR and compare it without its padding,"
                  + " and Iceberg has no such type. Change it to STRING first",
              column, Names.abbreviate(text));
      default -> throw unknown();
    };
  }

  private Type decimal(Matcher type) {
    int digits = type.group(2) == null ? DEFAULT_DIGITS : Integer.parseInt(type.group(2));
    int scale = type.group(3) == null ? 0 : Integer.parseInt(type.group(3));
    return Optional.ofNullable(decimal(digits, scale)).orElseThrow(this::unknown);
  }

  /** Null if Iceberg has no such decimal. */
  static @Nullable Type decimal(int digits, int scale) {
    return digits > MOST_DIGITS ? null : Types.DecimalType.of(digits, scale);
  }

  private Type struct() {
    List<NestedField> fields = new ArrayList<>();
    expect('<');
    do {
      Matcher name = next(FIELD);
      fields.add(
          NestedField.optional(
              ids.getAsInt(),
              name.group(1) == null ? name.group(2).strip() : name.group(1).replace("``", "`"),
              type()));
    } while (accept(','));
    return last(Types.StructType.of(fields));
  }

  private Type after(char token) {
    expect(token);
    return type();
  }

  private Type last(Type nested) {
    expect('>');
    return nested;
  }

  private Matcher next(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(position, text.length());
    if (!matcher.lookingAt()) {
      throw unknown();
    }
    position = matcher.end();
    return matcher;
  }

  private void expect(char token) {
    if (!accept(token)) {
      throw unknown();
    }
  }

  private boolean accept(char token) {
    while (text.startsWith(" ", position)) {
      position++;
    }
    boolean found = position < text.length() && text.charAt(position) == token;
    position += found ? 1 : 0;
    return found;
  }

  private NotConvertible unknown() {
    return new NotConvertible(
        "its column %s has the type %s, which Iceberg lacks", column, Names.abbreviate(text));
  }
}
