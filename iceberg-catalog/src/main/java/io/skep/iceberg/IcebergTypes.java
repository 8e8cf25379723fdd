package io.skep.iceberg;

import static java.util.stream.Collectors.joining;

import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.ArrayTypeContext;
import io.skep.sql.grammar.StatementParser.FieldContext;
import io.skep.sql.grammar.StatementParser.IdentifierContext;
import io.skep.sql.grammar.StatementParser.MapTypeContext;
import io.skep.sql.grammar.StatementParser.SimpleTypeContext;
import io.skep.sql.grammar.StatementParser.StructTypeContext;
import io.skep.sql.grammar.StatementParser.TypeContext;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Reads the types of one statement as Iceberg's, numbering their fields, and writes them back. */
public final class IcebergTypes {
  private static final int MAX_DECIMAL_DIGITS = 38;
  private static final int DEFAULT_DECIMAL_DIGITS = 10;
  private static final int MICROSECOND_DIGITS = 6;
  private static final int NANOSECOND_DIGITS = 9;

  private final Set<String> notices = new LinkedHashSet<>();
  private int lastId;

  /** Notes for the user on the types that Iceberg has no exact match for. */
  public List<String> notices() {
    return List.copyOf(notices);
  }

  public static String write(Type type) {
    return switch (type.typeId()) {
      case LONG -> "BIGINT";
      case FIXED -> "FIXED(" + ((Types.FixedType) type).length() + ")";
      case TIMESTAMP -> "TIMESTAMP" + zone(((Types.TimestampType) type).shouldAdjustToUTC());
      case TIMESTAMP_NANO ->
          "TIMESTAMP(9)" + zone(((Types.TimestampNanoType) type).shouldAdjustToUTC());
      case LIST -> "ARRAY<" + write(type.asListType().elementType()) + ">";
      case MAP ->
          "MAP<%s, %s>"
              .formatted(write(type.asMapType().keyType()), write(type.asMapType().valueType()));
      case STRUCT ->
          type.asStructType().fields().stream()
              .map(IcebergTypes::writeField)
              .collect(joining(", ", "STRUCT<", ">"));
      default -> type.toString().toUpperCase(Locale.ROOT);
    };
  }

  private static String writeField(NestedField field) {
    return SqlText.quoteName(field.name())
        + ": "
        + write(field.type())
        + (field.isRequired() ? " NOT NULL" : "")
        + (field.doc() == null ? "" : " COMMENT " + SqlText.quoteString(field.doc()));
  }

  private static String zone(boolean adjusted) {
    return adjusted ? " WITH TIME ZONE" : "";
  }

  /** Adds a field under its name, which must be new to the map. */
  public void add(
      Map<String, NestedField> fields,
      IdentifierContext identifier,
      TypeContext type,
      boolean optional,
      @Nullable String comment) {
    String name = name(identifier);
    if (fields.containsKey(name)) {
      throw StatementException.at(identifier.start, "the column %s is given twice", name);
    }
    fields.put(name, field(identifier, type, optional, comment));
  }

  public NestedField field(
      IdentifierContext identifier, TypeContext type, boolean optional, @Nullable String comment) {
    return NestedField.builder()
        .withId(++lastId)
        .withName(name(identifier))
        .ofType(read(type))
        .isOptional(optional)
        .withDoc(comment)
        .build();
  }

  /** The name for a new field. */
  public static String name(IdentifierContext identifier) {
    String name = SqlText.identifier(identifier);
    if (name.isBlank() || !name.equals(name.trim())) {
      throw StatementException.at(
          identifier.start, "a column's name cannot be empty, or start or end with a space");
    }
    return name;
  }

  public Type read(TypeContext type) {
    if (type instanceof ArrayTypeContext array) {
      return Types.ListType.ofOptional(++lastId, read(array.type()));
    }
    if (type instanceof MapTypeContext map) {
      lastId += 2;
      return Types.MapType.ofOptional(lastId - 1, lastId, read(map.type(0)), read(map.type(1)));
    }
    if (type instanceof StructTypeContext struct) {
      Map<String, NestedField> fields = new LinkedHashMap<>();
      for (FieldContext field : struct.field()) {
        String comment = field.string() == null ? null : SqlText.string(field.string());
        add(fields, field.identifier(), field.type(), field.required == null, comment);
      }
      return Types.StructType.of(List.copyOf(fields.values()));
    }
    return simple((SimpleTypeContext) type);
  }

  private Type simple(SimpleTypeContext type) {
    String name = SqlText.identifier(type.identifier());
    if (type.zone != null && !name.equals("timestamp")) {
      throw StatementException.at(type.zone, "only a TIMESTAMP can have a time zone");
    }
    return switch (name) {
      case "decimal", "dec", "numeric" -> decimal(type);
      case "fixed" -> Types.FixedType.ofLength(number(type, 0, 1, Integer.MAX_VALUE, 0));
      case "char", "varchar" ->
          type.INTEGER().isEmpty() ? Types.StringType.get() : widened(type, Types.StringType.get());
      case "timestamp" ->
          timestamp(type, type.zone != null && type.zone.getText().equalsIgnoreCase("with"));
      case "timestamptz" -> timestamp(type, true);
      case "time" -> {
        number(type, 0, 0, MICROSECOND_DIGITS, 0);
        yield Types.TimeType.get();
      }
      default -> withoutParameters(type, name);
    };
  }

  private Type withoutParameters(SimpleTypeContext type, String name) {
    Type result =
        switch (name) {
          case "boolean", "bool" -> Types.BooleanType.get();
          case "tinyint", "smallint" -> widened(type, Types.IntegerType.get());
          case "int", "integer" -> Types.IntegerType.get();
          case "bigint", "long" -> Types.LongType.get();
          case "float", "real" -> Types.FloatType.get();
          case "double" -> Types.DoubleType.get();
          case "string", "text" -> Types.StringType.get();
          case "binary", "varbinary" -> Types.BinaryType.get();
          case "uuid" -> Types.UUIDType.get();
          case "date" -> Types.DateType.get();
          case "timestamp_ntz" -> Types.TimestampType.withoutZone();
          case "timestamp_ns" -> Types.TimestampNanoType.withoutZone();
          case "timestamptz_ns" -> Types.TimestampNanoType.withZone();
          case "variant" -> Types.VariantType.get();
          case "geometry" -> Types.GeometryType.crs84();
          case "geography" -> Types.GeographyType.crs84();
          case "unknown" -> Types.UnknownType.get();
          default -> throw StatementException.at(type.start, "there is no type named %s", name);
        };
    if (!type.INTEGER().isEmpty()) {
      throw StatementException.at(type.start, "the type %s takes no parameters", name);
    }
    return result;
  }

  private static Type decimal(SimpleTypeContext type) {
    int digits = number(type, 0, 1, MAX_DECIMAL_DIGITS, DEFAULT_DECIMAL_DIGITS);
    return Types.DecimalType.of(digits, number(type, 1, 0, digits, 0));
  }

  private static Type timestamp(SimpleTypeContext type, boolean zoned) {
    return timestamp(number(type, 0, 0, NANOSECOND_DIGITS, 0) > MICROSECOND_DIGITS, zoned);
  }

  public static Type timestamp(boolean nanos, boolean zoned) {
    if (nanos) {
      return zoned ? Types.TimestampNanoType.withZone() : Types.TimestampNanoType.withoutZone();
    }
    return zoned ? Types.TimestampType.withZone() : Types.TimestampType.withoutZone();
  }

  private Type widened(SimpleTypeContext type, Type wider) {
    notices.add(
        "Iceberg has no %s, so it is stored as %s."
            .formatted(type.getText().toUpperCase(Locale.ROOT), write(wider)));
    return wider;
  }

  private static int number(SimpleTypeContext type, int index, int least, int most, int ifAbsent) {
    BigInteger value =
        type.INTEGER(index) == null
            ? BigInteger.valueOf(ifAbsent)
            : new BigInteger(type.INTEGER(index).getText());
    if (value.bitLength() >= Integer.SIZE || value.intValue() < least || value.intValue() > most) {
      throw StatementException.at(
          type.start,
          "parameter %d of %s must be from %d to %d",
          index + 1,
          type.getText(),
          least,
          most);
    }
    return value.intValue();
  }
}
