package io.skep.sql;

import io.skep.sql.grammar.StatementLexer;
import io.skep.sql.grammar.StatementParser;
import io.skep.sql.grammar.StatementParser.ExpressionContext;
import io.skep.sql.grammar.StatementParser.QueryContext;
import io.skep.sql.grammar.StatementParser.StatementContext;
import io.skep.sql.grammar.StatementParser.TypeContext;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Parses what {@code Statement.g4} describes. A fault is a {@link StatementException}. */
public final class Statements {
  /** Counts grammar rules, seven for each pair of parentheses. Prevents a stack overflow. */
  private static final int MAX_DEPTH = 700;

  private static final Map<Integer, String> RULE_NAMES =
      Map.of(
          StatementParser.RULE_identifier, "a name",
          StatementParser.RULE_string, "a string",
          StatementParser.RULE_type, "a type",
          StatementParser.RULE_negation, "an expression",
          StatementParser.RULE_signed, "an expression",
          StatementParser.RULE_test, "a comparison");

  private Statements() {}

  public static StatementContext parse(String text) {
    return parse(text, StatementParser.RULE_wholeStatement, StatementParser::wholeStatement)
        .statement();
  }

  /** Parses a SELECT of a table's rows. */
  public static QueryContext parseQuery(String text) {
    return parse(text, StatementParser.RULE_wholeQuery, StatementParser::wholeQuery).query();
  }

  /** Parses the stored text of a CHECK or a DEFAULT. */
  public static ExpressionContext parseExpression(String text) {
    return parse(text, StatementParser.RULE_wholeExpression, StatementParser::wholeExpression)
        .expression();
  }

  /** Parses a type that stands in a statement of another dialect, and keeps its place. */
  public static TypeContext parseType(ParserRuleContext words) {
    StatementLexer lexer = new StatementLexer(CharStreams.fromString(SqlText.source(words)));
    lexer.setLine(words.start.getLine());
    lexer.setCharPositionInLine(words.start.getCharPositionInLine());
    return parse(lexer, StatementParser.RULE_wholeType, StatementParser::wholeType).type();
  }

  private static <T> T parse(String text, int rule, Function<StatementParser, T> start) {
    return parse(new StatementLexer(CharStreams.fromString(text)), rule, start);
  }

  private static <T> T parse(StatementLexer lexer, int rule, Function<StatementParser, T> start) {
    return parse(Dialects.head(lexer), rule, start);
  }

  static <T> T parse(List<Token> words, int rule, Function<StatementParser, T> start) {
    CommonTokenStream tokens = new CommonTokenStream(new ListTokenSource(words));
    tokens.fill();
    StatementParser parser = new ShallowParser(tokens);
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    try {
      return start.apply(parser);
    } catch (ParseCancellationException e) {
      throw new Expectations(parser, RULE_NAMES)
          .firstFault(rule, tokens.getTokens())
          .map(fault -> SyntaxErrors.at(tokens.get(fault.index()), expected(rule, fault)))
          .orElseGet(() -> SyntaxErrors.at(parser.getCurrentToken(), List.of()));
    }
  }

  private static List<String> expected(int rule, Expectations.Fault fault) {
    return rule == StatementParser.RULE_wholeStatement && fault.index() == 0
        ? Stream.concat(Stream.of("SELECT", "COPY", "LIST"), fault.expected().stream()).toList()
        : fault.expected().stream().filter(it -> !it.equals("cast_sign")).toList();
  }

  private static final class ShallowParser extends StatementParser {
    private int depth;

    ShallowParser(TokenStream tokens) {
      super(tokens);
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
      if (++depth > MAX_DEPTH) {
        Token token = getCurrentToken();
        throw StatementException.at(token, "the statement nests too deeply");
      }
      super.enterRule(context, state, rule);
    }

    @Override
    public void exitRule() {
      depth--;
      super.exitRule();
    }
  }
}
