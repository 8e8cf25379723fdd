package io.skep.sql;

import io.skep.sql.grammar.CopyIntoLexer;
import io.skep.sql.grammar.CopyIntoParser;
import io.skep.sql.grammar.StatementLexer;
import io.skep.sql.grammar.StatementParser;
import io.skep.sql.grammar.StatementParser.ExpressionContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/**
 * Parses the expressions of a load's SELECT, which are those of a CHECK in the words of COPY INTO:
 * a backslash is data, double quotes make a name, and few words are reserved.
 */
public final class LoadExpressions {
  private static final Set<String> KEYWORDS =
      Set.of(
          ("and array as between case cast comment date distinct div else end escape extract false"
                  + " from in interval is like list local map not null or precision regexp rlike"
                  + " struct then time timestamp to true unknown when with without zone")
              .split(" ", -1));

  /** An expression, and the name after its AS. */
  public record Aliased(ExpressionContext expression, @Nullable String alias) {}

  private LoadExpressions() {}

  /** A fault is a {@link StatementException}. */
  public static ExpressionContext parse(CopyIntoParser.ConditionContext condition) {
    return parse(tokens(condition), "the end of the WHERE");
  }

  public static Aliased parse(CopyIntoParser.ItemContext item) {
    List<Token> tokens = tokens(item);
    int as = tokens.size() - 2;
    if (as < 1 || !Dialects.is(tokens.get(as), "as")) {
      return new Aliased(parse(tokens, "the end of the item"), null);
    }
    Token alias = tokens.get(as + 1);
    if (alias.getType() != StatementLexer.BACKTICKED && !isWord(alias)) {
      throw SyntaxErrors.at(alias, List.of("a name"));
    }
    return new Aliased(
        parse(tokens.subList(0, as), "AS"),
        isWord(alias) ? alias.getText() : SqlText.unquote(alias.getText()));
  }

  private static ExpressionContext parse(List<Token> tokens, String end) {
    try {
      return Statements.parse(
              tokens, StatementParser.RULE_wholeExpression, StatementParser::wholeExpression)
          .expression();
    } catch (StatementException e) {
      throw new StatementException(e.reason().replace(SyntaxErrors.END, end), e.line(), e.column());
    }
  }

  /** The tokens keep their places in the statement, so that messages quote what was written. */
  private static List<Token> tokens(ParserRuleContext text) {
    CharStream input = text.start.getInputStream();
    Lexer copy = new CopyIntoLexer(input);
    Lexer hive = new StatementLexer(input);
    List<Token> tokens = new ArrayList<>();
    Token next = at(copy, text.start);
    while (next.getType() != Token.EOF && next.getStartIndex() <= text.stop.getStopIndex()) {
      boolean afterDot = !tokens.isEmpty() && Dialects.is(tokens.get(tokens.size() - 1), ".");
      Token own = ownToken(next, afterDot);
      if (own == null) {
        own = at(hive, next);
        copy.setLine(hive.getLine());
        copy.setCharPositionInLine(hive.getCharPositionInLine());
      }
      tokens.add(own);
      next = copy.nextToken();
    }
    return tokens;
  }

  /** Null for a token that Hive's lexer is to read. */
  private static @Nullable Token ownToken(Token token, boolean afterDot) {
    String text = token.getText();
    CommonToken own = new CommonToken(token);
    if (token.getType() == CopyIntoLexer.STRING) {
      own.setType(StatementLexer.STRING);
      own.setText(SqlText.quoteString(SqlText.unquote(text)));
    } else if (token.getType() == CopyIntoLexer.QUOTED) {
      own.setType(StatementLexer.BACKTICKED);
      own.setText("`" + SqlText.unquote(text).replace("`", "``") + "`");
    } else if (text.equals("::")) {
      own.setType(StatementParser.CAST_SIGN);
    } else if (token.getType() == CopyIntoLexer.NUMBERED
        || (isWord(token) && (afterDot || !KEYWORDS.contains(text.toLowerCase(Locale.ROOT))))) {
      own.setType(StatementLexer.WORD);
    } else {
      return null;
    }
    return own;
  }

  private static boolean isWord(Token token) {
    int first = token.getText().codePointAt(0);
    return first == '_' || Character.isLetter(first);
  }

  private static Token at(Lexer lexer, Token place) {
    lexer.reset();
    lexer.getInputStream().seek(place.getStartIndex());
    lexer.setLine(place.getLine());
    lexer.setCharPositionInLine(place.getCharPositionInLine());
    return lexer.nextToken();
  }
}
