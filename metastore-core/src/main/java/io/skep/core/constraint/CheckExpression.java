package io.skep.core.constraint;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the column names in the HiveQL text of a CHECK, without understanding the rest. */
final class CheckExpression {
  private static final Pattern PLAIN_NAME = Pattern.compile("[a-z][a-z0-9_]*");

  /** Words that can only be a column's name inside backticks. */
  private static final Set<String> RESERVED =
      Set.of(
          ("all alter and array as authorization between bigint binary boolean both by cache case"
                  + " cast char column commit conf constraint create cross cube current current_date"
                  + " current_timestamp cursor database date dayofweek decimal delete describe"
                  + " distinct double drop else end exchange exists extended external extract false"
                  + " fetch float floor following for foreign from full function grant group"
                  + " grouping having if import in inner insert int integer intersect interval into"
                  + " is join lateral left less like local macro map more none not null numeric of"
                  + " on only or order out outer over partition percent preceding precision preserve"
                  + " primary procedure range reads reduce references regexp revoke right rlike"
                  + " rollback rollup row rows select set smallint start sync table tablesample then"
                  + " time timestamp to transform trigger true truncate unbounded union uniquejoin"
                  + " update user using utc_timestamp values varchar views when where window with")
              .split(" "));

  private enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    SYMBOL
  }

  private record Token(Kind kind, int start, int end, String value) {
    boolean is(String text) {
      return kind != Kind.QUOTED_NAME && kind != Kind.STRING && value.equals(text);
    }
  }

  private final String text;
  private final List<Token> tokens = new ArrayList<>();

  CheckExpression(String text) {
    this.text = text;
    int position = 0;
    while (position < text.length()) {
      position = Character.isWhitespace(text.charAt(position)) ? position + 1 : read(position);
    }
  }

  boolean mentions(String column) {
    return !occurrences(column).isEmpty();
  }

  /** The text with only the column's occurrences changed. */
  String renaming(String from, String to) {
    boolean plain = PLAIN_NAME.matcher(to).matches() && !RESERVED.contains(to);
    StringBuilder renamed = new StringBuilder();
    int copied = 0;
    for (Token token : occurrences(from)) {
      renamed.append(text, copied, token.start());
      renamed.append(plain && token.kind() == Kind.WORD ? to : "`" + to.replace("`", "``") + "`");
      copied = token.end();
    }
    return renamed.append(text, copied, text.length()).toString();
  }

  private List<Token> occurrences(String column) {
    List<Token> found = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.get(i).value().equals(column) && isColumn(i)) {
        found.add(tokens.get(i));
      }
    }
    return found;
  }

  /** Rules out functions, struct fields, types, keywords and units such as INTERVAL 1 DAY. */
  private boolean isColumn(int index) {
    Token token = tokens.get(index);
    Token previous = at(index - 1);
    Token next = at(index + 1);
    if (previous.is(".") || next.is("(")) {
      return false;
    }
    if (token.kind() != Kind.WORD) {
      return token.kind() == Kind.QUOTED_NAME;
    }
    return !RESERVED.contains(token.value())
        && !previous.is("as")
        && !at(index - 2).is("interval")
        && !at(index - 2).is("extract")
        && !previous.is("to")
        && previous.kind() != Kind.STRING
        && next.kind() != Kind.STRING;
  }

  private Token at(int index) {
    return index < 0 || index >= tokens.size()
        ? new Token(Kind.SYMBOL, 0, 0, "")
        : tokens.get(index);
  }

  /** Adds the token that starts here, and returns its end. */
  private int read(int start) {
    char first = text.charAt(start);
    int end = start + 1;
    if (first == '\'' || first == '"') {
      while (end < text.length() && text.charAt(end) != first) {
        end += text.charAt(end) == '\\' ? 2 : 1;
      }
      return add(Kind.STRING, start, end + 1, "");
    }
    if (first == '`') {
      while (end < text.length() && (text.charAt(end) != '`' || text.startsWith("``", end))) {
        end += text.charAt(end) == '`' ? 2 : 1;
      }
      return add(
          Kind.QUOTED_NAME, start, end + 1, text.substring(start + 1, end).replace("``", "`"));
    }
    while (isWordPart(first) && end < text.length() && isWordPart(text.charAt(end))) {
      end++;
    }
    boolean word = isWordPart(first) && !Character.isDigit(first);
    return add(word ? Kind.WORD : Kind.SYMBOL, start, end, text.substring(start, end));
  }

  private int add(Kind kind, int start, int end, String value) {
    int bounded = Math.min(end, text.length());
    tokens.add(new Token(kind, start, bounded, value.toLowerCase(Locale.ROOT)));
    return bounded;
  }

  private static boolean isWordPart(char character) {
    return Character.isLetterOrDigit(character) || character == '_';
  }
}
