package io.skep.server.statement;

import io.skep.core.auth.access.Access;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.table.TableRules;
import io.skep.core.model.Caller;
import io.skep.core.model.TableKey;
import io.skep.core.operations.TableReads;
import io.skep.sql.SqlText;
import io.skep.sql.grammar.StatementParser.AddConstraintContext;
import io.skep.sql.grammar.StatementParser.AlterColumnsContext;
import io.skep.sql.grammar.StatementParser.ColumnChangeContext;
import io.skep.sql.grammar.StatementParser.ColumnContext;
import io.skep.sql.grammar.StatementParser.StatementContext;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;

/** Reads the statements that do nothing but add constraints to a table. */
record AddedConstraints(Access access, Constraints constraints, TableReads tableReads) {

  /** Whether it is Hive's way to add a NOT NULL or a DEFAULT, which repeats a name and a type. */
  boolean onlyConstrains(Caller caller, AlterColumnsContext statement) {
    ColumnChangeContext clause = statement.columnChange();
    ColumnContext column = clause.column();
    if (column == null
        || clause.position() != null
        || column.columnOption().isEmpty()
        || column.columnOption().stream().anyMatch(option -> option.columnConstraint() == null)) {
      return false;
    }
    String name = SqlText.identifier(column.identifier());
    Table table = tableReads.get(caller, ObjectNames.table(statement.name()));
    return SqlText.parts(clause.target).equals(List.of(name))
        && TableRules.allColumns(table).stream()
            .filter(field -> field.getName().equals(name))
            .anyMatch(
                it -> it.getType().replace(" ", "").equalsIgnoreCase(column.type().getText()));
  }

  /** For an ADD of a constraint, or a statement that {@link #onlyConstrains}. */
  DeclaredConstraints read(Caller caller, TableKey key, StatementContext statement) {
    List<String> columns =
        TableRules.allColumns(tableReads.get(caller, key)).stream()
            .map(FieldSchema::getName)
            .toList();
    DeclaredConstraints declared =
        new DeclaredConstraints(access, constraints, caller, key, columns);
    if (statement instanceof AddConstraintContext add) {
      declared.add(add.tableConstraint());
    } else {
      declared.add(((AlterColumnsContext) statement).columnChange().column());
    }
    return declared;
  }
}
