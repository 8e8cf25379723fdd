package io.skep.copy.statement;

import com.google.re2j.PatternSyntaxException;
import io.skep.core.filter.BoundedRegex;
import io.skep.core.model.DatabaseKey;
import io.skep.core.model.Names;
import io.skep.core.model.TableKey;
import io.skep.sql.CopyInto;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.CopyIntoParser.CopyContext;
import io.skep.sql.grammar.CopyIntoParser.IdentifierContext;
import io.skep.sql.grammar.CopyIntoParser.LookContext;
import io.skep.sql.grammar.CopyIntoParser.NameContext;
import io.skep.sql.grammar.CopyIntoParser.QueryContext;
import io.skep.sql.grammar.CopyIntoParser.ReadingContext;
import io.skep.sql.grammar.CopyIntoParser.StringContext;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** Reads a COPY INTO, and checks all that can be checked without its table and its files. */
public final class CopyParser {
  /** Stands for the table of a statement that only looks at files. */
  public static final TableKey NO_TABLE =
      new DatabaseKey(Names.DEFAULT_CATALOG, Names.DEFAULT_DATABASE).table("preview");

  private static final int MAX_REGEX_LENGTH = 2000;

  private static final int MAX_FILES = 1000;

  private CopyParser() {}

  /** A fault is a {@link StatementException}. */
  public static CopyStatement parse(String sql) {
    CopyContext copy = CopyInto.parse(sql);
    if (copy.version() != null) {
      throw StatementException.at(
          copy.version().start,
          "AT %s is not supported: a load appends to the table's main branch",
          Names.abbreviate(copy.version().kind.getText().toUpperCase(Locale.ROOT)));
    }
    List<String> columns =
        copy.columns() == null ? List.of() : columns(copy.columns().identifier());
    SelectList select =
        copy.select() == null ? SelectList.PLAIN : SelectList.of(copy.select(), columns);
    StringContext location = copy.select() == null ? copy.location : copy.select().location;
    CopyStatement load =
        statement(
            table(copy.name()), select.columns(columns), select, location, List.of(copy.reading()));
    // A pipe goes on after a bad file, and so do Spark's tasks and a retry that read its text.
    return CopyInto.isCopy(sql)
        ? load
        : load.withOptions(load.options().withDefault(Option.ON_ERROR, "skip_file"));
  }

  /** A LIST or a DESCRIBE, as a load of all its files' columns. */
  public static CopyStatement parseLook(String sql) {
    LookContext look = CopyInto.parseLook(sql);
    return statement(NO_TABLE, List.of(), SelectList.PLAIN, look.location, List.of(look.reading()));
  }

  /** The SELECT of a preview or of a CREATE TABLE ... AS, as a load into that table. */
  public static SourceQuery parseQuery(String sql, TableKey table) {
    QueryContext query;
    SelectList select;
    try {
      query = query(sql);
      select = SelectList.ofQuery(query.item(), query.where());
    } catch (StatementException e) {
      throw !e.isSyntaxError()
          ? e
          : new StatementException(
              e.reason()
                  + ". Here Skep reads files, as in SELECT items FROM '@source/path' [WHERE ...] [LIMIT n]."
                  + " To count, sort, join or copy tables, use an engine",
              e.line(),
              e.column());
    }
    return new SourceQuery(
        statement(table, List.of(), select, query.location, query.reading()),
        query.limit == null ? null : NumberUtils.toLong(query.limit.getText(), Long.MAX_VALUE));
  }

  static QueryContext query(String sql) {
    return CopyInto.parseQuery(sql, name -> EnumUtils.isValidEnumIgnoreCase(Option.class, name));
  }

  private static CopyStatement statement(
      TableKey table,
      List<String> columns,
      SelectList select,
      StringContext location,
      List<ReadingContext> clauses) {
    ReadingContext picking = once(clauses, it -> it.regex != null || !it.files.isEmpty());
    StringContext formatName = once(clauses, it -> it.format != null).format;
    FileFormat format = formatName == null ? null : format(formatName);
    CopyOptions options =
        OptionList.read(clauses.stream().flatMap(it -> it.option().stream()).toList(), format);
    return new CopyStatement(
        table,
        columns,
        select,
        location(location),
        files(picking.files),
        picking.regex == null ? null : regex(picking.regex),
        format,
        fitted(options, columns, select, location.start));
  }

  /** The options as they apply to this column list and SELECT. */
  static CopyOptions fitted(
      CopyOptions options, List<String> columns, SelectList select, Token place) {
    if (options.evolves() && (!select.hasStar() || !columns.isEmpty())) {
      throw StatementException.at(
          place,
          "ON_COLUMN_MISMATCH 'evolve' takes all of a file's columns, so it goes with no column list, and only with a SELECT that has *");
    }
    // The files decide the columns, so their numbers are expected to arrive whole.
    return options.evolves() && !select.converts()
        ? options.withDefault(Option.ON_ROUNDING, "error")
        : options;
  }

  /** A query's clauses may stand before its WHERE and LIMIT, or after them. */
  private static ReadingContext once(List<ReadingContext> places, Predicate<ReadingContext> has) {
    List<ReadingContext> found = places.stream().filter(has).toList();
    if (found.size() > 1) {
      throw StatementException.at(found.get(1).start, "this clause is given twice");
    }
    return found.isEmpty() ? places.get(0) : found.get(0);
  }

  private static TableKey table(NameContext name) {
    if (name.identifier().size() > 3) {
      throw StatementException.at(
          name.start, "a name has at most the parts catalog.database.table");
    }
    return TableKey.fromParts(
        name.identifier().stream().map(CopyInto::spelling).toList(),
        new DatabaseKey(Names.DEFAULT_CATALOG, Names.DEFAULT_DATABASE));
  }

  private static List<String> columns(List<IdentifierContext> identifiers) {
    Set<String> names = new LinkedHashSet<>();
    for (IdentifierContext identifier : identifiers) {
      SelectList.addOnce(names, CopyInto.spelling(identifier), identifier.start);
    }
    return List.copyOf(names);
  }

  /** The message leaves the text out, since a URI may hold a password. */
  private static String location(StringContext string) {
    String location = CopyInto.string(string);
    if (!location.startsWith("@")) {
      throw StatementException.at(
          string.start,
          "a location is written '@source/path', since nothing outside the sources is read."
              + " SHOW SOURCES lists them");
    }
    return location;
  }

  private static List<String> files(List<StringContext> files) {
    if (files.size() > MAX_FILES) {
      throw StatementException.at(
          files.get(MAX_FILES).start,
          "FILES may name at most %d files. Name their directory, or use REGEX",
          MAX_FILES);
    }
    return files.stream().map(CopyInto::string).toList();
  }

  private static String regex(StringContext string) {
    String regex = CopyInto.string(string);
    if (regex.length() > MAX_REGEX_LENGTH) {
      throw StatementException.at(
          string.start, "REGEX cannot be used: it is longer than %d characters", MAX_REGEX_LENGTH);
    }
    try {
      BoundedRegex.compile(regex);
      return regex;
    } catch (PatternSyntaxException e) {
      throw StatementException.at(
          string.start, "REGEX cannot be used: %s. Its syntax is RE2's", e.getDescription());
    }
  }

  private static FileFormat format(StringContext string) {
    String name = CopyInto.string(string);
    FileFormat format = EnumUtils.getEnumIgnoreCase(FileFormat.class, name);
    if (format == null) {
      String known =
          FileFormat.anyOf(it -> Stream.of("'" + it.name().toLowerCase(Locale.ROOT) + "'"));
      throw StatementException.at(
          string.start, "FILE_FORMAT must be %s, not '%s'", known, Names.abbreviate(name));
    }
    return format;
  }
}
