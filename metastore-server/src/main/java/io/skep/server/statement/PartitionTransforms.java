package io.skep.server.statement;

import static java.util.stream.Collectors.joining;

import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.NameContext;
import io.skep.sql.grammar.StatementParser.TransformArgumentContext;
import io.skep.sql.grammar.StatementParser.TransformContext;
import io.skep.upkeep.query.Columns;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;

/** The transforms of PARTITIONED BY and of a sort order, to and from Iceberg's. */
final class PartitionTransforms {
  private static final Set<String> SIZED = Set.of("bucket", "truncate");

  /** A transform, under Iceberg's name for it. */
  private record Call(String function, String column, int size) {
    String transform() {
      return SIZED.contains(function) ? function + "[" + size + "]" : function;
    }
  }

  private PartitionTransforms() {}

  static PartitionSpec read(Schema schema, List<TransformContext> transforms) {
    try {
      PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
      transforms.forEach(transform -> add(spec, schema, transform));
      return spec.build();
    } catch (ValidationException | IllegalArgumentException | StatementException e) {
      return readOneByOne(schema, transforms);
    }
  }

  /** Finds the transform that is at fault. Each build checks the whole schema, so this is slow. */
  private static PartitionSpec readOneByOne(Schema schema, List<TransformContext> transforms) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (TransformContext transform : transforms) {
      try {
        add(spec, schema, transform);
        spec.build();
      } catch (ValidationException | IllegalArgumentException e) {
        throw StatementException.at(
            transform.start,
            "cannot partition by %s: %s",
            SqlText.source(transform),
            e.getMessage());
      }
    }
    return spec.build();
  }

  /** A field that was dropped from a version 1 table lives on as "void", and is left out. */
  static List<String> write(PartitionSpec spec) {
    return spec.fields().stream()
        .filter(field -> !field.transform().isVoid())
        .map(field -> write(spec.schema(), field.sourceId(), field.transform()))
        .toList();
  }

  static String write(Schema schema, int sourceId, Transform<?, ?> function) {
    String path = schema.findColumnName(sourceId);
    String column =
        schema.asStruct().field(sourceId) != null
            ? SqlText.quoteName(path)
            : Stream.of(path.split("\\.")).map(SqlText::quoteName).collect(joining("."));
    String transform = function.toString();
    if (function.isIdentity()) {
      return column;
    }
    return transform.endsWith("]")
        ? transform.replace('[', '(').replace("]", ", " + column + ")")
        : transform + "(" + column + ")";
  }

  /** For a new partition field, or a field of a sort order. */
  static Term term(Schema schema, TransformContext transform) {
    Call call = call(schema, transform);
    if (Columns.isRepeated(schema, schema.findField(call.column()))) {
      throw StatementException.at(transform.start, "%s is inside a list or a map", call.column());
    }
    return Expressions.transform(call.column(), Transforms.fromString(call.transform()));
  }

  /** The field of the spec that has this transform, or else this name. */
  static PartitionField find(PartitionSpec spec, TransformContext transform) {
    Schema schema = spec.schema();
    Predicate<PartitionField> matches;
    if (transform.function == null
        && Columns.find(schema, SqlText.parts(transform.name())).isEmpty()) {
      String name = String.join(".", SqlText.parts(transform.name()));
      matches = field -> field.name().equalsIgnoreCase(name);
    } else {
      Call call = call(schema, transform);
      matches =
          field ->
              call.column().equals(schema.findColumnName(field.sourceId()))
                  && call.transform().equals(field.transform().toString());
    }
    return spec.fields().stream()
        .filter(matches)
        .findFirst()
        .orElseThrow(
            () ->
                StatementException.at(
                    transform.start,
                    "the table has no partition field %s. It has %s",
                    SqlText.source(transform),
                    spec.isPartitioned() ? String.join(", ", write(spec)) : "none"));
  }

  private static void add(PartitionSpec.Builder spec, Schema schema, TransformContext transform) {
    Call call = call(schema, transform);
    switch (call.function()) {
      case "year" -> spec.year(call.column());
      case "month" -> spec.month(call.column());
      case "day" -> spec.day(call.column());
      case "hour" -> spec.hour(call.column());
      case "void" -> spec.alwaysNull(call.column());
      case "bucket" -> spec.bucket(call.column(), call.size());
      case "truncate" -> spec.truncate(call.column(), call.size());
      default -> spec.identity(call.column());
    }
  }

  private static Call call(Schema schema, TransformContext transform) {
    if (transform.function == null) {
      return new Call("identity", column(schema, transform.name()), 0);
    }
    String function = SqlText.identifier(transform.function);
    List<TransformArgumentContext> arguments = transform.transformArgument();
    List<NameContext> columns =
        arguments.stream().map(TransformArgumentContext::name).filter(Objects::nonNull).toList();
    boolean sized = SIZED.contains(function);
    if (columns.size() != 1 || arguments.size() != (sized ? 2 : 1)) {
      throw new IllegalArgumentException(
          sized ? "it takes a number and a column" : "it takes one column");
    }
    String column = column(schema, columns.get(0));
    String name =
        switch (function) {
          case "identity", "year", "month", "day", "hour", "void", "bucket", "truncate" -> function;
          case "years", "months", "days", "hours" -> function.substring(0, function.length() - 1);
          case "date" -> "day";
          default ->
              throw new IllegalArgumentException(
                  "the transforms are year, month, day, hour, bucket and truncate");
        };
    return new Call(name, column, sized ? size(arguments) : 0);
  }

  /** Spark and Hive put the number first, and Trino second. */
  private static int size(List<TransformArgumentContext> arguments) {
    return Integer.parseInt(arguments.get(arguments.get(0).name() == null ? 0 : 1).getText());
  }

  private static String column(Schema schema, NameContext name) {
    List<String> path = SqlText.parts(name);
    return Columns.find(schema, path)
        .map(field -> schema.findColumnName(field.fieldId()))
        .orElseThrow(
            () ->
                StatementException.at(
                    name.start, "the table has no column %s", String.join(".", path)));
  }
}
