package io.skep.sql;

import static java.util.Objects.requireNonNull;

import io.skep.sql.grammar.SelectLexer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Token;

/**
 * One query in PostgreSQL's dialect. What PostgreSQL gets is written anew from the tokens, so it
 * cannot find a name or a second statement where Skep saw a string or a comment.
 */
public final class Select {
  private static final Set<String> FIRST_WORDS = Set.of("select", "with", "values", "table", "(");

  /**
   * A name or a keyword in the query.
   *
   * @param text without its quotes, or in lower case if it had none
   * @param before the token before it, in lower case; {@code after} likewise
   */
  public record Name(Token token, String text, String before, String after) {}

  /** The query's text for PostgreSQL. */
  public static final class Rendered {
    private final StringBuilder sql = new StringBuilder();
    private final StringBuilder jdbc = new StringBuilder();
    private final NavigableMap<Integer, Token> tokensByPosition = new TreeMap<>();
    private int length;

    private Rendered() {}

    public String sql() {
      return sql.toString();
    }

    /** With question marks doubled, as a prepared statement needs them. */
    public String jdbc() {
      return jdbc.toString();
    }

    /** The user's token at a position that PostgreSQL reports. */
    public Token tokenAt(int position) {
      return requireNonNull(tokensByPosition.floorEntry(Math.max(position - 1, 0))).getValue();
    }

    private void append(Token token, String text) {
      tokensByPosition.put(length, token);
      length += text.codePointCount(0, text.length());
      sql.append(text);
      jdbc.append(token.getType() == SelectLexer.OPERATOR ? text.replace("?", "??") : text);
    }
  }

  private final List<Token> tokens;

  /** Refuses what is not one statement of known tokens. */
  public Select(String text) {
    CommonTokenStream stream = new CommonTokenStream(new SelectLexer(CharStreams.fromString(text)));
    stream.fill();
    List<Token> all = new ArrayList<>(stream.getTokens());
    if (all.size() > 1 && all.get(all.size() - 2).getType() == SelectLexer.SEMICOLON) {
      all.remove(all.size() - 2);
    }
    this.tokens = List.copyOf(all);
    tokens.forEach(this::check);
  }

  public static boolean isQuery(String text) {
    return startsWith(new SelectLexer(CharStreams.fromString(text)).nextToken());
  }

  /** About how many tokens a statement of any kind has. It keeps none of them. */
  public static int countTokens(String text) {
    SelectLexer lexer = new SelectLexer(CharStreams.fromString(text));
    int count = 0;
    while (lexer.nextToken().getType() != Token.EOF) {
      count++;
    }
    return count;
  }

  static boolean startsWith(Token first) {
    return FIRST_WORDS.contains(lowerCase(first));
  }

  /** Its names and keywords, without quotes and in lower case. */
  public Stream<String> names() {
    return tokens.stream().map(Select::nameOf).filter(name -> !name.isEmpty());
  }

  /** The parts of each name that follows a FROM or a JOIN, without quotes and in lower case. */
  public List<List<String>> relations() {
    List<List<String>> relations = new ArrayList<>();
    // FROM has another meaning in parentheses that hold no query, such as those of EXTRACT.
    BitSet holdsQuery = new BitSet();
    int depth = 0;
    for (int i = 0; i < tokens.size(); i++) {
      String word = lowerCase(tokens.get(i));
      String before = i == 0 ? "" : lowerCase(tokens.get(i - 1));
      if (word.equals("(")) {
        holdsQuery.clear(++depth);
      } else if (word.equals(")")) {
        depth = Math.max(0, depth - 1);
      } else if (word.equals("select")) {
        holdsQuery.set(depth);
      } else if (word.equals("join")
          || (word.equals("from") && holdsQuery.get(depth) && !before.equals("distinct"))) {
        relationAt(i + 1).ifPresent(relations::add);
      }
    }
    return relations;
  }

  /** Whether it has a WITH, whose names hide those of tables. */
  public boolean definesNames() {
    return tokens.stream().anyMatch(token -> lowerCase(token).equals("with"));
  }

  /**
   * Writes the query without its comments.
   *
   * @param rename gives a name's replacement, or nothing to keep it. It may refuse the query.
   */
  public Rendered render(Function<Name, Optional<String>> rename) {
    Rendered rendered = new Rendered();
    for (int i = 0; i < tokens.size(); i++) {
      String text = spell(i, rename);
      rendered.append(tokens.get(i), i == 0 || isJoined(i) ? text : " " + text);
    }
    return rendered;
  }

  public static StatementException syntaxErrorAt(Token token) {
    return SyntaxErrors.at(token, List.of());
  }

  /** Empty for a subquery or a function. */
  private Optional<List<String>> relationAt(int start) {
    List<String> parts = new ArrayList<>();
    for (int i = start; !nameOf(tokens.get(i)).isEmpty(); i += 2) {
      parts.add(nameOf(tokens.get(i)));
      String next = tokens.get(i + 1).getText();
      if (!next.equals(".")) {
        return next.equals("(") ? Optional.empty() : Optional.of(parts);
      }
    }
    return Optional.empty();
  }

  /** Empty for a token that is no name or keyword. */
  private static String nameOf(Token token) {
    return switch (token.getType()) {
      case SelectLexer.WORD -> lowerCase(token);
      case SelectLexer.DOUBLE_QUOTED, SelectLexer.BACKTICKED -> SqlText.unquote(lowerCase(token));
      default -> "";
    };
  }

  private void check(Token token) {
    if (token.getType() == SelectLexer.SEMICOLON) {
      throw StatementException.at(token, "send one statement at a time");
    }
    if (token.getType() == SelectLexer.UNCLOSED || token.getType() == SelectLexer.OTHER) {
      throw syntaxErrorAt(token);
    }
    if (token.getText().indexOf(0) >= 0) {
      throw StatementException.at(token, "a query cannot hold the character U+0000");
    }
  }

  private String spell(int index, Function<Name, Optional<String>> rename) {
    Token token = tokens.get(index);
    String text = token.getText();
    return switch (token.getType()) {
      case Token.EOF -> "";
      case SelectLexer.WORD -> rename.apply(name(index, lowerCase(token))).orElse(text);
      case SelectLexer.DOUBLE_QUOTED, SelectLexer.BACKTICKED -> {
        String name = SqlText.unquote(text);
        yield quote(rename.apply(name(index, name)).orElse(name), "\"");
      }
      case SelectLexer.DOLLAR_STRING -> quote(text.substring(2, text.length() - 2), "'");
      default -> text;
    };
  }

  /** Only the parts of an operator, and a bit string's prefix, stay together. */
  private boolean isJoined(int index) {
    Token previous = tokens.get(index - 1);
    Token token = tokens.get(index);
    if (previous.getStopIndex() + 1 != token.getStartIndex()) {
      return false;
    }
    return token.getType() == SelectLexer.STRING
        ? lowerCase(previous).matches("[bx]")
        : isOperator(previous) && isOperator(token);
  }

  private Name name(int index, String text) {
    return new Name(
        tokens.get(index),
        text,
        index == 0 ? "" : lowerCase(tokens.get(index - 1)),
        lowerCase(tokens.get(index + 1)));
  }

  private static boolean isOperator(Token token) {
    return token.getType() == SelectLexer.OPERATOR;
  }

  private static String quote(String text, String quote) {
    return quote + text.replace(quote, quote + quote) + quote;
  }

  private static String lowerCase(Token token) {
    return token.getText().toLowerCase(Locale.ROOT);
  }
}
