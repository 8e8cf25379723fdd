package io.skep.server.statement;

import io.skep.core.auth.access.Access;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.table.TableRules;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.core.operations.TableReads;
import io.skep.infoschema.query.QueryResult;
import io.skep.sql.SqlText;
import io.skep.sql.grammar.StatementParser.AddConstraintContext;
import io.skep.sql.grammar.StatementParser.AlterColumnsContext;
import io.skep.sql.grammar.StatementParser.ColumnChangeContext;
import io.skep.sql.grammar.StatementParser.ColumnContext;
import io.skep.sql.grammar.StatementParser.DropConstraintContext;
import io.skep.sql.grammar.StatementParser.NameContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;

/** ALTER TABLE, which adds and drops constraints. It never touches an Iceberg schema. */
record ConstraintStatements(Access access, Constraints constraints, TableReads tableReads) {

  QueryResult add(Caller caller, AddConstraintContext statement) {
    return add(caller, statement.name(), declared -> declared.add(statement.tableConstraint()));
  }

  /**
   * Hive's way to add a NOT NULL or a DEFAULT, which repeats the column's name and type. Empty if
   * the statement does more than that.
   */
  Optional<QueryResult> addToColumn(Caller caller, AlterColumnsContext statement) {
    ColumnChangeContext clause = statement.columnChange();
    ColumnContext column = clause.column();
    if (column == null
        || clause.position() != null
        || column.columnOption().isEmpty()
        || column.columnOption().stream().anyMatch(option -> option.columnConstraint() == null)) {
      return Optional.empty();
    }
    String name = SqlText.identifier(column.identifier());
    Table table = tableReads.get(caller, ObjectNames.table(statement.name()));
    boolean repeats =
        SqlText.parts(clause.target).equals(List.of(name))
            && TableRules.allColumns(table).stream()
                .filter(field -> field.getName().equals(name))
                .anyMatch(
                    it -> it.getType().replace(" ", "").equalsIgnoreCase(column.type().getText()));
    return repeats
        ? Optional.of(add(caller, statement.name(), declared -> declared.add(column)))
        : Optional.empty();
  }

  QueryResult drop(Caller caller, DropConstraintContext statement) {
    TableKey key = ObjectNames.table(statement.name());
    String name = SqlText.identifier(statement.identifier());
    // IF EXISTS excuses a missing constraint, and not a missing table.
    tableReads.get(caller, key);
    return IfExists.unless(
        statement.ifExists(),
        Failure.INVALID_OBJECT,
        () -> {
          constraints.drop(caller, key, name);
          return QueryResult.done(
              "Dropped constraint "
                  + SqlText.quoteName(name)
                  + " from "
                  + ObjectNames.write(key)
                  + ".");
        });
  }

  private QueryResult add(Caller caller, NameContext name, Consumer<DeclaredConstraints> declare) {
    TableKey key = ObjectNames.table(name);
    ObjectNames.requireWritable(key.database(), name);
    Table table = tableReads.get(caller, key);
    DeclaredConstraints declared =
        new DeclaredConstraints(
            access,
            constraints,
            caller,
            key,
            TableRules.allColumns(table).stream().map(FieldSchema::getName).toList());
    declare.accept(declared);
    constraints.add(caller, declared.toThrift());
    return QueryResult.done("Added the constraint to " + ObjectNames.write(key) + ".")
        .withNotices(declared.notices());
  }
}
