package io.skep.copy.statement;

import static java.util.Objects.requireNonNull;

import io.skep.core.model.Names;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.CopyIntoParser.ItemContext;
import io.skep.sql.grammar.CopyIntoParser.SelectContext;
import io.skep.sql.grammar.CopyIntoParser.WhereContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** The items and the WHERE of a load's SELECT. */
public record SelectList(List<Item> items, Selected.@Nullable Computed where) {
  /** No SELECT, or a {@code SELECT *} without a WHERE. */
  public static final SelectList PLAIN = new SelectList(List.of(), null);

  /**
   * One item of the SELECT.
   *
   * @param name its alias, or else the last name of its column or path, if it is no more than that
   */
  public record Item(Selected value, @Nullable String name, boolean aliased) {
    public boolean isStar() {
      return value instanceof Selected.Star;
    }
  }

  /** Whether the load takes all records, and their columns by name. */
  public boolean isEmpty() {
    return items.isEmpty();
  }

  /** Whether it fills columns by the names in the file, as a plain load does. */
  public boolean hasStar() {
    return isEmpty() || items.stream().anyMatch(Item::isStar);
  }

  /** Whether an item is a CAST or an expression, and so may be meant to round. */
  public boolean converts() {
    return items.stream()
        .map(Item::value)
        .anyMatch(value -> value instanceof Selected.Cast || value instanceof Selected.Computed);
  }

  /** The items other than {@code *}. */
  public List<Item> others() {
    return items.stream().filter(item -> !item.isStar()).toList();
  }

  /** The WHERE, and then the items that are expressions. */
  public List<Selected.Computed> expressions() {
    return Stream.concat(Stream.ofNullable(where), items.stream().map(Item::value))
        .filter(Selected.Computed.class::isInstance)
        .map(Selected.Computed.class::cast)
        .toList();
  }

  /** For a COPY INTO with this column list, which may be empty. */
  static SelectList of(SelectContext select, List<String> listed) {
    ParserRuleContext rest = select.clause() == null ? select.limited() : select.clause();
    if (rest != null) {
      throw StatementException.at(
          rest.start,
          "%s is not supported in COPY INTO, whose SELECT ends with its WHERE",
          Names.abbreviate(SqlText.source(rest)));
    }
    SelectList list = ofQuery(select.item(), select.where());
    if (list.hasStar() || list.namesItsColumns(listed)) {
      list.requireNames(select.item());
    } else if (!listed.isEmpty() && listed.size() != list.items.size()) {
      throw StatementException.at(
          select.start,
          "the column list has %d names, but the SELECT has %d items",
          listed.size(),
          list.items.size());
    }
    return list;
  }

  /** For a SELECT that makes its own columns, whose items need no names. */
  static SelectList ofQuery(List<ItemContext> written, @Nullable WhereContext where) {
    List<Item> items = new ArrayList<>();
    for (ItemContext text : written) {
      Item item = SelectItems.item(text);
      if (item.isStar() && items.contains(item)) {
        throw StatementException.at(text.start, "* is given twice");
      }
      items.add(item);
    }
    return where == null && items.size() == 1 && items.get(0).isStar()
        ? PLAIN
        : new SelectList(items, where == null ? null : SelectItems.condition(where.condition()));
  }

  static void addOnce(Set<String> columns, String name, Token place) {
    if (!columns.add(name.trim())) {
      throw StatementException.at(place, "the column %s is given twice", Names.abbreviate(name));
    }
  }

  /** The statement's column list, which aliases stand in for if it is empty. */
  List<String> columns(List<String> listed) {
    return namesItsColumns(listed)
        ? items.stream().map(item -> requireNonNull(item.name()).trim()).toList()
        : listed;
  }

  /** Names each item after the column of its output. A {@code *} stands for those left over. */
  SelectList named(List<String> columns) {
    List<Item> named = new ArrayList<>();
    int next = 0;
    for (Item item : items) {
      named.add(item.isStar() ? item : new Item(item.value(), columns.get(next), true));
      next += item.isStar() ? columns.size() - items.size() + 1 : 1;
    }
    return new SelectList(named, where);
  }

  private boolean namesItsColumns(List<String> listed) {
    return listed.isEmpty() && !hasStar() && items.stream().anyMatch(Item::aliased);
  }

  void requireNames(List<ItemContext> written) {
    Set<String> names = new HashSet<>();
    for (int i = 0; i < items.size(); i++) {
      String name = items.get(i).name();
      if (name != null) {
        addOnce(names, name, written.get(i).start);
      } else if (!items.get(i).isStar()) {
        throw StatementException.at(
            written.get(i).start,
            "%s, so %s needs AS and a column too",
            hasStar() ? "* fills columns by name" : "other items name their columns with AS",
            Names.abbreviate(SqlText.source(written.get(i))));
      }
    }
  }
}
