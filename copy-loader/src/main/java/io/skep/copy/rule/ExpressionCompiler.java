package io.skep.copy.rule;

import static java.util.stream.Collectors.joining;

import io.skep.copy.convert.BadValueException;
import io.skep.core.model.Names;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import io.skep.sql.grammar.StatementParser.BetweenContext;
import io.skep.sql.grammar.StatementParser.CallContext;
import io.skep.sql.grammar.StatementParser.CaseOfContext;
import io.skep.sql.grammar.StatementParser.CastContext;
import io.skep.sql.grammar.StatementParser.ColumnNameContext;
import io.skep.sql.grammar.StatementParser.ComparisonContext;
import io.skep.sql.grammar.StatementParser.ConjunctionContext;
import io.skep.sql.grammar.StatementParser.ConstantContext;
import io.skep.sql.grammar.StatementParser.ExpressionContext;
import io.skep.sql.grammar.StatementParser.ExtractContext;
import io.skep.sql.grammar.StatementParser.InListContext;
import io.skep.sql.grammar.StatementParser.IntervalContext;
import io.skep.sql.grammar.StatementParser.IsDistinctContext;
import io.skep.sql.grammar.StatementParser.IsValueContext;
import io.skep.sql.grammar.StatementParser.LikeContext;
import io.skep.sql.grammar.StatementParser.NegationContext;
import io.skep.sql.grammar.StatementParser.NumberContext;
import io.skep.sql.grammar.StatementParser.ParenthesizedContext;
import io.skep.sql.grammar.StatementParser.PrimaryContext;
import io.skep.sql.grammar.StatementParser.ProductContext;
import io.skep.sql.grammar.StatementParser.SelectorContext;
import io.skep.sql.grammar.StatementParser.SignedContext;
import io.skep.sql.grammar.StatementParser.SumContext;
import io.skep.sql.grammar.StatementParser.TestContext;
import io.skep.sql.grammar.StatementParser.TextContext;
import io.skep.sql.grammar.StatementParser.TypeContext;
import io.skep.sql.grammar.StatementParser.TypedTextContext;
import java.time.DateTimeException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Checks the types of one expression's text, and turns it into an {@link Expr}. */
sealed class ExpressionCompiler permits ItemCompiler {
  /** A chain of them is evaluated by recursion. */
  private static final int MAX_OPERATORS = 300;

  private final Fields columns;
  private final List<String> qualifiers;
  private final Functions functions;
  private final Set<Integer> used = new LinkedHashSet<>();
  private int operators;

  /** The qualifiers are the names of the database and the table, which may precede a column's. */
  ExpressionCompiler(Fields columns, List<String> qualifiers, Functions functions) {
    this.columns = columns;
    this.qualifiers = qualifiers;
    this.functions = functions;
  }

  Expr compile(String text) {
    try {
      return expression(Statements.parseExpression(text));
    } catch (StatementException e) {
      throw new Unevaluable(String.valueOf(e.getMessage()));
    }
  }

  /** The positions of the columns that the expression names, in its order. */
  List<Integer> usedColumns() {
    return List.copyOf(used);
  }

  /** Sees the value of each part of the expression. */
  Expr finish(Expr part) {
    return part;
  }

  String likeEscape() {
    return "\\";
  }

  Expr select(Expr value, SelectorContext selector) {
    return selector.identifier() == null
        ? Cells.subscript(value, expression(selector.expression()))
        : Cells.field(value, SqlText.spelling(selector.identifier()), columns);
  }

  Expr cast(Expr value, TypeContext type) {
    return ExplicitCasts.cast(value, type);
  }

  Expr call(String function, List<Expr> arguments) {
    return functions.call(function, arguments);
  }

  Expr expression(ExpressionContext either) {
    return at(
        either, () -> Logic.any(either.conjunction().stream().map(this::conjunction).toList()));
  }

  private Expr conjunction(ConjunctionContext both) {
    return at(both, () -> Logic.all(both.negation().stream().map(this::negation).toList()));
  }

  private Expr negation(NegationContext part) {
    if (part.negation() != null) {
      return at(part, () -> Logic.not(negation(part.negation())));
    }
    Expr value = sum(part.sum());
    return part.test() == null ? value : at(part, () -> test(value, part.test()));
  }

  private Expr test(Expr value, TestContext test) {
    if (test instanceof ComparisonContext comparison) {
      return Comparisons.compare(value, comparison.operator.getText(), sum(comparison.sum()));
    }
    if (test instanceof BetweenContext range) {
      return negateIf(range.not, value.once(subject -> between(subject, range)));
    }
    if (test instanceof InListContext list) {
      return negateIf(
          list.not, value.once(subject -> Logic.any(equalities(subject, list.expression()))));
    }
    if (test instanceof LikeContext like) {
      return negateIf(like.not, like(value, like));
    }
    if (test instanceof IsDistinctContext distinct) {
      Expr same = Comparisons.compare(value, "<=>", sum(distinct.sum()));
      return distinct.not == null ? Logic.not(same) : same;
    }
    IsValueContext is = (IsValueContext) test;
    return negateIf(
        is.not,
        switch (word(is.value)) {
          case "null" -> Logic.isNull(value);
          case "unknown" -> Logic.isNull(Logic.condition(value));
          default -> Logic.is(value, word(is.value).equals("true"));
        });
  }

  private Expr between(Expr value, BetweenContext range) {
    return Logic.all(
        List.of(
            Comparisons.compare(value, ">=", sum(range.sum(0))),
            Comparisons.compare(value, "<=", sum(range.sum(1)))));
  }

  private List<Expr> equalities(Expr value, List<ExpressionContext> others) {
    return others.stream()
        .map(other -> Comparisons.compare(value, "=", expression(other)))
        .toList();
  }

  private Expr like(Expr value, LikeContext like) {
    if (word(like.operator).equals("like")) {
      return TextPatterns.like(
          value,
          sum(like.sum()),
          like.string() == null ? likeEscape() : SqlText.string(like.string()));
    }
    if (like.string() != null) {
      throw new Unevaluable("only LIKE takes an ESCAPE");
    }
    return TextPatterns.rlike(value, sum(like.sum()));
  }

  /** The grammar has two levels of operators, and Hive has six. */
  private Expr sum(SumContext sum) {
    Deque<Expr> operands = new ArrayDeque<>();
    Deque<String> between = new ArrayDeque<>();
    List<ProductContext> products = sum.product();
    for (int i = 0; i < products.size(); i++) {
      products.get(i).signed().forEach(operand -> operands.add(signed(operand)));
      products.get(i).operators.forEach(operator -> between.add(word(operator)));
      if (i < sum.operators.size()) {
        between.add(word(sum.operators.get(i)));
      }
    }
    operators += between.size();
    if (operators > MAX_OPERATORS) {
      throw new Unevaluable("there are more than " + MAX_OPERATORS + " arithmetic operators");
    }
    return at(sum, () -> climb(operands, between, 0));
  }

  private Expr climb(Deque<Expr> operands, Deque<String> between, int above) {
    Expr left = operands.remove();
    while (!between.isEmpty() && Arithmetic.precedence(between.element()) > above) {
      String operator = between.remove();
      left =
          finish(
              Arithmetic.apply(
                  left, operator, climb(operands, between, Arithmetic.precedence(operator))));
    }
    return left;
  }

  private Expr signed(SignedContext part) {
    return at(
        part,
        () ->
            part.sign == null
                ? selected(part)
                : Arithmetic.signed(part.sign.getText(), signed(part.signed())));
  }

  private Expr selected(SignedContext part) {
    Deque<SelectorContext> selectors = new ArrayDeque<>(part.selector());
    Expr value =
        part.primary() instanceof ColumnNameContext name
            ? named(name, selectors)
            : primary(part.primary());
    for (SelectorContext selector : selectors) {
      value = select(finish(value), selector);
    }
    return value;
  }

  /** Takes from the selectors those that only finish a qualified name. */
  Expr named(ColumnNameContext first, Deque<SelectorContext> selectors) {
    if (SqlText.isValueWord(first)) {
      return functions.call(SqlText.identifier(first.identifier()), List.of());
    }
    String name = SqlText.spelling(first.identifier());
    for (String qualifier : qualifiers) {
      int index = columns.indexOf(name);
      if (name.equalsIgnoreCase(qualifier)
          && (index < 0 || !columns.get(index).type().isStructType())
          && !selectors.isEmpty()
          && selectors.element().identifier() != null) {
        name = SqlText.spelling(selectors.remove().identifier());
      }
    }
    int index = columns.indexOf(name);
    if (index < 0) {
      throw new Unevaluable(
          columns.size() == 0
              ? "a DEFAULT cannot use a column"
              : "the table has no column " + name);
    }
    used.add(index);
    return Cells.column(index, columns.get(index).type());
  }

  private Expr primary(PrimaryContext part) {
    if (part instanceof ConstantContext) {
      return Literals.word(part.getText());
    }
    if (part instanceof NumberContext) {
      return Literals.number(part.getText());
    }
    if (part instanceof TextContext text) {
      return Literals.string(text.string().stream().map(SqlText::string).collect(joining()));
    }
    if (part instanceof IntervalContext interval) {
      return Literals.interval(interval);
    }
    if (part instanceof TypedTextContext typed) {
      return Literals.typed(typed);
    }
    if (part instanceof CastContext cast) {
      return cast(expression(cast.expression()), cast.type());
    }
    if (part instanceof ExtractContext extract) {
      return functions.call(
          SqlText.identifier(extract.identifier()), List.of(expression(extract.expression())));
    }
    if (part instanceof CaseOfContext choice) {
      return choice.subject == null
          ? choose(choice, null)
          : expression(choice.subject).once(subject -> choose(choice, subject));
    }
    if (part instanceof CallContext call) {
      return call(
          SqlText.identifier(call.identifier()),
          call.expression().stream().map(this::expression).toList());
    }
    return expression(((ParenthesizedContext) part).expression());
  }

  private Expr choose(CaseOfContext choice, @Nullable Expr subject) {
    List<ExpressionContext> tests = choice.when().stream().map(when -> when.expression(0)).toList();
    List<Expr> conditions =
        subject == null
            ? tests.stream().map(this::expression).toList()
            : equalities(subject, tests);
    List<Expr> results = new ArrayList<>();
    choice.when().forEach(when -> results.add(expression(when.expression(1))));
    results.add(choice.otherwise == null ? Expr.NULL : expression(choice.otherwise));
    return Logic.choose(conditions, results);
  }

  private static Expr negateIf(@Nullable Token not, Expr condition) {
    return not == null ? condition : Logic.not(condition);
  }

  private static String word(Token token) {
    return token.getText().toLowerCase(Locale.ROOT);
  }

  private Expr at(ParserRuleContext part, Supplier<Expr> compiler) {
    try {
      return finish(compiler.get());
    } catch (Unevaluable e) {
      throw e.at(SqlText.source(part));
    } catch (BadOperand e) {
      throw new Unevaluable(
              "'%s' does not suit: %s".formatted(Names.abbreviate(e.value()), e.getMessage()))
          .at(SqlText.source(part));
    } catch (ArithmeticException | DateTimeException | BadValueException e) {
      throw new Unevaluable(String.valueOf(e.getMessage())).at(SqlText.source(part));
    }
  }
}
