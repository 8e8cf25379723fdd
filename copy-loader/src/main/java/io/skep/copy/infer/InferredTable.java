package io.skep.copy.infer;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.FieldEvidence;
import io.skep.copy.convert.PlainNames;
import io.skep.copy.pipeline.SelectOutputs;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.OnError;
import io.skep.copy.statement.Option;
import io.skep.copy.statement.SelectList;
import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The columns that a SELECT from files gives, and the load that fills them.
 *
 * @param settled the load without the guards of one try at it
 * @param notes on the files as a whole
 */
public record InferredTable(
    Schema schema, CopyStatement load, CopyStatement settled, List<String> notes) {
  /** The format version that the columns need, where that is more than the usual. */
  public OptionalInt formatVersion() {
    return Stream.of(
                Type.TypeID.TIMESTAMP_NANO,
                Type.TypeID.VARIANT,
                Type.TypeID.GEOMETRY,
                Type.TypeID.GEOGRAPHY)
            .anyMatch(type -> StoredTypes.has(schema.asStruct(), type))
        ? OptionalInt.of(3)
        : OptionalInt.empty();
  }

  /**
   * @param types gives each of the files' columns its type
   */
  static InferredTable of(
      FoundColumns found, CopyStatement statement, Function<FieldEvidence, Type> types) {
    List<NestedField> columns = new ArrayList<>();
    for (FieldEvidence column : found.all()) {
      columns.add(NestedField.optional(columns.size(), column.name(), types.apply(column)));
    }
    CopyStatement load = statement.withOptions(found.options());
    List<NestedField> fields =
        name(SelectOutputs.of(load, Types.StructType.of(columns)), load.select().others());
    Type numbered =
        TypeUtil.assignFreshIds(Types.StructType.of(fields), new AtomicInteger()::incrementAndGet);
    CopyStatement bound = load.into(fields.stream().map(NestedField::name).toList());
    return new InferredTable(
        new Schema(numbered.asStructType().fields()), bound, bound, found.notes());
  }

  /** An alias stays as it is, but for its letter case. Every other name becomes plain. */
  private static List<NestedField> name(
      List<SelectOutputs.Output> outputs, List<SelectList.Item> items) {
    Iterator<SelectList.Item> item = items.iterator();
    Map<String, NestedField> aliased = new HashMap<>();
    List<NestedField> others = new ArrayList<>();
    for (int i = 0; i < outputs.size(); i++) {
      SelectOutputs.Output output = outputs.get(i);
      String name = requireNonNullElse(output.name(), "column " + (i + 1));
      if (output.fromFile() || !item.next().aliased()) {
        others.add(NestedField.optional(i, name, output.type()));
      } else {
        String alias = ColumnNames.fold(name);
        Type type = PlainNames.within(output.type());
        if (alias.isEmpty() || aliased.put(alias, NestedField.optional(i, alias, type)) != null) {
          throw Failure.INVALID_INPUT.because(
              "The SELECT has an empty alias, or has one twice: '%s'", Names.abbreviate(name));
        }
      }
    }
    return Stream.concat(
            aliased.values().stream(),
            PlainNames.rename(others, List.copyOf(aliased.values())).stream())
        .sorted(Comparator.comparingInt(NestedField::fieldId))
        .toList();
  }

  /** For types that come from a sample: what they do not hold exactly is an error. */
  InferredTable guarded(OnError onError) {
    CopyOptions options =
        load.options()
            .with(Option.SAMPLED, "true")
            .with(Option.ON_ROUNDING, "error")
            .with(Option.ON_ERROR, onError.name());
    return new InferredTable(schema, load.withOptions(options), settled, notes);
  }
}
