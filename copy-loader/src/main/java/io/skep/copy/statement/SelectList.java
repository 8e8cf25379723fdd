package io.skep.copy.statement;

import io.skep.core.model.Names;
import io.skep.iceberg.IcebergTypes;
import io.skep.sql.CopyInto;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import io.skep.sql.grammar.CopyIntoParser.ConstantContext;
import io.skep.sql.grammar.CopyIntoParser.ConvertedContext;
import io.skep.sql.grammar.CopyIntoParser.FileNameContext;
import io.skep.sql.grammar.CopyIntoParser.GroupedContext;
import io.skep.sql.grammar.CopyIntoParser.ItemContext;
import io.skep.sql.grammar.CopyIntoParser.NamedContext;
import io.skep.sql.grammar.CopyIntoParser.NumberedContext;
import io.skep.sql.grammar.CopyIntoParser.OperandContext;
import io.skep.sql.grammar.CopyIntoParser.SelectContext;
import io.skep.sql.grammar.CopyIntoParser.TypeContext;
import io.skep.sql.grammar.CopyIntoParser.TypedConstantContext;
import io.skep.sql.grammar.CopyIntoParser.ValueContext;
import io.skep.sql.grammar.CopyIntoParser.WhereContext;
import io.skep.sql.grammar.CopyIntoParser.WholeItemContext;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** The items of {@code FROM (SELECT ...)}, and the columns that they go to. */
record SelectList(List<String> columns, List<Selected> items) {
  private static final int MAX_CHAINED_CASTS = 8;

  /** Elsewhere these are functions. Taken for columns, they would be NULL in a JSON file. */
  private static final String VALUE_WORDS =
      "(?i)current_(date|time|timestamp|user)|localtime(stamp)?";

  /**
   * @param listed the statement's column list, which aliases stand in for if it is empty
   */
  static SelectList of(SelectContext select, List<String> listed) {
    if (select.clause() != null) {
      throw StatementException.at(
          select.clause().start,
          "%s is not supported in COPY INTO, which loads every row of its files",
          Names.abbreviate(SqlText.source(select.clause())));
    }
    return of(select.item(), listed, select.start);
  }

  /** For a SELECT that makes its own columns. */
  static SelectList ofQuery(List<ItemContext> items, @Nullable WhereContext where) {
    if (where != null) {
      throw StatementException.at(where.start, "WHERE is not supported");
    }
    return of(items, List.of(), items.get(0).start);
  }

  private static SelectList of(List<ItemContext> written, List<String> listed, Token start) {
    List<WholeItemContext> parsed = written.stream().map(SelectList::parse).toList();
    for (WholeItemContext item : parsed) {
      if (item.star != null) {
        if (parsed.size() > 1) {
          throw StatementException.at(item.star, "* must be the only item of the SELECT");
        }
        return new SelectList(listed, List.of());
      }
    }
    List<Selected> items = parsed.stream().map(item -> value(item.value())).toList();
    if (!listed.isEmpty() && listed.size() != items.size()) {
      throw StatementException.at(
          start,
          "the column list has %d names, but the SELECT has %d items",
          listed.size(),
          items.size());
    }
    boolean byAlias = listed.isEmpty() && parsed.stream().anyMatch(item -> item.alias != null);
    return new SelectList(byAlias ? names(parsed, items) : listed, items);
  }

  static void addOnce(Set<String> columns, String name, Token place) {
    if (!columns.add(name.trim())) {
      throw StatementException.at(place, "the column %s is given twice", Names.abbreviate(name));
    }
  }

  private static WholeItemContext parse(ItemContext item) {
    return CopyInto.parseItem(item).orElseThrow(() -> unsupported(item));
  }

  private static List<String> names(List<WholeItemContext> parsed, List<Selected> items) {
    Set<String> names = new LinkedHashSet<>();
    for (int i = 0; i < items.size(); i++) {
      WholeItemContext item = parsed.get(i);
      String name = item.alias == null ? ownName(items.get(i)) : CopyInto.spelling(item.alias);
      if (name == null) {
        throw StatementException.at(
            item.start,
            "other items name their columns with AS, so %s needs AS and a column too",
            Names.abbreviate(SqlText.source(item.value())));
      }
      addOnce(names, name, item.start);
    }
    return List.copyOf(names);
  }

  private static @Nullable String ownName(Selected item) {
    if (item instanceof Selected.Cast cast) {
      return ownName(cast.value());
    }
    return item instanceof Selected.Named named ? named.name() : null;
  }

  private static Selected value(ValueContext value) {
    if (value.type().size() > MAX_CHAINED_CASTS) {
      throw StatementException.at(
          value.start, "at most %d casts may follow a value", MAX_CHAINED_CASTS);
    }
    Selected result = operand(value.operand());
    for (TypeContext type : value.type()) {
      result = cast(result, type);
    }
    return result;
  }

  private static Selected operand(OperandContext operand) {
    if (operand instanceof NamedContext named) {
      if (named.getText().matches(VALUE_WORDS)) {
        throw unsupported(named);
      }
      return new Selected.Named(CopyInto.spelling(named.identifier()));
    } else if (operand instanceof NumberedContext numbered) {
      return numbered(numbered.start);
    } else if (operand instanceof FileNameContext) {
      return new Selected.FileName();
    } else if (operand instanceof ConstantContext constant) {
      return new Selected.Constant(OptionList.text(constant.literal()));
    } else if (operand instanceof TypedConstantContext typed) {
      return cast(new Selected.Constant(CopyInto.string(typed.string())), typed.type());
    } else if (operand instanceof ConvertedContext converted) {
      return cast(value(converted.value()), converted.type());
    } else if (operand instanceof GroupedContext grouped) {
      return value(grouped.value());
    }
    return new Selected.Constant(null);
  }

  private static Selected numbered(Token token) {
    if (!token.getText().matches("\\$0*[1-9]\\d{0,5}")) {
      throw StatementException.at(token, "fields are numbered from $1 to $999999");
    }
    return new Selected.Numbered(Integer.parseInt(token.getText().substring(1)));
  }

  private static Selected cast(Selected value, TypeContext type) {
    try {
      return new Selected.Cast(value, new IcebergTypes().read(Statements.parseType(type)));
    } catch (StatementException e) {
      // Text such as "a LIKE 'x'" looks like a typed literal, and "a::int IS NULL" like a cast.
      throw e.isSyntaxError() ? unsupported(type.getParent()) : e;
    }
  }

  private static StatementException unsupported(ParserRuleContext expression) {
    return StatementException.at(
        expression.start,
        "the expression %s is not supported in COPY INTO. An item is a column's name, $n, a"
            + " literal, METADATA$FILENAME or a CAST of one, and may end in AS column",
        Names.abbreviate(SqlText.source(expression)));
  }
}
