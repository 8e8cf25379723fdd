package io.skep.copy.infer;

import io.skep.copy.convert.FieldEvidence;
import io.skep.copy.convert.PlainNames;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Option;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The columns that a SELECT from files gives, and the load that fills them.
 *
 * @param notes on the files as a whole
 */
public record InferredTable(Schema schema, CopyStatement load, List<String> notes) {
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
    Types.StructType named = Types.StructType.of(PlainNames.rename(columns, List.of()));
    Type numbered = TypeUtil.assignFreshIds(named, new AtomicInteger()::incrementAndGet);
    return new InferredTable(new Schema(numbered.asStructType().fields()), load, found.notes());
  }

  InferredTable withOptions(UnaryOperator<CopyOptions> change) {
    return new InferredTable(schema, load.withOptions(change.apply(load.options())), notes);
  }

  /** For types that come from a sample: what they do not hold exactly is an error. */
  InferredTable guarded() {
    return withOptions(it -> it.with(Option.SAMPLED, "true").with(Option.ON_ROUNDING, "error"));
  }
}
