package io.skep.server.statement;

import io.skep.core.auth.access.Access;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.model.Caller;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKey;
import io.skep.iceberg.IcebergTypes;
import io.skep.infoschema.query.QueryResult;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.ColumnActionContext;
import io.skep.sql.grammar.StatementParser.ColumnChangeContext;
import io.skep.sql.grammar.StatementParser.ColumnContext;
import io.skep.sql.grammar.StatementParser.ColumnOptionContext;
import io.skep.sql.grammar.StatementParser.CommentOnContext;
import io.skep.sql.grammar.StatementParser.NameContext;
import io.skep.sql.grammar.StatementParser.NewColumnContext;
import io.skep.sql.grammar.StatementParser.PositionContext;
import io.skep.upkeep.alter.SchemaChange;
import io.skep.upkeep.alter.SchemaChanges;
import io.skep.upkeep.query.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The forms of ALTER TABLE that change an Iceberg table's columns. */
record ColumnStatements(
    Settings settings, Access access, Constraints constraints, SchemaChanges schemas) {
  QueryResult alter(Caller caller, NameContext table, ColumnChangeContext clause) {
    TableKey key = ObjectNames.writableTable(table);
    Optional<Token> validate = DeclaredConstraints.validateIn(clause);
    if (validate.isPresent()) {
      throw StatementException.at(
          validate.get(), "change the column without VALIDATE, and then run VALIDATE CONSTRAINT");
    }
    return apply(caller, key, change -> new Reading(caller, key, change).apply(clause));
  }

  QueryResult comment(Caller caller, CommentOnContext statement) {
    List<String> parts = SqlText.parts(statement.name());
    TableKey key = tableOfColumn(statement.name());
    String comment = statement.string() == null ? null : SqlText.string(statement.string());
    return apply(
        caller,
        key,
        change ->
            change.comment(change.field(parts.subList(parts.size() - 1, parts.size())), comment));
  }

  /** The table of a name such as {@code db.t.c}. */
  static TableKey tableOfColumn(NameContext name) {
    List<String> parts = SqlText.parts(name);
    if (parts.size() < 2 || parts.size() > 4) {
      throw StatementException.at(
          name.start, "a column's name is [[catalog.]database.]table.column");
    }
    return TableKey.fromParts(parts.subList(0, parts.size() - 1), ObjectNames.DEFAULT_DATABASE);
  }

  private QueryResult apply(Caller caller, TableKey key, Consumer<SchemaChange> statement) {
    return AlterStatements.altered(key)
        .withNotices(schemas.apply(caller, key, new Deadline(settings), statement));
  }

  /** Reads one statement against one version of the table. */
  private final class Reading {
    private final Caller caller;
    private final TableKey key;
    private final SchemaChange change;
    private final IcebergTypes types = new IcebergTypes();

    Reading(Caller caller, TableKey key, SchemaChange change) {
      this.caller = caller;
      this.key = key;
      this.change = change;
    }

    void apply(ColumnChangeContext clause) {
      if (!clause.newColumn().isEmpty()) {
        add(clause.newColumn(), clause.ifNotExists() != null);
      } else if (!clause.dropped.isEmpty()) {
        clause.dropped.forEach(name -> drop(SqlText.parts(name), clause));
      } else if (clause.newName != null) {
        change.rename(
            change.field(SqlText.parts(clause.target)), IcebergTypes.name(clause.newName));
      } else if (clause.column() != null) {
        redefine(SqlText.parts(clause.target), clause.column(), clause.position());
      } else {
        act(SqlText.parts(clause.target), clause.columnAction());
      }
      types.notices().forEach(change::notice);
    }

    private void add(List<NewColumnContext> all, boolean ifNotExists) {
      List<NewColumnContext> added = new ArrayList<>();
      for (NewColumnContext one : all) {
        List<String> path = new ArrayList<>(parentOf(one));
        path.add(SqlText.identifier(one.column().identifier()));
        if (ifNotExists && Columns.find(change.schema(), path).isPresent()) {
          change.notice("The column %s exists already.".formatted(String.join(".", path)));
        } else {
          added.add(one);
        }
      }
      DeclaredConstraints declared =
          declare(
              added.stream()
                  .filter(it -> it.identifier().isEmpty())
                  .map(it -> SqlText.identifier(it.column().identifier())),
              null);
      for (NewColumnContext one : added) {
        if (one.identifier().isEmpty()) {
          declared.add(one.column());
        } else if (hasConstraint(one.column())) {
          throw StatementException.at(
              one.start, "a nested field cannot be added with a constraint");
        }
      }
      constrain(declared);
      for (NewColumnContext one : added) {
        ColumnContext column = one.column();
        boolean required =
            one.identifier().isEmpty()
                && declared.requiredColumns().contains(SqlText.identifier(column.identifier()));
        NestedField field =
            types.field(
                column.identifier(), column.type(), !required, commentOf(column).orElse(null));
        move(change.add(parentOf(one), field), one.position());
      }
      if (declared.toThrift().getDefaultConstraintsSize() > 0) {
        change.notice("A DEFAULT fills the rows of later loads. Earlier rows have NULL.");
      }
    }

    private void drop(List<String> path, ColumnChangeContext clause) {
      if (clause.ifExists() != null && Columns.find(change.schema(), path).isEmpty()) {
        change.notice("There is no column %s.".formatted(String.join(".", path)));
      } else {
        change.drop(change.field(path), clause.cascade != null);
      }
    }

    /** Hive's and Dremio's form, which gives the column's new name and its type. */
    private void redefine(
        List<String> path, ColumnContext column, @Nullable PositionContext position) {
      NestedField field = hasConstraint(column) ? change.column(path) : change.field(path);
      String name = IcebergTypes.name(column.identifier());
      change.retype(field, types.read(column.type()));
      if (!name.equalsIgnoreCase(field.name())) {
        change.rename(field, name);
      }
      commentOf(column).ifPresent(comment -> change.comment(field, comment));
      move(change.nameOf(field), position);
      DeclaredConstraints declared = declare(Stream.of(name), field);
      declared.add(column);
      if (declared.toThrift().getDefaultConstraintsSize() > 0) {
        change.dropDefault(field);
      }
      constrain(declared);
    }

    private void act(List<String> path, ColumnActionContext action) {
      boolean constrains = action.set != null;
      NestedField field = constrains ? change.column(path) : change.field(path);
      DeclaredConstraints declared = declare(Stream.of(), null);
      String name = field.name().toLowerCase(Locale.ROOT);
      if (action.defaultValue != null) {
        change.dropDefault(field);
        if (constrains) {
          declared.addDefault(name, action.sum());
        }
      } else if (action.notNull != null && !constrains) {
        change.dropNotNull(field);
      } else if (action.notNull != null && change.setNotNull(field)) {
        declared.addNotNull(name);
      }
      if (action.type() != null) {
        change.retype(field, types.read(action.type()));
      }
      if (action.string() != null) {
        change.comment(field, SqlText.string(action.string()));
      }
      move(change.nameOf(field), action.position());
      constrain(declared);
    }

    private void move(String name, @Nullable PositionContext position) {
      if (position != null) {
        change.move(
            name, position.identifier() == null ? null : SqlText.identifier(position.identifier()));
      }
    }

    /** For constraints on the columns as they will be: with the new names, and without the old. */
    private DeclaredConstraints declare(Stream<String> newNames, @Nullable NestedField replaced) {
      Stream<String> kept =
          change.schema().columns().stream()
              .filter(column -> !column.equals(replaced))
              .map(column -> column.name().toLowerCase(Locale.ROOT));
      return new DeclaredConstraints(
          access, constraints, caller, key, Stream.concat(kept, newNames).toList());
    }

    private void constrain(DeclaredConstraints declared) {
      change.constrain(declared.toThrift());
      declared.notices().forEach(change::notice);
    }
  }

  private static List<String> parentOf(NewColumnContext column) {
    return column.identifier().stream().map(SqlText::identifier).toList();
  }

  private static boolean hasConstraint(ColumnContext column) {
    return column.columnOption().stream().anyMatch(option -> option.columnConstraint() != null);
  }

  private static Optional<String> commentOf(ColumnContext column) {
    return Clauses.text(column.columnOption(), ColumnOptionContext::string, "COMMENT");
  }
}
