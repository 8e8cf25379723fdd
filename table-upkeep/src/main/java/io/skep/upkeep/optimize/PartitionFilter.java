package io.skep.upkeep.optimize;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.statement.CopyOptions;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.BetweenContext;
import io.skep.sql.grammar.StatementParser.ColumnNameContext;
import io.skep.sql.grammar.StatementParser.ComparisonContext;
import io.skep.sql.grammar.StatementParser.ExpressionContext;
import io.skep.sql.grammar.StatementParser.InListContext;
import io.skep.sql.grammar.StatementParser.IsValueContext;
import io.skep.sql.grammar.StatementParser.NegationContext;
import io.skep.sql.grammar.StatementParser.ParenthesizedContext;
import io.skep.sql.grammar.StatementParser.PrimaryContext;
import io.skep.sql.grammar.StatementParser.StringContext;
import io.skep.sql.grammar.StatementParser.SumContext;
import io.skep.sql.grammar.StatementParser.TestContext;
import io.skep.sql.grammar.StatementParser.TypedTextContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns the condition of FOR PARTITIONS into a test of a file's partition. */
final class PartitionFilter {
  private static final Map<String, Expression.Operation> COMPARISONS =
      Map.of(
          "=", Expression.Operation.EQ,
          "==", Expression.Operation.EQ,
          "<>", Expression.Operation.NOT_EQ,
          "!=", Expression.Operation.NOT_EQ,
          "<", Expression.Operation.LT,
          "<=", Expression.Operation.LT_EQ,
          ">", Expression.Operation.GT,
          ">=", Expression.Operation.GT_EQ);

  private final TableMetadata table;

  private PartitionFilter(TableMetadata table) {
    this.table = table;
  }

  /** True of the files whose partition may hold a row that meets the condition. */
  static Predicate<DataFile> of(ExpressionContext condition, TableMetadata table) {
    Expression rows = new PartitionFilter(table).any(condition);
    Map<Integer, Evaluator> bySpec = new HashMap<>();
    return file ->
        bySpec
            .computeIfAbsent(
                file.specId(),
                id ->
                    new Evaluator(
                        table.spec(id).partitionType(),
                        Projections.inclusive(table.spec(id)).project(rows)))
            .eval(file.partition());
  }

  private Expression any(ExpressionContext condition) {
    return condition.conjunction().stream()
        .map(
            all ->
                all.negation().stream()
                    .map(this::one)
                    .reduce(Expressions.alwaysTrue(), Expressions::and))
        .reduce(Expressions.alwaysFalse(), Expressions::or);
  }

  private Expression one(NegationContext condition) {
    if (condition.negation() != null) {
      return Expressions.not(one(condition.negation()));
    }
    TestContext test = condition.test();
    PrimaryContext subject = primary(condition.sum());
    if (test == null && subject instanceof ParenthesizedContext inner) {
      return any(inner.expression());
    }
    if (!(subject instanceof ColumnNameContext name)) {
      throw unsupported(condition);
    }
    Types.NestedField column = partitionSource(name);
    if (test instanceof ComparisonContext it && COMPARISONS.containsKey(it.operator.getText())) {
      return compare(column, COMPARISONS.get(it.operator.getText()), it.sum());
    } else if (test instanceof BetweenContext it) {
      return unless(
          it.not,
          Expressions.and(
              compare(column, Expression.Operation.GT_EQ, it.sum(0)),
              compare(column, Expression.Operation.LT_EQ, it.sum(1))));
    } else if (test instanceof InListContext it) {
      List<Object> values = it.expression().stream().map(value -> value(column, value)).toList();
      return unless(it.not, Expressions.in(column.name(), values));
    } else if (test instanceof IsValueContext it && it.value.getText().equalsIgnoreCase("null")) {
      return unless(it.not, Expressions.isNull(column.name()));
    }
    throw unsupported(condition);
  }

  private Types.NestedField partitionSource(ColumnNameContext name) {
    String wanted = SqlText.identifier(name.identifier());
    Types.NestedField column = table.schema().caseInsensitiveFindField(wanted);
    if (column == null || table.spec().getFieldsBySourceId(column.fieldId()).isEmpty()) {
      throw StatementException.at(name.start, "the table is not partitioned by %s", wanted);
    }
    return column;
  }

  private static Expression compare(
      Types.NestedField column, Expression.Operation operation, SumContext value) {
    return Expressions.predicate(operation, column.name(), value(column, value));
  }

  /** Reads a literal as a load reads a file's text. */
  private static Object value(Types.NestedField column, ParserRuleContext literal) {
    ParseTree node = literal;
    while (node.getChildCount() == 1 && !(node instanceof StringContext)) {
      node = node.getChild(0);
    }
    String text =
        node instanceof StringContext string
            ? SqlText.string(string)
            : node instanceof TypedTextContext typed
                ? SqlText.string(typed.string())
                : node.getText();
    if (text.equals(node.getText()) && !text.matches("(?i)[-+]?[0-9.]+|true|false")) {
      throw unsupported(literal);
    }
    Vector vector = new Vector(column.type());
    try {
      new TextConverters(CopyOptions.NONE.withDecimalPoint(), new Notes())
          .forType(column.type())
          .add(text, vector);
    } catch (BadValueException e) {
      throw StatementException.at(
          literal.start, "the value does not suit %s: %s", column.name(), e.getMessage());
    }
    Object value = requireNonNull(Values.get(vector, 0));
    // Iceberg would take a bare number for microseconds.
    return column.type().typeId() == Type.TypeID.TIMESTAMP_NANO
        ? Transforms.identity().toHumanString(column.type(), value)
        : value;
  }

  private static @Nullable PrimaryContext primary(SumContext sum) {
    ParseTree node = sum;
    while (node.getChildCount() == 1 && !(node instanceof PrimaryContext)) {
      node = node.getChild(0);
    }
    return node instanceof PrimaryContext primary ? primary : null;
  }

  private static Expression unless(@Nullable Token not, Expression condition) {
    return not == null ? condition : Expressions.not(condition);
  }

  private static StatementException unsupported(ParserRuleContext words) {
    return StatementException.at(
        words.start,
        "OPTIMIZE can only compare a partition's column with values, as in day >= '2026-01-01'");
  }
}
