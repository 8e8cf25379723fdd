package io.skep.copy.format.parquet;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.format.FormatReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Assembles a struct, list, map or variant from its leaves' levels, a row at a time. */
final class NestedColumn {
  /** What an element costs in the vectors that it passes through. */
  private static final int ELEMENT_BYTES = 16;

  /** Each leaf's arrays stay as large as its largest row, so vectors are not reused for ever. */
  private static final int RENEWAL_BYTES = 1 << 20;

  private interface Node {
    /** Adds one value, whose first entry in each leaf has this repetition level. */
    void read(int repetition, Vector out) throws IOException;
  }

  private record Fault(@Nullable String value, String reason) {}

  private final Target target;
  private final Footer.RowGroup group;
  private final Pages.Context context;
  private final List<Column> columns = new ArrayList<>();
  private final Node root;
  private Vector uncast;
  private long weightSinceRenewal;
  private int nodes;
  private long weight;
  private @Nullable Fault fault;

  NestedColumn(Target target, Footer.RowGroup group, Pages.Context context) throws IOException {
    this.target = target;
    this.group = group;
    this.context = context;
    this.uncast = new Vector(target.shape().type());
    this.root = node(target.shape());
  }

  /** Adds the next row's value. Returns its weight, to which the row's so far is added. */
  long read(Batch batch, long rowWeight) throws IOException {
    weight = rowWeight;
    addWeight(nodes);
    root.read(0, uncast);
    if (fault == null) {
      target.add(uncast, 0, batch);
    } else {
      Vector out = batch.column(target.index());
      batch.reject(out.size(), target.input().column(), fault.value(), fault.reason());
      out.addNull();
      fault = null;
    }
    weightSinceRenewal += weight - rowWeight;
    if (weightSinceRenewal > RENEWAL_BYTES) {
      uncast = new Vector(uncast.type());
      weightSinceRenewal = 0;
    }
    uncast.truncate(0);
    return weight;
  }

  void checkEnded() throws IOException {
    for (Column column : columns) {
      if (column.hasEntry()) {
        throw Faults.corrupt("a column is longer than its row group");
      }
    }
  }

  private Node node(Shape shape) throws IOException {
    nodes++;
    if (shape instanceof Shape.Scalar scalar) {
      return scalar(scalar.field(), scalar.leaf());
    } else if (shape instanceof Shape.Optional optional) {
      return optional(optional);
    } else if (shape instanceof Shape.Struct struct) {
      return entry(struct.fields(), true);
    } else if (shape instanceof Shape.Repeated repeated) {
      return repeated(repeated);
    }
    return variant(((Shape.Variant) shape).stored());
  }

  private Node scalar(Field field, Leaf leaf) throws IOException {
    Column column = new Column(field, leaf.physical(), group, context);
    columns.add(column);
    Vector stored = leaf.physical().newVector();
    return (repetition, out) -> {
      stored.truncate(0);
      column.consumeValue(repetition, stored);
      addWeight(leaf.physical().number() ? 0 : stored.end(0));
      try {
        leaf.decoding().decode().add(stored, 0, out);
      } catch (BadValueException e) {
        fail(leaf.decoding().show(stored, 0), e, out);
      }
    };
  }

  private Node optional(Shape.Optional optional) throws IOException {
    int firstColumn = columns.size();
    int firstNode = nodes;
    Node present = node(optional.present());
    List<Column> leaves = List.copyOf(columns.subList(firstColumn, columns.size()));
    long nullWeight = (nodes - firstNode - 1L) * ELEMENT_BYTES;
    return (repetition, out) -> {
      if (isAbsent(leaves, repetition, optional.definition())) {
        addWeight(nullWeight);
        out.addNull();
      } else {
        present.read(repetition, out);
      }
    };
  }

  /** Reads a value into each child: the fields of a struct, or one entry of a list or map. */
  private Node entry(List<Shape> shapes, boolean whole) throws IOException {
    Node[] parts = new Node[shapes.size()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = node(shapes.get(i));
    }
    return (repetition, out) -> {
      addWeight((long) parts.length * ELEMENT_BYTES);
      for (int i = 0; i < parts.length; i++) {
        parts[i].read(repetition, out.child(i));
      }
      if (whole) {
        out.addNested();
      }
    };
  }

  private Node repeated(Shape.Repeated repeated) throws IOException {
    int firstColumn = columns.size();
    Node entry = entry(repeated.parts(), false);
    List<Column> leaves = List.copyOf(columns.subList(firstColumn, columns.size()));
    Column first = leaves.get(0);
    int level = repeated.entries().repetition();
    return (repetition, out) -> {
      if (!isAbsent(leaves, repetition, repeated.entries().definition())) {
        entry.read(repetition, out);
        while (first.hasEntry() && first.repetition() == level) {
          entry.read(level, out);
        }
      }
      out.addNested();
    };
  }

  private Node variant(Shape.Struct shape) throws IOException {
    int firstNode = nodes;
    Node parts = node(shape);
    int size = nodes - firstNode;
    return (repetition, out) -> {
      addWeight(size);
      Vector stored = new Vector(shape.type());
      parts.read(repetition, stored);
      try {
        StoredVariants.add(stored, 0, out);
      } catch (BadValueException e) {
        fail(null, e, out);
      }
    };
  }

  /** If there is no value at the definition level, consumes the entries that say so. */
  private static boolean isAbsent(List<Column> leaves, int repetition, int definition)
      throws IOException {
    if (leaves.get(0).definition() >= definition) {
      return false;
    }
    for (Column leaf : leaves) {
      leaf.consume(repetition, definition - 1);
    }
    return true;
  }

  /** The rest of the row is still read, to keep the leaves in step. */
  private void fail(@Nullable String value, BadValueException cause, Vector out) {
    out.addNull();
    if (fault == null) {
      fault = new Fault(value, cause.getMessage());
    }
  }

  private void addWeight(long bytes) {
    weight += bytes;
    if (weight > FormatReader.MAX_RECORD_BYTES) {
      throw BadFileException.tooLarge(
          "the nested values of a row are", FormatReader.MAX_RECORD_BYTES);
    }
  }
}
