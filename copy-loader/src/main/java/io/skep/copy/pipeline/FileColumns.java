package io.skep.copy.pipeline;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What to read from one file, and how that becomes the table's columns. */
final class FileColumns {
  /** Gives one column for the rows of a batch that was read, to which the computed are added. */
  @FunctionalInterface
  interface Maker {
    Vector make(Batch read);
  }

  private final ReadRequest request;
  private final List<Maker> makers;
  private final @Nullable Supplier<ComputedColumns.ForFile> compiler;
  private ComputedColumns.@Nullable ForFile computed;

  /** The compiler is null if the statement has no expressions. */
  FileColumns(
      ReadRequest request,
      List<Maker> makers,
      @Nullable Supplier<ComputedColumns.ForFile> compiler) {
    this.request = request;
    this.makers = makers;
    this.compiler = compiler;
  }

  ReadRequest request() {
    return request;
  }

  /** Call it once the reader has seen the file's types, and before any piece is read. */
  void compile() {
    computed = compiler == null ? null : compiler.get();
  }

  /** The plan's empty batch, or another like it if this file's types are not that one's. */
  Batch batchFor(Batch usual) {
    List<Input> inputs = request.inputs();
    if (compiler == null
        || IntStream.range(0, inputs.size())
            .allMatch(i -> inputs.get(i).batchType().equals(usual.column(i).type()))) {
      return usual;
    }
    return request.newBatch();
  }

  /** The same records with the table's columns, which last until the batch is cleared. */
  Batch toTable(Batch read) {
    Batch all = computed == null ? read : read.withColumns(withComputed(read, computed));
    List<Vector> columns = makers.stream().map(maker -> maker.make(all)).toList();
    return all.withColumns(columns);
  }

  private static List<Vector> withComputed(Batch read, ComputedColumns.ForFile computed) {
    return Stream.concat(read.columns().stream(), computed.apply(read).stream()).toList();
  }
}
