package io.skep.copy.statement;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.skep.core.model.Names;
import io.skep.sql.CopyInto;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.CopyIntoParser.LiteralContext;
import io.skep.sql.grammar.CopyIntoParser.OptionContext;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;

/** Reads and checks the options in a statement's last parentheses. */
final class OptionList {
  private static final int MAX_DELIMITER = 8;
  private static final int HEX = 16;
  private static final Pattern ESCAPE =
      Pattern.compile(
          "\\\\(?:u(\\p{XDigit}{4})|([0-3]?[0-7]{1,2}|[bfnrst])|(\\p{Punct})|.?)", Pattern.DOTALL);

  private final Map<Option, OptionContext> given = new EnumMap<>(Option.class);
  private final Map<Option, String> values = new EnumMap<>(Option.class);

  private OptionList() {}

  /**
   * @param format null if the files' extensions are to tell
   */
  static CopyOptions read(List<OptionContext> options, @Nullable FileFormat format) {
    return read(options, format, CopyOptions.NONE);
  }

  /** The options that are given replace those that are inherited. */
  static CopyOptions read(
      List<OptionContext> options, @Nullable FileFormat format, CopyOptions inherited) {
    OptionList list = new OptionList();
    list.values.putAll(inherited.values());
    options.forEach(option -> list.given.put(named(option), option));
    return list.checked(format, inherited.nullIf());
  }

  static String text(LiteralContext literal) {
    if (literal.string() != null) {
      return CopyInto.string(literal.string());
    }
    return literal.truth == null ? literal.getText() : literal.getText().toLowerCase(Locale.ROOT);
  }

  private static Option named(OptionContext option) {
    String name = CopyInto.spelling(option.identifier());
    Option known = EnumUtils.getEnumIgnoreCase(Option.class, name);
    if (known == null || known.kind == Option.Kind.INTERNAL) {
      String all =
          Arrays.stream(Option.values())
              .filter(it -> it.kind != Option.Kind.INTERNAL)
              .map(Option::name)
              .sorted()
              .collect(joining(", "));
      throw StatementException.at(
          option.start, "there is no option %s. The options are %s", Names.abbreviate(name), all);
    }
    return known;
  }

  private CopyOptions checked(@Nullable FileFormat format, List<String> inherited) {
    List<String> nullIf =
        new ArrayList<>(given.containsKey(Option.NULL_IF) ? List.of() : inherited);
    given.forEach(
        (option, context) -> {
          if (format != null && !format.takes(option)) {
            throw fault(option, "does not apply to %s files", format);
          }
          if (context.literal().isEmpty() && option.kind != Option.Kind.FLAG) {
            throw fault(option, "needs a value");
          }
          if (option.kind == Option.Kind.LIST) {
            context.literal().forEach(literal -> nullIf.add(text(literal)));
          } else if (context.list != null) {
            throw fault(option, "takes one value, without parentheses");
          } else {
            values.put(
                option,
                context.literal().isEmpty() ? "true" : value(option, text(context.literal(0))));
          }
        });
    requireApart(Option.FIELD_DELIMITER, Option.QUOTE_CHAR);
    requireApart(Option.FIELD_DELIMITER, Option.ESCAPE_CHAR);
    requireApart(Option.FIELD_DELIMITER, Option.RECORD_DELIMITER);
    requireApart(Option.QUOTE_CHAR, Option.RECORD_DELIMITER);
    requireApart(Option.ESCAPE_CHAR, Option.RECORD_DELIMITER);
    for (Option option : List.of(Option.FIELD_DELIMITER, Option.QUOTE_CHAR, Option.ESCAPE_CHAR)) {
      if (inForce(option).matches("(?s).*[\r\n].*")) {
        throw fault(option, "must not hold a line break, which always ends a record");
      }
    }
    if (inForce(Option.QUOTE_CHAR).isEmpty() && values.containsKey(Option.ESCAPE_CHAR)) {
      throw fault(Option.ESCAPE_CHAR, "applies only inside quotes, which QUOTE_CHAR '' turns off");
    }
    CopyOptions options = new CopyOptions(values, nullIf);
    if (options.flag(Option.ASSUME_LOADED)
        && (options.flag(Option.FORCE) || options.flag(Option.VALIDATE))) {
      throw fault(Option.ASSUME_LOADED, "goes with neither FORCE nor VALIDATE");
    }
    return options;
  }

  private String value(Option option, String text) {
    if (option.kind == Option.Kind.FLAG) {
      return matching(option, text, "(?i)true|false", "true or false").toLowerCase(Locale.ROOT);
    }
    return switch (option) {
      case ENGINE -> oneOf(option, text, "local", "spark");
      case ON_ERROR -> oneOf(option, text, "abort", "continue", "skip_file");
      case ON_COLUMN_MISMATCH -> oneOf(option, text, "refuse", "ignore", "evolve");
      case ON_ROUNDING -> oneOf(option, text, "round", "error");
      case DATE_ORDER -> oneOf(option, text, "dmy", "mdy");
      case ON_CHANGED_FILE -> oneOf(option, text, "refuse", "append", "skip");
      case SKIP_LINES -> matching(option, text, "\\d{1,9}", "a whole number from 0 to 999999999");
      case SKIP_FOOTER -> matching(option, text, "\\d{1,3}", "a whole number from 0 to 999");
      case RECORD_PATH ->
          matching(
              option, text, "(?s).{1,500}", "keys with dots between them, such as 'data.items'");
      case DECIMAL_SEPARATOR -> matching(option, text, "[.,]", "'.' or ','");
      case QUOTE_CHAR ->
          matching(option, unescaped(option, text), "\\p{ASCII}?", "one ASCII character, or ''");
      case ESCAPE_CHAR ->
          matching(option, unescaped(option, text), "\\p{ASCII}", "one ASCII character");
      case FIELD_DELIMITER, RECORD_DELIMITER ->
          matching(
              option,
              unescaped(option, text),
              "\\P{Cs}{1," + MAX_DELIMITER + "}",
              "1 to " + MAX_DELIMITER + " characters");
      case SHEET -> matching(option, text, "(?s).+", "the name of a sheet");
      case ENCODING -> encoding(text);
      case TIME_ZONE, WRITER_TIME_ZONE -> zone(option, text);
      default -> matching(option, text, "(?s).+", "a pattern");
    };
  }

  /** As in "a, b or c". */
  static String alternatives(List<String> all) {
    return String.join(", ", all.subList(0, all.size() - 1)) + " or " + all.get(all.size() - 1);
  }

  private String oneOf(Option option, String text, String... words) {
    String shown = alternatives(Stream.of(words).map("'%s'"::formatted).toList());
    return matching(option, text, "(?i)" + String.join("|", words), shown).toLowerCase(Locale.ROOT);
  }

  private String matching(Option option, String text, String regex, String expected) {
    if (!text.matches(regex)) {
      throw mustBe(option, expected);
    }
    return text;
  }

  private String zone(Option option, String name) {
    try {
      return ZoneId.of(name).getId();
    } catch (DateTimeException e) {
      throw mustBe(option, "a time zone, such as 'America/New_York' or 'UTC'");
    }
  }

  private String encoding(String name) {
    try {
      return Charset.forName(name).name();
    } catch (IllegalArgumentException e) {
      throw mustBe(
          Option.ENCODING, "a known encoding, such as 'UTF-8', 'UTF-16LE' or 'windows-1252'");
    }
  }

  /** Reads Java's escapes, as Dremio does. A backslash on its own is itself. */
  private String unescaped(Option option, String text) {
    return text.length() == 1
        ? text
        : ESCAPE
            .matcher(text)
            .replaceAll(escape -> Matcher.quoteReplacement(meaning(option, escape)));
  }

  private String meaning(Option option, MatchResult escape) {
    if (escape.group(1) != null) {
      return Character.toString(Integer.parseInt(escape.group(1), HEX));
    }
    if (escape.group(2) != null) {
      return escape.group().translateEscapes();
    }
    if (escape.group(3) != null) {
      return escape.group(3);
    }
    throw fault(
        option,
        "has the unknown escape %s. Write \\t, \\\\ or \\u0001, as in Java",
        escape.group());
  }

  private void requireApart(Option first, Option second) {
    String one = inForce(first);
    String other = inForce(second);
    if (!one.isEmpty() && !other.isEmpty() && (one.contains(other) || other.contains(one))) {
      throw given.containsKey(second)
          ? fault(second, "and %s must differ, and neither may hold the other", first)
          : fault(first, "and %s must differ, and neither may hold the other", second);
    }
  }

  /** Empty for an option that is detected, or that follows another. */
  private String inForce(Option option) {
    return values.getOrDefault(option, option == Option.QUOTE_CHAR ? "\"" : "");
  }

  private StatementException mustBe(Option option, String expected) {
    String found = SqlText.source(requireNonNull(given.get(option)).literal(0));
    return fault(option, "must be %s, not %s", expected, Names.abbreviate(found));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private StatementException fault(Option option, String format, Object... arguments) {
    // An inherited option can only be at fault together with one that is given.
    OptionContext place = given.getOrDefault(option, given.values().iterator().next());
    return StatementException.at(place.start, option + " " + format, arguments);
  }
}
