package io.skep.copy.statement;

import io.skep.core.model.Names;
import io.skep.sql.CopyInto;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.CopyIntoParser.OptionContext;
import io.skep.sql.grammar.CopyIntoParser.RetryContext;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.antlr.v4.runtime.Token;

/** Reads a RETRY LOAD. A fault is a {@link StatementException}. */
public final class RetryParser {
  /** These say how one run goes, and not how its files are read. */
  private static final Set<Option> NOT_INHERITED =
      Set.of(Option.FORCE, Option.ASSUME_LOADED, Option.VALIDATE, Option.WAIT);

  /** A RETRY LOAD by itself, with only the options that it gives. */
  public record Retry(UUID load, CopyOptions options) {}

  private RetryParser() {}

  public static Retry parse(String sql) {
    RetryContext retry = CopyInto.parseRetry(sql);
    for (OptionContext option : retry.option()) {
      String name = CopyInto.spelling(option.identifier()).toUpperCase(Locale.ROOT);
      if (name.equals(Option.FORCE.name()) || name.equals(Option.ASSUME_LOADED.name())) {
        throw StatementException.at(
            option.start, "%s does not apply to RETRY LOAD, which loads each record once", name);
      }
    }
    return new Retry(
        idOf(CopyInto.string(retry.string()), retry.string().start, "load"),
        OptionList.read(retry.option(), null));
  }

  /** The load that these statements amount to: the first, with the options of each retry on top. */
  public static CopyStatement combine(List<String> statements) {
    CopyStatement load = CopyParser.parse(statements.get(0));
    for (String sql : statements.stream().filter(CopyInto::isRetry).toList()) {
      Map<Option, String> values = new HashMap<>(load.options().values());
      values.keySet().removeAll(NOT_INHERITED);
      CopyOptions inherited = new CopyOptions(values, load.options().nullIf());
      RetryContext retry = CopyInto.parseRetry(sql);
      CopyOptions options = OptionList.read(retry.option(), load.format(), inherited);
      load =
          load.withOptions(CopyParser.fitted(options, load.columns(), load.select(), retry.start));
    }
    return load;
  }

  /** The noun is "load" or "job". */
  public static UUID idOf(String text, Token place, String noun) {
    String id = text.strip();
    if (!isId(id)) {
      throw StatementException.at(
          place,
          "'%s' is not a %s's id. information_schema.%s lists them",
          Names.abbreviate(id),
          noun,
          noun.equals("job") ? "table_jobs" : "loads");
    }
    return UUID.fromString(id);
  }

  public static boolean isId(String text) {
    return text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  }
}
