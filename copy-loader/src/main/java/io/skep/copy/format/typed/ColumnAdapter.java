package io.skep.copy.format.typed;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.Casts;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.ValueCast;
import io.skep.copy.format.AsIs;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Fills a load's batches from the values that a format's library gives. A reader only puts each
 * column's values, as they are stored, into a vector. Safe for several threads.
 */
public final class ColumnAdapter {
  private final List<Input> inputs;
  private final int[] matches;
  private final List<@Nullable Source> sources = new ArrayList<>();

  private record Source(Decoding decoding, ValueCast cast) {}

  /** Matches the columns by name. */
  public ColumnAdapter(ReadRequest request, List<FileColumn> columns) {
    this(request, columns, request.match(columns.stream().map(FileColumn::name).toList(), 0));
  }

  /** For each input, {@code matches} has the index of its column, or -1. */
  public ColumnAdapter(ReadRequest request, List<FileColumn> columns, int[] matches) {
    this.inputs = new ArrayList<>(request.inputs());
    this.matches = matches.clone();
    Casts casts = new Casts(request.options(), request.notes());
    for (int i = 0; i < matches.length; i++) {
      sources.add(matches[i] < 0 ? null : source(columns.get(matches[i]), i, casts));
    }
  }

  /** If the request asks only what the file holds, tells it and returns true. */
  public static boolean declare(ReadRequest request, List<FileColumn> columns) {
    Evidence evidence = request.evidence();
    if (evidence != null) {
      evidence.declare(Nesting.struct(columns).given(null).type().asStructType());
    }
    return evidence != null;
  }

  /** Writers give a column of nothing but nulls any type, so only a value can be at fault. */
  public static ValueCast cast(String column, Type type, Input input, Casts casts) {
    try {
      return casts.between(type, input.type());
    } catch (BadValueException e) {
      return (from, row, to) -> {
        if (!from.isNull(row)) {
          throw new BadFileException(
              "its column %s does not fit %s: %s"
                  .formatted(Names.abbreviate(column), input.column(), e.getMessage()));
        }
        to.addNull();
      };
    }
  }

  /** Fills an empty batch with so many rows, which follow those before them in the file. */
  public void fill(Batch batch, long rowsBefore, int count, IntFunction<Vector> stored) {
    for (int i = 1; i <= count; i++) {
      batch.addRow(rowsBefore + i);
    }
    fill(batch, stored);
  }

  /**
   * Fills the empty columns of a batch whose rows have been begun.
   *
   * @param stored gives the values of a needed column, by its index
   */
  public void fill(Batch batch, IntFunction<Vector> stored) {
    for (int i = 0; i < matches.length; i++) {
      Source source = sources.get(i);
      if (source != null) {
        add(source, inputs.get(i), stored.apply(matches[i]), batch, batch.column(i));
        continue;
      }
      for (int row = 0; row < batch.size(); row++) {
        inputs.get(i).ifAbsent().addTo(batch.column(i));
      }
    }
  }

  private Source source(FileColumn column, int index, Casts casts) {
    Decoding decoding = column.meaning().given(inputs.get(index).wanted());
    AsIs asIs = inputs.get(index).asIs();
    // Values without types of their own stay text for an expression.
    boolean untyped = asIs != null && asIs.untyped() != null;
    Input input = untyped ? inputs.get(index) : inputs.get(index).heldAs(decoding.type());
    inputs.set(index, input);
    Casts fitting = DecimalDecodings.isText(decoding) ? casts.withDecimalPoint() : casts;
    return new Source(decoding, cast(column.name(), decoding.type(), input, fitting));
  }

  private static void add(Source source, Input input, Vector stored, Batch batch, Vector out) {
    Decoding decoding = source.decoding();
    // A nested value is always cast, which checks its required fields and its keys.
    boolean needsCast = input.type().isNestedType() || !decoding.type().equals(input.type());
    Vector values = needsCast ? new Vector(decoding.type()) : out;
    if (decoding.keeps(stored)) {
      values.addAll(stored);
    } else {
      decoding.addEach(stored, values, batch, 0, input.column());
    }
    for (int row = 0; needsCast && row < values.size(); row++) {
      source.cast().addOrReject(values, row, out, batch, input.column());
    }
  }
}
