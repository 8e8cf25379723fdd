package io.skep.copy.statement;

import io.skep.core.model.Names;
import io.skep.iceberg.IcebergTypes;
import io.skep.sql.CopyInto;
import io.skep.sql.LoadExpressions;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.Statements;
import io.skep.sql.grammar.CopyIntoParser.ConditionContext;
import io.skep.sql.grammar.CopyIntoParser.ConstantContext;
import io.skep.sql.grammar.CopyIntoParser.ConvertedContext;
import io.skep.sql.grammar.CopyIntoParser.FileNameContext;
import io.skep.sql.grammar.CopyIntoParser.GroupedContext;
import io.skep.sql.grammar.CopyIntoParser.ItemContext;
import io.skep.sql.grammar.CopyIntoParser.NamedContext;
import io.skep.sql.grammar.CopyIntoParser.NumberedContext;
import io.skep.sql.grammar.CopyIntoParser.OperandContext;
import io.skep.sql.grammar.CopyIntoParser.TypeContext;
import io.skep.sql.grammar.CopyIntoParser.TypedConstantContext;
import io.skep.sql.grammar.CopyIntoParser.ValueContext;
import io.skep.sql.grammar.CopyIntoParser.WholeItemContext;
import io.skep.sql.grammar.StatementParser;
import io.skep.sql.grammar.StatementParser.CastContext;
import io.skep.sql.grammar.StatementParser.ColumnNameContext;
import io.skep.sql.grammar.StatementParser.ExpressionContext;
import io.skep.sql.grammar.StatementParser.ParenthesizedContext;
import io.skep.sql.grammar.StatementParser.SelectorContext;
import io.skep.sql.grammar.StatementParser.SignedContext;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.Trees;
import org.jspecify.annotations.Nullable;

/** Reads one item of a load's SELECT, or its WHERE. */
public final class SelectItems {
  private static final int MAX_CHAINED_CASTS = 8;
  private static final int MAX_STEPS = 100;

  /** Elsewhere these are functions. Taken for columns, they would be NULL in a JSON file. */
  private static final String VALUE_WORDS =
      "(?i)current_(date|time|timestamp|user)|localtime(stamp)?";

  private SelectItems() {}

  /** What a name in an expression stands for. Null if it is a function without parentheses. */
  public static @Nullable Selected meaning(ColumnNameContext name) {
    String word = name.getText().toUpperCase(Locale.ROOT);
    if (word.startsWith("$")) {
      return numbered(name.start);
    }
    if (word.startsWith("METADATA$")) {
      return switch (word) {
        case "METADATA$FILENAME" -> new Selected.FileName();
        case "METADATA$FILE_ROW_NUMBER" -> new Selected.RowNumber();
        default ->
            throw StatementException.at(
                name.start,
                "there is no %s, only METADATA$FILENAME and METADATA$FILE_ROW_NUMBER",
                Names.abbreviate(word));
      };
    }
    return word.matches(VALUE_WORDS)
        ? null
        : new Selected.Named(SqlText.spelling(name.identifier()));
  }

  static SelectList.Item item(ItemContext written) {
    WholeItemContext item = CopyInto.parseItem(written).orElse(null);
    if (item != null && item.star != null) {
      return new SelectList.Item(new Selected.Star(), null, false);
    }
    Selected simple = item == null ? null : value(item.value());
    if (item != null && simple != null) {
      return item(simple, item.alias == null ? null : CopyInto.spelling(item.alias));
    }
    LoadExpressions.Aliased parsed = LoadExpressions.parse(written);
    return item(computed(parsed.expression()), parsed.alias());
  }

  static Selected.Computed condition(ConditionContext written) {
    return computed(LoadExpressions.parse(written));
  }

  private static SelectList.Item item(Selected value, @Nullable String alias) {
    return new SelectList.Item(value, alias == null ? ownName(value) : alias, alias != null);
  }

  private static Selected.Computed computed(ExpressionContext tree) {
    Set<Selected> uses = new LinkedHashSet<>();
    for (ParseTree part : Trees.getDescendants(tree)) {
      if (part instanceof ColumnNameContext name) {
        Optional.ofNullable(meaning(name)).ifPresent(uses::add);
      } else if (part instanceof SignedContext path && path.selector().size() > MAX_STEPS) {
        throw StatementException.at(path.start, "a path has at most %d steps", MAX_STEPS);
      } else if (part instanceof StatementParser.TypeContext type) {
        new IcebergTypes().read(type);
      }
    }
    return new Selected.Computed(tree, List.copyOf(uses));
  }

  private static @Nullable String ownName(Selected item) {
    if (item instanceof Selected.Cast cast) {
      return ownName(cast.value());
    }
    if (item instanceof Selected.Computed computed) {
      return lastName(computed.tree());
    }
    return item instanceof Selected.Named named ? named.name() : null;
  }

  /** The last name of a path, which may be cast. Null for any other expression. */
  private static @Nullable String lastName(ParseTree part) {
    if (part instanceof SignedContext path && path.sign == null) {
      for (int i = path.selector().size() - 1; i >= 0; i--) {
        SelectorContext step = path.selector(i);
        if (step.identifier() != null) {
          return SqlText.spelling(step.identifier());
        }
        if (step.expression() != null && textOf(step.expression()) != null) {
          return textOf(step.expression());
        }
      }
      return lastName(path.primary());
    }
    if (part instanceof ColumnNameContext name) {
      return meaning(name) instanceof Selected.Named named ? named.name() : null;
    }
    if (part instanceof CastContext cast) {
      return lastName(cast.expression());
    }
    if (part instanceof ParenthesizedContext inner) {
      return lastName(inner.expression());
    }
    return part.getChildCount() == 1 ? lastName(part.getChild(0)) : null;
  }

  private static @Nullable String textOf(ParseTree part) {
    if (part instanceof StatementParser.StringContext string) {
      return SqlText.string(string);
    }
    return part.getChildCount() == 1 ? textOf(part.getChild(0)) : null;
  }

  /** Null if it only looks like a column, a literal or a cast of one. */
  private static @Nullable Selected value(ValueContext value) {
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

  private static @Nullable Selected operand(OperandContext operand) {
    if (operand instanceof NamedContext named) {
      return named.getText().matches(VALUE_WORDS)
          ? null
          : new Selected.Named(CopyInto.spelling(named.identifier()));
    } else if (operand instanceof NumberedContext numbered) {
      return numbered(numbered.start);
    } else if (operand instanceof FileNameContext) {
      return new Selected.FileName();
    } else if (operand instanceof ConstantContext constant) {
      return new Selected.Constant(
          OptionList.text(constant.literal()), constant.literal().string() != null);
    } else if (operand instanceof TypedConstantContext typed) {
      return cast(new Selected.Constant(CopyInto.string(typed.string()), true), typed.type());
    } else if (operand instanceof ConvertedContext converted) {
      return cast(value(converted.value()), converted.type());
    } else if (operand instanceof GroupedContext grouped) {
      return value(grouped.value());
    }
    return new Selected.Constant(null, false);
  }

  private static Selected numbered(Token token) {
    if (!token.getText().matches("\\$0*[1-9]\\d{0,5}")) {
      throw StatementException.at(token, "fields are numbered from $1 to $999999");
    }
    return new Selected.Numbered(Integer.parseInt(token.getText().substring(1)));
  }

  private static @Nullable Selected cast(@Nullable Selected value, TypeContext type) {
    try {
      return value == null
          ? null
          : new Selected.Cast(value, new IcebergTypes().read(Statements.parseType(type)));
    } catch (StatementException e) {
      // Text such as "a LIKE 'x'" looks like a typed literal, and "a::int IS NULL" like a cast.
      if (e.isSyntaxError()) {
        return null;
      }
      throw e;
    }
  }
}
