package io.skep.copy.format.orc;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Notes;
import io.skep.copy.convert.Casts;
import io.skep.copy.format.typed.DecimalDecodings;
import io.skep.copy.format.typed.Decoding;
import io.skep.copy.format.typed.FileColumn;
import io.skep.copy.format.typed.FileColumn.Meaning;
import io.skep.copy.format.typed.Nesting;
import io.skep.copy.format.typed.TimeDecodings;
import io.skep.copy.format.typed.WriterClock;
import io.skep.copy.format.typed.WriterConventions;
import io.skep.core.model.Names;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** What the values of ORC's types mean, once {@link OrcValues} has stored them. */
final class OrcTypes {
  private final WriterClock.Counting counting;
  private final TimeDecodings times;
  private final @Nullable ZoneId zone;

  /** The zone is the writer's, if it is known. */
  OrcTypes(boolean hybrid, @Nullable ZoneId zone, Notes notes) {
    this.counting = hybrid ? WriterClock.Counting.HYBRID : WriterClock.Counting.PROLEPTIC;
    WriterClock utc = new WriterClock(counting, ZoneOffset.UTC, false);
    this.times = new TimeDecodings(new WriterConventions(hybrid, utc, utc), notes);
    this.zone = zone;
  }

  /** The types of a file's columns. */
  static List<TypeDescription> ofColumns(TypeDescription schema) {
    return schema.getCategory() == TypeDescription.Category.STRUCT
        ? schema.getChildren()
        : List.of(schema);
  }

  List<FileColumn> columns(TypeDescription schema) {
    if (schema.getCategory() != TypeDescription.Category.STRUCT) {
      return List.of(new FileColumn(FileColumn.ONLY, meaning(FileColumn.ONLY, schema)));
    }
    List<String> names = schema.getFieldNames();
    return IntStream.range(0, names.size())
        .mapToObj(
            i -> new FileColumn(names.get(i), meaning(names.get(i), schema.getChildren().get(i))))
        .toList();
  }

  private Meaning meaning(String name, TypeDescription type) {
    if (OrcValues.isEmpty(type)) {
      return Meaning.of(Decoding.NULLS);
    }
    List<TypeDescription> children = type.getChildren();
    return switch (type.getCategory()) {
      case STRUCT -> Nesting.struct(columns(type));
      case UNION -> Nesting.union(children.stream().map(child -> meaning(name, child)).toList());
      case LIST -> Nesting.list(meaning(name, children.get(0)));
      case MAP -> Nesting.map(meaning(name, children.get(0)), meaning(name, children.get(1)));
      case TIMESTAMP -> wanted -> local(name, wanted);
      case TIMESTAMP_INSTANT ->
          wanted -> times.secondsAndNanos(name, times.conventions().int64(), wanted, null);
      case BOOLEAN -> Meaning.of(Decoding.asStored(Types.BooleanType.get()));
      case BYTE, SHORT, INT ->
          Meaning.of(
              Decoding.ranged(Types.IntegerType.get(), Integer.MIN_VALUE, Integer.MAX_VALUE));
      case LONG -> Meaning.of(ofLong(name, type));
      case FLOAT -> Meaning.of(Decoding.asStored(Types.FloatType.get()));
      case DOUBLE -> Meaning.of(Decoding.asStored(Types.DoubleType.get()));
      case STRING, CHAR, VARCHAR -> Meaning.of(Decoding.TEXT);
      case BINARY -> Meaning.of(ofBinary(type));
      case DATE -> Meaning.of(times.date());
      case DECIMAL ->
          Meaning.of(
              requireNonNull(
                  DecimalDecodings.of(
                      type.getPrecision(), type.getScale(), !OrcValues.isWide(type))));
    };
  }

  /** Spark and Iceberg keep in an attribute the types that ORC lacks. */
  private Decoding ofLong(String name, TypeDescription type) {
    if ("timestamp_ntz".equals(type.getAttributeValue("spark.sql.catalyst.type"))) {
      return times.timestamp(name, TimeUnit.MICROSECONDS, false, null);
    }
    return "TIME".equals(type.getAttributeValue("iceberg.long-type"))
        ? times.time(TimeUnit.MICROSECONDS)
        : Decoding.asStored(Types.LongType.get());
  }

  private static Decoding ofBinary(TypeDescription type) {
    return "UUID".equals(type.getAttributeValue("iceberg.binary-type"))
        ? Decoding.decoded(
            Types.UUIDType.get(), Casts.ofLength(Casts.UUID_BYTES, Types.UUIDType.get()))
        : Decoding.asStored(Types.BinaryType.get());
  }

  /** Writers whose timestamps have no zone say UTC, so theirs are never taken as instants. */
  private Decoding local(String name, @Nullable Type wanted) {
    if (zone == null) {
      return Decoding.decoded(
          Types.TimestampType.withoutZone(),
          (from, row, to) -> {
            throw WriterClock.needsZone(Names.abbreviate(name), "has timestamps");
          });
    }
    boolean utc = zone.normalized().equals(ZoneOffset.UTC);
    return times.secondsAndNanos(
        name, new WriterClock(counting, zone, true), wanted, utc ? null : wanted);
  }
}
