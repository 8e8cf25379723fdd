package io.skep.copy.rule;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLCheckConstraint;
import org.apache.hadoop.hive.metastore.api.SQLDefaultConstraint;
import org.apache.hadoop.hive.metastore.api.SQLNotNullConstraint;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What a table demands of the rows of one load, and what it puts where a file has nothing. Of the
 * keys, only a primary key's ban on NULL plays a part, and disabled constraints play none. Safe for
 * several threads.
 */
public final class RowRules {
  private final Fields columns;
  private final Functions functions;
  private final Function<ZoneId, Functions> functionsByZone;
  private final List<Required> required = new ArrayList<>();
  private final Set<Integer> constrained = new LinkedHashSet<>();
  private final List<Check> checks = new ArrayList<>();
  private final Map<Integer, Filler> defaultsById = new HashMap<>();

  /** Fails, naming the constraint, if an enabled one cannot be evaluated. */
  public RowRules(Schema schema, SQLAllTableConstraints constraints, Caller caller, Instant now) {
    this.columns = new Fields(schema.columns());
    this.functionsByZone = zone -> new Functions(now.truncatedTo(ChronoUnit.MICROS), caller, zone);
    this.functions = functionsByZone.apply(ZoneOffset.UTC);
    Map<Integer, String> notNull = new HashMap<>();
    for (SQLNotNullConstraint one : orNone(constraints.getNotNullConstraints())) {
      String name = one.getNn_name();
      if (one.isEnable_cstr()) {
        compile(
            "NOT NULL",
            name,
            () -> notNull.put(position(one.getColumn_name()), "NOT NULL constraint " + name));
      }
    }
    for (SQLPrimaryKey one : orNone(constraints.getPrimaryKeys())) {
      String name = requireNonNullElse(one.getPk_name(), "");
      if (one.isEnable_cstr()) {
        compile(
            "PRIMARY KEY",
            name,
            () ->
                notNull.putIfAbsent(
                    position(one.getColumn_name()), "PRIMARY KEY constraint " + name));
      }
    }
    constrained.addAll(notNull.keySet());
    for (int i = 0; i < columns.size(); i++) {
      Required.of(i, columns.get(i).name(), columns.get(i), notNull.get(i))
          .ifPresent(required::add);
    }
    for (SQLCheckConstraint one : orNone(constraints.getCheckConstraints())) {
      if (one.isEnable_cstr()) {
        compile("CHECK", one.getDc_name(), () -> addCheck(one));
      }
    }
    for (SQLDefaultConstraint one : orNone(constraints.getDefaultConstraints())) {
      if (one.isEnable_cstr()) {
        compile("DEFAULT", one.getDc_name(), () -> addDefault(one));
      }
    }
  }

  /** The column that a constraint means by this name. */
  public static Optional<Types.NestedField> column(Schema schema, String name) {
    int index = new Fields(schema.columns()).indexOf(name);
    return index < 0 ? Optional.empty() : Optional.of(schema.columns().get(index));
  }

  /** The column's DEFAULT, or else its Iceberg write default, or else NULL. */
  public Filler defaultOf(Types.NestedField column) {
    return defaultsById.getOrDefault(column.fieldId(), Filler.writeDefault(column));
  }

  /** The columns whose values the constraints look at. */
  public List<Types.NestedField> constrainedColumns() {
    return constrained.stream().map(columns::get).toList();
  }

  /** Rejects the rows that break a rule. The batch has the table's columns, in their order. */
  public void check(Batch batch) {
    for (Required column : required) {
      column.apply(batch);
    }
    for (Check check : checks) {
      check.apply(batch);
    }
  }

  /** For the load's SELECT, which has the same user and time. */
  public SelectCompiler selectCompiler(CopyOptions options) {
    return new SelectCompiler(functionsByZone.apply(options.timeZone()), options);
  }

  private void addCheck(SQLCheckConstraint check) {
    List<String> qualifiers =
        Stream.of(check.getTable_db(), check.getTable_name()).filter(Objects::nonNull).toList();
    ExpressionCompiler compiler = new ExpressionCompiler(columns, qualifiers, functions);
    String text = requireNonNullElse(check.getCheck_expression(), "");
    Expr condition = Logic.condition(compiler.compile(text));
    int own = columns.indexOf(requireNonNullElse(check.getColumn_name(), ""));
    Map<Integer, String> shown = new LinkedHashMap<>();
    compiler.usedColumns().stream()
        .sorted(Comparator.comparing(column -> column != own))
        .forEach(column -> shown.put(column, columns.get(column).name()));
    constrained.addAll(shown.keySet());
    checks.add(new Check(check.getDc_name(), text, condition, shown));
  }

  private void addDefault(SQLDefaultConstraint constraint) {
    Types.NestedField column = columns.get(position(constraint.getColumn_name()));
    Expr value =
        new ExpressionCompiler(new Fields(List.of()), List.of(), functions)
            .compile(requireNonNullElse(constraint.getDefault_value(), ""));
    Filler filler = Defaults.filler(constraint.getDc_name(), value, column.type());
    if (defaultsById.put(column.fieldId(), filler) != null) {
      throw new Unevaluable("the column " + column.name() + " has another DEFAULT too");
    }
  }

  private int position(@Nullable String column) {
    int index = column == null ? -1 : columns.indexOf(column);
    if (index < 0) {
      throw new Unevaluable(
          column == null ? "it names no column" : "the table has no column " + column);
    }
    return index;
  }

  private static void compile(String kind, String name, Runnable compiler) {
    try {
      compiler.run();
    } catch (Unevaluable e) {
      throw Failure.INVALID_INPUT.because(
          "The %s constraint %s cannot be evaluated: %s. To load this table, drop the constraint or declare it DISABLE",
          kind, name, e.getMessage());
    }
  }

  private static <T> List<T> orNone(@Nullable List<T> constraints) {
    return requireNonNullElse(constraints, List.of());
  }
}
