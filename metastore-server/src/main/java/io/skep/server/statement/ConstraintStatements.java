package io.skep.server.statement;

import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKey;
import io.skep.core.operations.TableReads;
import io.skep.iceberg.EntryKind;
import io.skep.infoschema.query.QueryResult;
import io.skep.sql.SqlText;
import io.skep.sql.grammar.StatementParser.DropConstraintContext;
import io.skep.sql.grammar.StatementParser.NameContext;
import io.skep.sql.grammar.StatementParser.StatementContext;
import io.skep.upkeep.alter.PrimaryKeys;
import io.skep.upkeep.alter.SchemaChanges;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;

/**
 * ALTER TABLE, which adds and drops constraints. Only an enabled primary key touches an Iceberg
 * table's schema. An addition with VALIDATE is a job instead.
 */
record ConstraintStatements(
    Settings settings,
    Constraints constraints,
    TableReads tableReads,
    AddedConstraints additions,
    SchemaChanges schemas) {

  QueryResult add(Caller caller, NameContext name, StatementContext statement) {
    TableKey key = ObjectNames.writableTable(name);
    DeclaredConstraints declared = additions.read(caller, key, statement);
    SQLAllTableConstraints added = declared.toThrift();
    List<String> notices = List.of();
    if (!PrimaryKeys.columnsIn(added).isEmpty() && isIceberg(caller, key)) {
      constraints.tryAdding(caller, added);
      notices = schemas.apply(caller, key, new Deadline(settings), it -> it.constrain(added));
    } else {
      constraints.add(caller, added);
    }
    return QueryResult.done("Added the constraint to " + ObjectNames.write(key) + ".")
        .withNotices(declared.notices())
        .withNotices(notices);
  }

  QueryResult drop(Caller caller, DropConstraintContext statement) {
    TableKey key = ObjectNames.table(statement.name());
    String name =
        statement.identifier() == null
            ? primaryKeyOf(caller, key)
            : SqlText.identifier(statement.identifier());
    // IF EXISTS excuses a missing constraint, and not a missing table.
    boolean identifies =
        isIceberg(caller, key)
            && constraints.of(key).getPrimaryKeys().stream()
                .anyMatch(it -> it.isEnable_cstr() && it.getPk_name().equals(name));
    return IfExists.unless(
        statement.ifExists(),
        Failure.INVALID_OBJECT,
        () -> {
          if (identifies) {
            schemas.apply(caller, key, new Deadline(settings), it -> it.dropConstraint(name));
          } else {
            constraints.drop(caller, key, name);
          }
          return QueryResult.done(
              "Dropped constraint "
                  + SqlText.quoteName(name)
                  + " from "
                  + ObjectNames.write(key)
                  + ".");
        });
  }

  private String primaryKeyOf(Caller caller, TableKey key) {
    return constraints.of(tableReads.stored(caller, key).key()).getPrimaryKeys().stream()
        .map(SQLPrimaryKey::getPk_name)
        .findFirst()
        .orElseThrow(() -> Failure.INVALID_OBJECT.because("%s has no primary key", key));
  }

  private boolean isIceberg(Caller caller, TableKey key) {
    return EntryKind.TABLE.holds(tableReads.stored(caller, key));
  }
}
