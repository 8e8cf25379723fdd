package io.skep.core.filter;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a filter's text into tokens. */
final class FilterLexer {
  enum TokenType {
    /** A keyword or a key's name. */
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    TIME,
    SYMBOL,
    END
  }

  /** The position counts characters from 1. */
  record Token(TokenType type, String text, int position) {
    boolean is(String wordOrSymbol) {
      return (type == TokenType.WORD || type == TokenType.SYMBOL)
          && text.equalsIgnoreCase(wordOrSymbol);
    }
  }

  /** Before Hive 4, the keyword of a date literal touched its digits. */
  private static final Pattern TIME =
      Pattern.compile("(?:date)?(\\d{4}-\\d\\d-\\d\\d(?: \\d\\d:\\d\\d:\\d\\d(?:\\.\\d++)?)?)");

  private static final Pattern NUMBER =
      Pattern.compile("(\\d++(?:\\.\\d++)?+(?:[eE][+-]?\\d++)?+)(?![\\p{L}_])");
  private static final Pattern WORD = Pattern.compile("([\\p{L}\\d_][\\p{L}\\d_.]*+)");
  private static final Pattern SYMBOL = Pattern.compile("(<=>|<=|>=|<>|!=|==|[-=<>(),])");

  private final String text;
  private final Matcher matcher;
  private int offset;

  FilterLexer(String text) {
    this.text = text;
    this.matcher = WORD.matcher(text);
  }

  static MetastoreException malformed(int position, String cause) {
    return Failure.REFUSED.because("Error parsing the filter at position %d: %s", position, cause);
  }

  Token next() {
    while (offset < text.length() && Character.isWhitespace(text.charAt(offset))) {
      offset++;
    }
    int position = offset + 1;
    if (offset == text.length()) {
      return new Token(TokenType.END, "", position);
    }
    char first = text.charAt(offset);
    if (first == '\'' || first == '"') {
      return new Token(TokenType.STRING, quoted(first, true), position);
    }
    if (first == '`') {
      return new Token(TokenType.QUOTED_NAME, quoted(first, false).replace("``", "`"), position);
    }
    TokenType type;
    if (consume(SYMBOL)) {
      type = TokenType.SYMBOL;
    } else if (consume(TIME)) {
      type = TokenType.TIME;
    } else if (consume(NUMBER)) {
      type = TokenType.NUMBER;
    } else if (consume(WORD)) {
      type = TokenType.WORD;
    } else {
      throw malformed(position, "unexpected " + Character.toString(text.codePointAt(offset)));
    }
    return new Token(type, matcher.group(1), position);
  }

  private boolean consume(Pattern pattern) {
    boolean found = matcher.usePattern(pattern).region(offset, text.length()).lookingAt();
    if (found) {
      offset = matcher.end();
    }
    return found;
  }

  /**
   * The text between the quotes. An escaped or doubled quote does not end it, yet nothing is
   * unescaped: clients put values between quotes as they are.
   */
  private String quoted(char quote, boolean backslashEscapes) {
    int start = offset++;
    while (offset < text.length()) {
      char next = text.charAt(offset++);
      boolean doubled = next == quote && offset < text.length() && text.charAt(offset) == quote;
      if (doubled || (next == '\\' && backslashEscapes)) {
        offset++;
      } else if (next == quote) {
        return text.substring(start + 1, offset - 1);
      }
    }
    throw malformed(start + 1, "the quote is never closed");
  }
}
