package io.skep.server.statement;

import io.skep.core.auth.access.Access;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.model.Caller;
import io.skep.core.model.Names;
import io.skep.core.model.TableKey;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser;
import io.skep.sql.grammar.StatementParser.ColumnConstraintContext;
import io.skep.sql.grammar.StatementParser.ColumnContext;
import io.skep.sql.grammar.StatementParser.ColumnNameContext;
import io.skep.sql.grammar.StatementParser.ColumnOptionContext;
import io.skep.sql.grammar.StatementParser.FlagContext;
import io.skep.sql.grammar.StatementParser.IdentifierContext;
import io.skep.sql.grammar.StatementParser.ReferenceContext;
import io.skep.sql.grammar.StatementParser.TableConstraintContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.Trees;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLCheckConstraint;
import org.apache.hadoop.hive.metastore.api.SQLDefaultConstraint;
import org.apache.hadoop.hive.metastore.api.SQLForeignKey;
import org.apache.hadoop.hive.metastore.api.SQLNotNullConstraint;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.hadoop.hive.metastore.api.SQLUniqueConstraint;
import org.jspecify.annotations.Nullable;

/** Gathers the constraints that one statement declares on one table. */
final class DeclaredConstraints {
  private record Flags(boolean enable, boolean validate, boolean rely) {}

  /** A foreign key. It is resolved last, since it may refer to the table's own primary key. */
  private record Link(
      @Nullable String name, List<String> columns, ReferenceContext parent, Flags flags) {}

  private final Access access;
  private final Constraints constraints;
  private final Caller caller;
  private final TableKey table;
  private final Set<String> tableColumns;
  private final Map<TableKey, List<SQLPrimaryKey>> parentKeys = new HashMap<>();
  private final SQLAllTableConstraints all = new SQLAllTableConstraints();
  private final List<Link> links = new ArrayList<>();
  private final Set<String> required = new HashSet<>();
  private final Set<String> notices = new LinkedHashSet<>();

  DeclaredConstraints(
      Access access,
      Constraints constraints,
      Caller caller,
      TableKey table,
      List<String> tableColumns) {
    this.access = access;
    this.constraints = constraints;
    this.caller = caller;
    this.table = table;
    this.tableColumns = new LinkedHashSet<>(tableColumns);
  }

  /** The first VALIDATE among the flags of the statement's constraints. */
  static Optional<Token> validateIn(ParseTree statement) {
    return Trees.findAllRuleNodes(statement, StatementParser.RULE_flag).stream()
        .map(flag -> ((FlagContext) flag).start)
        .filter(word -> word.getText().equalsIgnoreCase("VALIDATE"))
        .findFirst();
  }

  void add(ColumnContext column) {
    List<String> own = List.of(existing(column.identifier()));
    for (ColumnOptionContext option : column.columnOption()) {
      ColumnConstraintContext one = option.columnConstraint();
      if (one != null) {
        add(
            one.kind,
            one.identifier(),
            own,
            one.sum() == null ? one.expression() : one.sum(),
            one.reference(),
            one.flag());
      }
    }
  }

  void add(TableConstraintContext one) {
    List<IdentifierContext> names = new ArrayList<>(one.identifier());
    names.remove(one.target);
    List<IdentifierContext> columns =
        one.columns() != null ? one.columns().identifier() : Stream.ofNullable(one.target).toList();
    add(
        one.kind,
        names.isEmpty() ? null : names.get(0),
        columns.stream().map(this::existing).toList(),
        one.sum() == null ? one.expression() : one.sum(),
        one.reference(),
        one.flag());
  }

  void addNotNull(String column) {
    addRule("NOT", null, column, null, flags(List.of(), true));
  }

  void addDefault(String column, ParserRuleContext value) {
    addRule("DEFAULT", null, column, value, flags(List.of(), true));
  }

  /** The columns with an enabled NOT NULL or primary key. */
  Set<String> requiredColumns() {
    return required;
  }

  List<String> notices() {
    return List.copyOf(notices);
  }

  SQLAllTableConstraints toThrift() {
    links.forEach(this::addForeignKey);
    links.clear();
    return all;
  }

  private void add(
      Token kindToken,
      @Nullable IdentifierContext identifier,
      List<String> columns,
      @Nullable ParserRuleContext expression,
      @Nullable ReferenceContext parent,
      List<FlagContext> flagWords) {
    String kind = kindToken.getText().toUpperCase(Locale.ROOT);
    String name = identifier == null ? null : SqlText.identifier(identifier);
    boolean key = expression == null && !kind.equals("NOT");
    Flags flags = flags(flagWords, !key);
    if (key && flags.enable()) {
      notices.add("Skep enforces the key on loads. Engines can still write rows that break it.");
    }
    if (kind.equals("PRIMARY") && flags.enable()) {
      required.addAll(columns);
    }
    if (parent != null) {
      links.add(new Link(name, columns, parent, flags));
    } else if (key) {
      addKey(kind.equals("UNIQUE"), name, columns, flags);
    } else if (columns.size() > 1) {
      throw StatementException.at(kindToken, "a NOT NULL constraint has one column");
    } else {
      addRule(kind, name, columns.isEmpty() ? null : columns.get(0), expression, flags);
    }
  }

  private void addKey(boolean unique, @Nullable String name, List<String> columns, Flags flags) {
    boolean enable = flags.enable();
    boolean rely = flags.rely();
    String catalog = table.catalog();
    String database = table.database().name();
    int position = 0;
    for (String column : columns) {
      position++;
      if (unique) {
        all.addToUniqueConstraints(
            new SQLUniqueConstraint(
                catalog,
                database,
                table.name(),
                column,
                position,
                name,
                enable,
                flags.validate(),
                rely));
      } else {
        SQLPrimaryKey key =
            new SQLPrimaryKey(
                database, table.name(), column, position, name, enable, flags.validate(), rely);
        key.setCatName(catalog);
        all.addToPrimaryKeys(key);
      }
    }
  }

  private void addRule(
      String kind,
      @Nullable String name,
      @Nullable String column,
      @Nullable ParserRuleContext expression,
      Flags flags) {
    String catalog = table.catalog();
    String database = table.database().name();
    boolean enable = flags.enable();
    boolean rely = flags.rely();
    if (expression == null) {
      all.addToNotNullConstraints(
          new SQLNotNullConstraint(
              catalog, database, table.name(), column, name, enable, flags.validate(), rely));
      if (enable && column != null) {
        required.add(column);
      }
      return;
    }
    checkColumns(expression, kind.equals("CHECK"));
    String text = SqlText.source(expression);
    if (kind.equals("CHECK")) {
      all.addToCheckConstraints(
          new SQLCheckConstraint(
              catalog, database, table.name(), column, text, name, enable, flags.validate(), rely));
    } else {
      all.addToDefaultConstraints(
          new SQLDefaultConstraint(
              catalog, database, table.name(), column, text, name, enable, flags.validate(), rely));
    }
  }

  private void addForeignKey(Link link) {
    TableKey parent = ObjectNames.table(link.parent().name(), table.database());
    if (!parent.catalog().equals(table.catalog())) {
      throw StatementException.at(link.parent().start, "a foreign key cannot leave its catalog");
    }
    List<String> referenced = referenced(link.parent(), parent);
    if (referenced.size() != link.columns().size()) {
      throw StatementException.at(
          link.parent().start,
          "the foreign key has the columns %s, and the key of %s has %s",
          link.columns(),
          ObjectNames.write(parent),
          referenced.isEmpty() ? "none" : referenced);
    }
    for (int i = 0; i < referenced.size(); i++) {
      SQLForeignKey key =
          new SQLForeignKey(
              parent.database().name(),
              parent.name(),
              referenced.get(i),
              table.database().name(),
              table.name(),
              link.columns().get(i),
              i + 1,
              0,
              0,
              link.name(),
              null,
              link.flags().enable(),
              link.flags().validate(),
              link.flags().rely());
      key.setCatName(table.catalog());
      all.addToForeignKeys(key);
    }
  }

  /** Without a column list, a foreign key means the primary key. */
  private List<String> referenced(ReferenceContext reference, TableKey parent) {
    if (reference.columns() != null) {
      return reference.columns().identifier().stream().map(SqlText::identifier).toList();
    }
    List<SQLPrimaryKey> key =
        parent.equals(table) && all.isSetPrimaryKeys()
            ? all.getPrimaryKeys()
            : parentKeys.computeIfAbsent(
                parent,
                it ->
                    constraints
                        .of(it.equals(table) ? it : access.visible(caller, it))
                        .getPrimaryKeys());
    return key.stream().map(SQLPrimaryKey::getColumn_name).toList();
  }

  private void checkColumns(ParseTree tree, boolean allowed) {
    if (tree instanceof ColumnNameContext column && !SqlText.isValueWord(column)) {
      if (!allowed) {
        throw StatementException.at(
            column.start, "a DEFAULT cannot name a column, such as %s", column.getText());
      }
      existing(column.identifier());
    }
    for (int i = 0; i < tree.getChildCount(); i++) {
      checkColumns(tree.getChild(i), allowed);
    }
  }

  private String existing(IdentifierContext identifier) {
    String column = SqlText.identifier(identifier);
    if (!tableColumns.contains(column)) {
      throw StatementException.at(
          identifier.start,
          "%s has no column %s. The metastore knows these: %s",
          ObjectNames.write(table),
          column,
          Names.abbreviate(String.join(", ", tableColumns)));
    }
    return column;
  }

  private static Flags flags(List<FlagContext> words, boolean enabledByDefault) {
    Map<String, Boolean> given = new HashMap<>();
    for (FlagContext word : words) {
      String text = word.getText().toUpperCase(Locale.ROOT);

      String flag =
          text.endsWith("RELY") ? "rely" : text.endsWith("VALIDATE") ? "validate" : "enable";
      if (given.put(flag, !text.startsWith("NO") && !text.equals("DISABLE")) != null) {
        throw StatementException.at(word.start, "%s repeats or contradicts an earlier word", text);
      }
    }
    return new Flags(
        given.getOrDefault("enable", enabledByDefault),
        given.getOrDefault("validate", false),
        given.getOrDefault("rely", false));
  }
}
