package io.skep.sql;

import io.skep.sql.grammar.CopyIntoLexer;
import io.skep.sql.grammar.CopyIntoParser;
import io.skep.sql.grammar.CopyIntoParser.CopyContext;
import io.skep.sql.grammar.CopyIntoParser.IdentifierContext;
import io.skep.sql.grammar.CopyIntoParser.ItemContext;
import io.skep.sql.grammar.CopyIntoParser.LookContext;
import io.skep.sql.grammar.CopyIntoParser.StringContext;
import io.skep.sql.grammar.CopyIntoParser.WholeItemContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenSource;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/**
 * The syntax of COPY INTO, and of the other statements that read a source. A fault is a {@link
 * StatementException}.
 */
public final class CopyInto {
  private static final int MAX_DEPTH = 50;

  private static final Map<Integer, String> RULE_NAMES =
      Map.of(
          CopyIntoParser.RULE_identifier, "a name",
          CopyIntoParser.RULE_string, "a string",
          CopyIntoParser.RULE_literal, "a value",
          CopyIntoParser.RULE_item, "an expression",
          CopyIntoParser.RULE_condition, "an expression",
          CopyIntoParser.RULE_clause, "\")\"");

  /** The statements that are in this dialect from their first word. */
  public enum Kind {
    COPY,
    LIST,
    DESCRIBE,
    SELECT
  }

  private CopyInto() {}

  /** Empty for a statement that is wholly or partly in another dialect. */
  public static Optional<Kind> kindOf(String text) {
    CopyIntoLexer lexer = lexer(text);
    return Optional.ofNullable(
        switch (lexer.nextToken().getText().toLowerCase(Locale.ROOT)) {
          case "copy" -> Kind.COPY;
          case "list" -> Kind.LIST;
          case "describe", "desc" -> isString(lexer.nextToken()) ? Kind.DESCRIBE : null;
          case "select" -> readsSource(lexer) ? Kind.SELECT : null;
          default -> null;
        });
  }

  public static boolean isCopy(String text) {
    return Dialects.is(lexer(text).nextToken(), "copy");
  }

  public static boolean isRetry(String text) {
    return Dialects.is(lexer(text).nextToken(), "retry");
  }

  public static CopyIntoParser.RetryContext parseRetry(String text) {
    return parse(tokens(text), CopyIntoParser.RULE_retry, CopyIntoParser::retry);
  }

  /** Whether it is a CREATE that goes on with AS SELECT. */
  public static boolean isCreateAsSelect(String text) {
    return Dialects.is(lexer(text).nextToken(), "create")
        && Dialects.is(Dialects.atLoad(text).nextToken(), "select");
  }

  /** A COPY INTO, by itself or after a CREATE ... AS. */
  public static CopyContext parse(String text) {
    return parse(tokens(text), CopyIntoParser.RULE_copy, CopyIntoParser::copy);
  }

  /** A LIST or a DESCRIBE. */
  public static LookContext parseLook(String text) {
    return parse(tokens(text), CopyIntoParser.RULE_look, CopyIntoParser::look);
  }

  /** A SELECT, by itself or after a CREATE ... AS. */
  public static CopyIntoParser.QueryContext parseQuery(String text, Predicate<String> isOption) {
    List<Token> tokens = tokens(text);
    markOptions(tokens, isOption);
    return parse(tokens, CopyIntoParser.RULE_query, CopyIntoParser::query);
  }

  private static <T> T parse(List<Token> tokens, int rule, Function<CopyIntoParser, T> start) {
    CopyIntoParser parser = parser(new ListTokenSource(tokens));
    try {
      return start.apply(parser);
    } catch (ParseCancellationException e) {
      throw new Expectations(parser, RULE_NAMES)
          .firstFault(rule, tokens)
          .map(fault -> SyntaxErrors.at(tokens.get(fault.index()), concise(fault.expected())))
          .orElseGet(() -> SyntaxErrors.at(parser.getCurrentToken(), List.of()));
    }
  }

  private static List<Token> tokens(String text) {
    List<Token> tokens = new ArrayList<>();
    CopyIntoLexer lexer = Dialects.atLoad(text);
    do {
      tokens.add(lexer.nextToken());
    } while (tokens.get(tokens.size() - 1).getType() != Token.EOF);
    requireShallow(tokens);
    for (int i = 2; i < tokens.size(); i++) {
      // The FROM of IS DISTINCT FROM ends no item.
      if (Dialects.is(tokens.get(i), "from")
          && Dialects.is(tokens.get(i - 1), "distinct")
          && tokens.get(i - 2).getText().matches("(?i)is|not")) {
        ((CommonToken) tokens.get(i)).setType(CopyIntoLexer.WORD);
      }
    }
    return tokens;
  }

  /** Only a name can tell {@code WHERE paid (FORCE true)} from {@code WHERE abs(n -1)}. */
  private static void markOptions(List<Token> tokens, Predicate<String> isOption) {
    int last = tokens.size() - (Dialects.is(tokens.get(tokens.size() - 2), ";") ? 3 : 2);
    int depth = 0;
    int at = last;
    do {
      depth += Dialects.is(tokens.get(at), ")") ? 1 : Dialects.is(tokens.get(at), "(") ? -1 : 0;
    } while (depth > 0 && --at > 0);
    if (depth == 0
        && last - at > 2
        && isOption.test(tokens.get(at + 1).getText())
        && tokens.get(at + 2).getText().matches("(?is)['(\\d].*|true|false")
        && tokens.stream().anyMatch(token -> Dialects.is(token, "where"))) {
      ((CommonToken) tokens.get(at)).setType(CopyIntoParser.OPTIONS_AFTER_WHERE);
    }
  }

  /** Whether a string follows the query's own FROM. */
  private static boolean readsSource(CopyIntoLexer lexer) {
    int depth = 0;
    boolean afterDistinct = false;
    for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
      depth += Dialects.is(token, "(") ? 1 : Dialects.is(token, ")") ? -1 : 0;
      if (depth == 0 && !afterDistinct && Dialects.is(token, "from")) {
        return isString(lexer.nextToken());
      }
      afterDistinct = Dialects.is(token, "distinct");
    }
    return false;
  }

  private static boolean isName(Token token) {
    return !isString(token) && !Character.isDigit(token.getText().charAt(0));
  }

  private static boolean isString(Token token) {
    return token.getType() == CopyIntoLexer.STRING;
  }

  /** Empty if the item is an expression of some other kind. */
  public static Optional<WholeItemContext> parseItem(ItemContext item) {
    CopyIntoLexer lexer = lexer(SqlText.source(item));
    lexer.setLine(item.start.getLine());
    lexer.setCharPositionInLine(item.start.getCharPositionInLine());
    try {
      return Optional.of(parser(lexer).wholeItem());
    } catch (ParseCancellationException e) {
      return Optional.empty();
    }
  }

  public static String spelling(IdentifierContext identifier) {
    String text = identifier.getText();
    return identifier.QUOTED() == null ? text : SqlText.unquote(text);
  }

  public static String string(StringContext string) {
    return SqlText.unquote(string.getText());
  }

  /** A DESCRIBE of a table has no string, so it is the same in both dialects. */
  static boolean startsWith(Token first) {
    return first.getText().matches("(?i)copy|retry|list|describe|desc");
  }

  /** Shortens the list where nearly any token may follow. Only then does it include UNCLOSED. */
  private static List<String> concise(List<String> expected) {
    if (!expected.contains("unclosed")) {
      return expected.stream().filter(it -> !it.equals("options_after_where")).toList();
    }
    return expected.contains("FROM") ? List.of("\",\"", "FROM") : List.of("\")\"");
  }

  /** Limits nesting, since the parser and the code that walks its tree are recursive. */
  private static void requireShallow(List<Token> tokens) {
    int parentheses = 0;
    int angles = 0;
    boolean afterAngle = false;
    for (Token token : tokens) {
      switch (token.getText()) {
        case "(" -> parentheses++;
        case ")" -> parentheses = Math.max(0, parentheses - 1);
        case "<" -> angles++;
        case ">" -> angles = Math.max(0, angles - 1);
        // No type has these, so what came before was a comparison.
        case "=", "+", "-", "*", "/", "." -> angles = 0;
        default -> angles = !afterAngle || isName(token) ? angles : 0;
      }
      afterAngle = Dialects.is(token, "<");
      if (parentheses + angles > MAX_DEPTH) {
        throw StatementException.at(token, "the statement nests too deeply");
      }
    }
  }

  private static CopyIntoLexer lexer(String text) {
    return new CopyIntoLexer(CharStreams.fromString(text));
  }

  private static CopyIntoParser parser(TokenSource tokens) {
    CopyIntoParser parser = new CopyIntoParser(new CommonTokenStream(tokens));
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    return parser;
  }
}
