package io.skep.copy.rule;

import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.WallClock;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.SelectItems;
import io.skep.copy.statement.Selected;
import io.skep.iceberg.IcebergTypes;
import io.skep.sql.SqlText;
import io.skep.sql.grammar.StatementParser.ColumnNameContext;
import io.skep.sql.grammar.StatementParser.SelectorContext;
import io.skep.sql.grammar.StatementParser.TypeContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Compiles one item of a load's SELECT, or its WHERE, for the columns of one file. */
final class ItemCompiler extends ExpressionCompiler {
  private static final Type TEXTS = Types.ListType.ofOptional(1, Types.StringType.get());
  private static final Type TEXTS_BY_KEY =
      Types.MapType.ofOptional(1, 2, Types.StringType.get(), Types.StringType.get());

  private final FileSelect file;
  private final boolean filters;
  private final Stores stores;
  private final Coercions coercions;
  private boolean usesInstants;
  private boolean usesNanos;

  ItemCompiler(
      FileSelect file, Functions functions, CopyOptions options, Stores stores, boolean filters) {
    super(new Fields(List.of()), List.of(), functions);
    this.file = file;
    this.filters = filters;
    this.stores = stores;
    this.coercions = new Coercions(options, stores);
  }

  /** The type for a timestamp that the expression has computed from those that it names. */
  Type timestampType() {
    return IcebergTypes.timestamp(usesNanos, usesInstants);
  }

  @Override
  Expr finish(Expr part) {
    Type stored = part.type().stored();
    usesInstants |= stored != null && WallClock.isZoned(stored);
    usesNanos |= stored != null && stored.typeId() == Type.TypeID.TIMESTAMP_NANO;
    return coercions.adopt(part);
  }

  @Override
  String likeEscape() {
    return "";
  }

  @Override
  Expr named(ColumnNameContext name, Deque<SelectorContext> selectors) {
    Selected meaning = SelectItems.meaning(name);
    if (meaning == null) {
      return call(SqlText.identifier(name.identifier()), List.of());
    }
    if (meaning instanceof Selected.RowNumber) {
      return Expr.varying(ValueType.BIGINT, Row::number);
    }
    return meaning instanceof Selected.FileName ? fileName() : read(file.operand(meaning));
  }

  @Override
  Expr select(Expr value, SelectorContext selector) {
    if (selector.type() != null) {
      return cast(value, selector.type());
    }
    return selector.identifier() == null
        ? subscript(value, expression(selector.expression()))
        : field(value, SqlText.spelling(selector.identifier()));
  }

  @Override
  Expr cast(Expr value, TypeContext type) {
    return stores.cast(value, new IcebergTypes().read(type));
  }

  @Override
  Expr call(String function, List<Expr> arguments) {
    if (function.equals("input_file_name") && arguments.isEmpty()) {
      return fileName();
    }
    usesInstants |= function.equals("current_timestamp") || function.equals("now");
    List<Expr> given = new ArrayList<>(arguments);
    if ((function.equals("size") || function.equals("array_contains"))
        && !given.isEmpty()
        && given.get(0).kind() == Kind.STRING) {
      given.set(0, stores.cast(given.get(0), TEXTS));
    }
    return super.call(function, given);
  }

  /** No constant, so that a name which does not suit fails its own rows and not the statement. */
  private Expr fileName() {
    String name = file.name();
    return Expr.varying(ValueType.STRING, row -> name);
  }

  private Expr read(Operand operand) {
    operand.filters |= filters;
    return coercions.read(operand);
  }

  private Expr field(Expr value, String name) {
    Operand json = jsonOf(value);
    if (json != null) {
      return read(json.field(name, file::newColumn, file.json()));
    }
    Type stored = value.type().stored();
    if (stored == null || !stored.isStructType()) {
      return subscript(value, finish(Literals.string(name)));
    }
    List<Types.NestedField> fields = stored.asStructType().fields();
    List<String> names = fields.stream().map(Types.NestedField::name).toList();
    int index = ColumnNames.ofSelect(Collections.singletonList(name)).match(names, "field")[0];
    if (index == ColumnNames.ABSENT) {
      throw new Unevaluable(
          "the struct has no field %s. Its fields are %s".formatted(name, ColumnNames.show(names)));
    }
    return stores.onClock(Cells.field(value, names.get(index), new Fields(List.of())));
  }

  private Expr subscript(Expr value, Expr key) {
    if (value.kind() == Kind.NULL) {
      return Expr.NULL;
    }
    Operand json = jsonOf(value);
    Object constant = key.constant() ? key.at(Row.none()) : null;
    if (json != null && (constant instanceof String || constant instanceof Long)) {
      return read(json.subscript(constant, file::newColumn, file.json()));
    }
    Type stored = value.type().stored();
    if (stored != null && stored.isStructType() && constant instanceof String name) {
      boolean has = stored.asStructType().fields().stream().anyMatch(it -> it.name().equals(name));
      return has ? field(value, name) : Expr.NULL;
    }
    Expr collection =
        value.kind() == Kind.STRING
            ? stores.cast(value, key.kind().isNumber() ? TEXTS : TEXTS_BY_KEY)
            : value;
    return stores.onClock(Cells.subscript(collection, key));
  }

  /** Null unless the value is straight from a column of text, which may hold JSON. */
  private static @Nullable Operand jsonOf(Expr value) {
    Operand operand = value.origin() == null ? null : value.origin().operand();
    return operand == null || operand.values == null ? null : operand;
  }
}
