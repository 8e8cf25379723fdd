package io.skep.sql;

import io.skep.sql.grammar.CopyIntoLexer;
import io.skep.sql.grammar.SelectLexer;
import io.skep.sql.grammar.StatementLexer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;

/**
 * Text cut into statements at the semicolons that end them.
 *
 * @param terminated whether the last statement has its semicolon
 */
public record Script(List<Part> statements, boolean terminated) {
  /** One statement, and where it starts in the script. Both count from 1. */
  public record Part(String text, int line, int column) {}

  public static Script split(String text) {
    CharStream input = CharStreams.fromString(text);
    List<Part> statements = new ArrayList<>();
    Lexer lexer = new StatementLexer(input);
    for (Token first = lexer.nextToken(); first.getType() != Token.EOF; first = lexer.nextToken()) {
      if (first.getText().equals(";")) {
        continue;
      }
      // The dialects end their strings differently, and the first word tells which this is.
      Token last = first;
      lexer = after(first, dialectOf(first));
      while (last.getType() != Token.EOF && !last.getText().equals(";")) {
        Token previous = last;
        last = SyntaxErrors.isUnclosed(last) ? skipToEnd(lexer) : lexer.nextToken();
        if (Dialects.startsLoad(first, previous, last)) {
          lexer = after(last, CopyIntoLexer::new);
        }
      }
      String statement =
          input.getText(Interval.of(first.getStartIndex(), last.getStartIndex() - 1));
      statements.add(new Part(statement, first.getLine(), first.getCharPositionInLine() + 1));
      if (last.getType() == Token.EOF) {
        return new Script(List.copyOf(statements), false);
      }
      lexer = after(last, StatementLexer::new);
    }
    return new Script(List.copyOf(statements), true);
  }

  private static Function<CharStream, Lexer> dialectOf(Token first) {
    if (CopyInto.startsWith(first)) {
      return CopyIntoLexer::new;
    }
    return Select.startsWith(first) ? SelectLexer::new : StatementLexer::new;
  }

  private static Lexer after(Token token, Function<CharStream, Lexer> dialect) {
    Lexer lexer = dialect.apply(token.getInputStream());
    lexer.setLine(token.getLine());
    lexer.setCharPositionInLine(
        token.getCharPositionInLine() + token.getStopIndex() + 1 - token.getStartIndex());
    return lexer;
  }

  private static Token skipToEnd(Lexer lexer) {
    lexer.getInputStream().seek(lexer.getInputStream().size());
    return lexer.nextToken();
  }
}
