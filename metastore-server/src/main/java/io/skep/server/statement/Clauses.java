package io.skep.server.statement;

import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.PropertiesContext;
import io.skep.sql.grammar.StatementParser.PropertyContext;
import io.skep.sql.grammar.StatementParser.StringContext;
import io.skep.upkeep.alter.PropertyRules;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** The optional parts of a statement, which come in any order but only once. */
final class Clauses {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendPattern("['T'")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[ ][XXX][X]]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Clauses() {}

  static <C, T extends ParserRuleContext> Optional<T> single(
      List<C> clauses, Function<C, @Nullable T> part, String what) {
    List<T> found = clauses.stream().map(part).filter(Objects::nonNull).toList();
    if (found.size() > 1) {
      throw StatementException.at(found.get(1).start, "%s is given twice", what);
    }
    return found.stream().findFirst();
  }

  static <C> Optional<String> text(
      List<C> clauses, Function<C, @Nullable StringContext> part, String what) {
    return single(clauses, part, what).map(SqlText::string);
  }

  /** A date, or a date and a time. It is in UTC unless it ends in an offset. */
  static Instant instant(StringContext string) {
    try {
      TemporalAccessor time = TIME.parse(SqlText.string(string).strip().replaceFirst(" ", "T"));
      ZoneOffset offset = time.query(TemporalQueries.offset());
      return LocalDate.from(time)
          .atTime(
              Objects.requireNonNullElse(time.query(TemporalQueries.localTime()), LocalTime.MIN))
          .toInstant(offset == null ? ZoneOffset.UTC : offset);
    } catch (DateTimeException e) {
      throw StatementException.at(
          string.start, "write a time as '2026-01-31 23:59:59.999', in UTC or with an offset");
    }
  }

  /** A mutable map. */
  static <C> Map<String, String> properties(
      List<C> clauses, Function<C, @Nullable PropertiesContext> part) {
    Map<String, String> properties = new HashMap<>();
    for (PropertyContext property :
        single(clauses, part, "a property list")
            .map(PropertiesContext::property)
            .orElse(List.of())) {
      String key = SqlText.string(property.key);
      String value =
          property.bare == null
              ? SqlText.string(property.value)
              : property.bare.getText().toLowerCase(Locale.ROOT);
      PropertyRules.checkValue(key, value);
      if (properties.put(key, value) != null) {
        throw StatementException.at(property.start, "the property %s is given twice", key);
      }
    }
    return properties;
  }
}
