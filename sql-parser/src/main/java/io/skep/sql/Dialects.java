package io.skep.sql;

import io.skep.sql.grammar.CopyIntoLexer;
import io.skep.sql.grammar.StatementLexer;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Token;

/**
 * CREATE TABLE ... AS SELECT and CREATE PIPE ... AS COPY begin in Hive's dialect, and go on in that
 * of COPY INTO. The two end their strings differently, so each part needs its own lexer.
 */
final class Dialects {
  private Dialects() {}

  /** The tokens in Hive's dialect. They end with the load's first word, or else with EOF. */
  static List<Token> head(Lexer lexer) {
    List<Token> tokens = new ArrayList<>(List.of(lexer.nextToken()));
    Token previous = tokens.get(0);
    while (previous.getType() != Token.EOF) {
      Token next = lexer.nextToken();
      tokens.add(next);
      if (startsLoad(tokens.get(0), previous, next)) {
        break;
      }
      previous = next;
    }
    return tokens;
  }

  static boolean startsLoad(Token first, Token previous, Token token) {
    return is(previous, "as") && is(first, "create") && (is(token, "select") || is(token, "copy"));
  }

  /** A lexer that stands at the first word of the statement's load, or else at its start. */
  static CopyIntoLexer atLoad(String text) {
    CharStream input = CharStreams.fromString(text);
    Token start = new CopyIntoLexer(input).nextToken();
    if (is(start, "create")) {
      input.seek(0);
      List<Token> head = head(new StatementLexer(input));
      start = head.get(head.size() - 1);
    }
    CopyIntoLexer lexer = new CopyIntoLexer(input);
    input.seek(start.getStartIndex());
    lexer.setLine(start.getLine());
    lexer.setCharPositionInLine(start.getCharPositionInLine());
    return lexer;
  }

  static boolean is(Token token, String word) {
    return token.getText().equalsIgnoreCase(word);
  }
}
