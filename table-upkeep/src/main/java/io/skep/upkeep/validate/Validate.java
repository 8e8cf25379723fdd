package io.skep.upkeep.validate;

import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.model.TableKey;
import io.skep.iceberg.IcebergTables;
import io.skep.upkeep.job.JobContext;
import io.skep.upkeep.job.TableJob;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.jspecify.annotations.Nullable;

/**
 * VALIDATE TABLE, VALIDATE CONSTRAINT, and the adding of a constraint with VALIDATE.
 *
 * @param name of the one constraint to validate
 * @param addition gives the constraints to add, for a caller and the table's present name
 */
public record Validate(
    Constraints constraints,
    @Nullable String name,
    @Nullable BiFunction<Caller, TableKey, SQLAllTableConstraints> addition)
    implements TableJob {

  @Override
  public String operation() {
    return addition == null ? "VALIDATE" : "ADD CONSTRAINT";
  }

  /** It changes what engines may rely on, and its examples show rows. */
  @Override
  public List<Permission> permissions() {
    return List.of(Permission.ALTER, Permission.SELECT);
  }

  @Override
  public void check(Caller caller, StoredTable table) {
    IcebergTables.requireTable(table);
    if (addition != null) {
      constraints.tryAdding(caller, addition.apply(caller, table.key()));
    }
  }

  @Override
  public void run(JobContext context) {
    context.untilNotOvertaken(
        () -> {
          StoredTable stored = context.target().find();
          SQLAllTableConstraints added =
              addition == null
                  ? null
                  : addition.apply(context.target().caller().toBeChecked(), stored.key());
          new Validation(context, constraints, stored, name, added).run();
        });
  }
}
