package io.skep.copy.format.avro;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.typed.FileColumn;
import io.skep.copy.format.typed.FileColumn.Meaning;
import io.skep.copy.format.typed.Nesting;
import io.skep.copy.format.typed.TimeDecodings;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.avro.LogicalType;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns a file's schema into columns, and into the reader of a row. */
final class AvroSchema {
  /** A named type may be used many times, so a short schema can stand for a vast one. */
  private static final int MAX_NODES = 100_000;

  private final Scalars scalars;
  private final Set<String> open = new HashSet<>();
  private int nodes;

  final List<FileColumn> columns = new ArrayList<>();

  /** A struct of the columns. */
  final Node row;

  AvroSchema(Schema schema, TimeDecodings times) {
    this.scalars = new Scalars(times);
    if (schema.getType() == Schema.Type.RECORD) {
      this.row = struct(fields(schema, 0, columns), columns);
    } else {
      Node only = node(FileColumn.ONLY, schema, 1);
      columns.add(new FileColumn(FileColumn.ONLY, only.meaning()));
      this.row = struct(List.of(only), columns);
    }
  }

  private Node node(String name, Schema schema, int depth) {
    if (depth > FormatReader.MAX_DEPTH || ++nodes > MAX_NODES) {
      throw new BadFileException(
          "its schema is over the limit of %d levels or %d fields"
              .formatted(FormatReader.MAX_DEPTH, MAX_NODES));
    }
    return switch (schema.getType()) {
      case RECORD -> {
        List<FileColumn> parts = new ArrayList<>();
        List<Node> fields = fields(schema, depth, parts);
        // No table has a struct without fields, and there is no value in one.
        yield fields.isEmpty()
            ? scalars.of(name, Schema.create(Schema.Type.NULL))
            : struct(fields, parts);
      }
      case ARRAY -> array(name, schema, depth);
      case MAP ->
          map(
              scalars.of(name, Schema.create(Schema.Type.STRING)),
              node(name, schema.getValueType(), depth + 1));
      case UNION -> union(name, schema.getTypes(), depth);
      default -> scalars.of(name, schema);
    };
  }

  private List<Node> fields(Schema record, int depth, List<FileColumn> named) {
    if (!open.add(record.getFullName())) {
      throw new BadFileException(
          "its type %s holds itself, which no column's type can. Export it as JSON, and load that into a VARIANT or STRING column"
              .formatted(Names.abbreviate(record.getFullName())));
    }
    List<Node> fields = new ArrayList<>();
    for (Schema.Field field : record.getFields()) {
      Node node = node(field.name(), field.schema(), depth + 1);
      fields.add(node);
      named.add(new FileColumn(field.name(), node.meaning()));
    }
    open.remove(record.getFullName());
    return fields;
  }

  private static Node struct(List<Node> fields, List<FileColumn> named) {
    Node.Reader[] readers = fields.stream().map(Node::reader).toArray(Node.Reader[]::new);
    return new Node(
        stored(fields),
        Nesting.struct(named),
        1 + cells(fields),
        (in, out) -> {
          for (int i = 0; i < readers.length; i++) {
            readers[i].read(in, out.child(i));
          }
          out.addNested();
        });
  }

  /** Iceberg writes a map whose keys are not strings as an array of pairs. */
  private Node array(String name, Schema schema, int depth) {
    Schema items = schema.getElementType();
    if ("map".equals(schema.getProp(LogicalType.LOGICAL_TYPE_PROP))
        && items.getType() == Schema.Type.RECORD
        && items.getFields().size() == 2) {
      List<Node> pair = fields(items, depth, new ArrayList<>());
      return map(pair.get(0), pair.get(1));
    }
    Node element = node(name, items, depth + 1);
    return new Node(
        Types.ListType.ofOptional(0, element.stored()),
        Nesting.list(element.meaning()),
        1,
        repeated(List.of(element)));
  }

  private static Node map(Node key, Node value) {
    return new Node(
        Types.MapType.ofOptional(0, 1, key.stored(), value.stored()),
        Nesting.map(key.meaning(), value.meaning()),
        1,
        repeated(List.of(key, value)));
  }

  /** Arrays and maps are both stored as runs of entries, each after its count. */
  private static Node.Reader repeated(List<Node> parts) {
    long entryBytes = (long) Long.BYTES * cells(parts);
    return (in, out) -> {
      for (long count = in.decoder.readArrayStart(); count > 0; count = in.decoder.arrayNext()) {
        in.weigh(count * entryBytes);
        for (long entry = 0; entry < count; entry++) {
          for (int i = 0; i < parts.size(); i++) {
            parts.get(i).reader().read(in, out.child(i));
          }
        }
      }
      out.addNested();
    };
  }

  /** The rules are Spark's. A null branch only makes the value optional. */
  private Node union(String name, List<Schema> branches, int depth) {
    List<Schema> present =
        branches.stream().filter(it -> it.getType() != Schema.Type.NULL).toList();
    if (present.isEmpty()) {
      return optional(branches, scalars.of(name, Schema.create(Schema.Type.NULL)), List.of());
    }
    // Only a struct of the branches is a level of its own.
    List<Node> members =
        present.stream().map(it -> node(name, it, present.size() > 1 ? depth + 1 : depth)).toList();
    if (members.size() == 1) {
      return optional(branches, members.get(0), List.of(members.get(0).reader()));
    }
    if (are(present, Schema.Type.INT, Schema.Type.LONG)) {
      return optional(
          branches,
          scalars.of(name, Schema.create(Schema.Type.LONG)),
          members.stream().map(Node::reader).toList());
    }
    if (are(present, Schema.Type.FLOAT, Schema.Type.DOUBLE)) {
      Node wide = scalars.of(name, Schema.create(Schema.Type.DOUBLE));
      Node.Reader widen = (in, out) -> out.addLong(Double.doubleToLongBits(in.decoder.readFloat()));
      return optional(
          branches,
          wide,
          present.stream()
              .map(it -> it.getType() == Schema.Type.FLOAT ? widen : wide.reader())
              .toList());
    }
    List<Node.Reader> readers =
        IntStream.range(0, members.size()).mapToObj(i -> member(members, i)).toList();
    Meaning meaning = Nesting.union(members.stream().map(Node::meaning).toList());
    return optional(
        branches, new Node(stored(members), meaning, 1 + cells(members), readers.get(0)), readers);
  }

  private static Node.Reader member(List<Node> members, int index) {
    return (in, out) -> {
      for (int i = 0; i < members.size(); i++) {
        if (i == index) {
          members.get(i).reader().read(in, out.child(i));
        } else {
          out.child(i).addNull();
        }
      }
      out.addNested();
    };
  }

  /** There is a reader for each branch that is not null. */
  private static Node optional(List<Schema> branches, Node value, List<Node.Reader> present) {
    Iterator<Node.Reader> next = present.iterator();
    Node.@Nullable Reader[] readers = new Node.Reader[branches.size()];
    for (int i = 0; i < readers.length; i++) {
      readers[i] = branches.get(i).getType() == Schema.Type.NULL ? null : next.next();
    }
    return value.readBy(
        (in, out) -> {
          Node.Reader reader = readers[in.index(readers.length)];
          if (reader == null) {
            out.addNull();
          } else {
            reader.read(in, out);
          }
        });
  }

  private static boolean are(List<Schema> branches, Schema.Type one, Schema.Type other) {
    return branches.stream()
        .allMatch(
            it -> it.getLogicalType() == null && (it.getType() == one || it.getType() == other));
  }

  private static Type stored(List<Node> fields) {
    return Nesting.storedStruct(fields.stream().map(Node::stored).toList());
  }

  private static int cells(List<Node> nodes) {
    return nodes.stream().mapToInt(Node::cells).sum();
  }
}
