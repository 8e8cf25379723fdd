package io.skep.upkeep.alter;

import io.skep.core.catalog.constraint.ConstraintUses.Referrer;
import io.skep.core.catalog.constraint.ConstraintUses.Use;
import io.skep.core.catalog.constraint.ConstraintUses.Uses;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.iceberg.IcebergTypes;
import io.skep.upkeep.query.Columns;
import io.skep.upkeep.query.TableReader;
import io.skep.upkeep.query.TableReader.Nulls;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * One try at a statement's changes to the columns of an Iceberg table, and to their constraints.
 * Every field is one of {@link #schema}, which is the schema before the statement.
 */
public final class SchemaChange {
  private final StoredTable stored;
  private final BaseTable table;
  private final Schema schema;
  private final Uses uses;
  private final Function<Referrer, String> describe;
  private final Runnable checkWanted;
  private final UpdateSchema update;

  /** The last part of each new name, by the whole. */
  private final Map<String, String> newFields = new HashMap<>();

  private final Set<String> notices = new LinkedHashSet<>();
  private final List<String> removed = new ArrayList<>();
  private final Set<Integer> staleSpecs = new HashSet<>();
  private SQLAllTableConstraints added = new SQLAllTableConstraints();

  SchemaChange(
      StoredTable stored,
      BaseTable table,
      Uses uses,
      Function<Referrer, String> describe,
      Runnable checkWanted) {
    this.stored = stored;
    this.table = table;
    this.schema = table.schema();
    this.uses = uses;
    this.describe = describe;
    this.checkWanted = checkWanted;
    this.update = table.updateSchema();
  }

  public Schema schema() {
    return schema;
  }

  public NestedField field(List<String> path) {
    return Columns.require(stored.key(), schema, path);
  }

  /** The same, for a change that only a column of the table itself can have. */
  public NestedField column(List<String> path) {
    NestedField field = field(path);
    if (!isColumn(field)) {
      throw refusal("%s is a nested field, which cannot have a constraint", nameOf(field));
    }
    return field;
  }

  public void notice(String text) {
    notices.add(text);
  }

  /** The constraints may name the columns as the statement leaves them. */
  public void constrain(SQLAllTableConstraints constraints) {
    added = constraints;
  }

  /**
   * Adds a column, or a field to the struct at that path.
   *
   * @return the new field's name, for {@link #move}
   */
  public String add(List<String> parentPath, NestedField field) {
    String parent = parentPath.isEmpty() ? null : nameOf(structAt(parentPath));
    String name = claim(parent, field.name());
    if (field.isOptional()) {
      update.addColumn(parent, field.name(), field.type(), field.doc());
      return name;
    }
    if (branches().stream().anyMatch(TableReader::hasDataFiles)) {
      throw refusal(
          "%1$s would be NULL in the rows that the table has, even with a DEFAULT. Add it without that constraint. ALTER TABLE ... ADD NOT NULL (%1$s) then holds for later loads",
          name);
    }
    update.allowIncompatibleChanges();
    update.addRequiredColumn(parent, field.name(), field.type(), field.doc());
    return name;
  }

  /**
   * Moves a field within its struct.
   *
   * @param after the name of another field there, or null to put it first
   */
  public void move(String name, @Nullable String after) {
    if (after == null) {
      update.moveFirst(name);
      return;
    }
    String other = prefixOf(name) + after;
    update.moveAfter(name, newFields.containsKey(other) ? other : nameOf(field(List.of(other))));
  }

  public void rename(NestedField field, String name) {
    Integer parent = TypeUtil.indexParents(schema.asStruct()).get(field.fieldId());
    if (parent != null && !schema.findType(parent).isStructType()) {
      throw refusal("%s is part of a list or a map, and has no name of its own", nameOf(field));
    }
    if (!field.name().equalsIgnoreCase(name)) {
      claim(parent == null ? null : schema.findColumnName(parent), name);
    }
    update.renameColumn(nameOf(field), name);
  }

  public void retype(NestedField field, Type type) {
    String from = IcebergTypes.write(field.type());
    String to = IcebergTypes.write(type);
    if (from.equalsIgnoreCase(to)) {
      return;
    }
    if (!type.isPrimitiveType()
        || !TypeUtil.isPromotionAllowed(field.type(), type.asPrimitiveType())) {
      throw refusal(
          "%s cannot change from %s to %s. %s",
          nameOf(field),
          from,
          to,
          field.type().isNestedType()
              ? "Change the fields inside it, each by its own name"
              : "Iceberg can only widen an INT to a BIGINT, a FLOAT to a DOUBLE, and a DECIMAL to more digits of the same scale");
    }
    update.updateColumn(nameOf(field), type.asPrimitiveType());
  }

  public void comment(NestedField field, @Nullable String comment) {
    update.updateColumnDoc(nameOf(field), comment);
  }

  /**
   * Its constraints go with it. Other tables' foreign keys, and identifier fields that are not a
   * primary key's, go only in a cascade.
   */
  public void drop(NestedField field, boolean cascade) {
    ColumnRemoval removal = new ColumnRemoval(table, field, checkWanted);
    Set<Integer> ids = Columns.idsIn(field);
    boolean mayLoseIdentity = cascade;
    for (Use use : usesOf(ids)) {
      mayLoseIdentity |= use.isPrimaryKey();
      if (!use.isNotNull() && !use.isDefault()) {
        notice("Dropped the %s constraint %s.".formatted(use.kind(), use.name()));
      }
      for (Referrer referrer : uses.referrers()) {
        if (referrer.key().equals(use.name())) {
          String other = describe.apply(referrer);
          if (!cascade) {
            throw removal.refusal(other + " refers to it. Add CASCADE to drop that key too");
          }
          notice("Dropped " + other + ".");
        }
      }
    }
    if (!Collections.disjoint(schema.identifierFieldIds(), ids)) {
      if (!mayLoseIdentity) {
        throw removal.refusal(
            "it is an identifier field. Add CASCADE to leave the table without identifier fields");
      }
      update.setIdentifierFields(Set.of());
    }
    staleSpecs.addAll(removal.check(branches()));
    update.deleteColumn(nameOf(field));
  }

  /**
   * Reads the column, and makes it required if it holds no NULL.
   *
   * @return whether it still needs a NOT NULL constraint
   */
  public boolean setNotNull(NestedField column) {
    if (column.isOptional()) {
      List<Nulls> found = branches().stream().map(it -> it.findNulls(column)).toList();
      if (found.contains(Nulls.SOME)) {
        throw refusal(
            "%1$s is NULL in some rows. To refuse a NULL only in later loads, run ALTER TABLE ... ADD NOT NULL (%1$s)",
            column.name());
      }
      if (found.contains(Nulls.NONE_LIVE)) {
        notice(
            "The Iceberg field stays optional, since deleted rows may hold a NULL. To make it required, run OPTIMIZE TABLE and then this statement again.");
      } else {
        update.allowIncompatibleChanges().requireColumn(column.name());
      }
    }
    remove(column, use -> use.isNotNull() && !use.enabled());
    return usesOf(Set.of(column.fieldId())).stream()
        .noneMatch(use -> use.isNotNull() && use.enabled());
  }

  public void dropNotNull(NestedField field) {
    for (Use use : usesOf(Set.of(field.fieldId()))) {
      if (use.isPrimaryKey() && use.enabled()) {
        throw refusal(
            "%s is in the primary key %s. Drop that constraint first", field.name(), use.name());
      }
    }
    update.makeColumnOptional(nameOf(field));
    remove(field, Use::isNotNull);
  }

  /** Iceberg's write default goes too, which a load would otherwise fall back on. */
  public void dropDefault(NestedField field) {
    if (field.writeDefault() != null) {
      update.updateColumnDefault(nameOf(field), null);
    }
    remove(field, Use::isDefault);
  }

  public String nameOf(NestedField field) {
    return schema.findColumnName(field.fieldId());
  }

  /** The table's identifier fields go with the enabled primary key that they stand for. */
  public void dropConstraint(String name) {
    Use use =
        uses.own().stream()
            .filter(it -> it.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    Failure.INVALID_OBJECT.because(
                        "The constraint %s does not exist on table %s", name, stored.key()));
    if (use.isPrimaryKey() && use.enabled() && use.fieldIds().equals(schema.identifierFieldIds())) {
      update.setIdentifierFields(Set.of());
    }
    removed.add(name);
  }

  /** Stages the new schema. */
  void commit() {
    commitColumns();
    List<String> key = PrimaryKeys.columnsIn(added);
    if (!key.isEmpty()) {
      Consumer<String> onNull =
          column -> {
            throw refusal(
                "%s is NULL in some rows, so it cannot be in an enabled primary key. Remove those rows, or declare the key DISABLE",
                column);
          };
      PrimaryKeys.declare(table, key, checkWanted, onNull).ifPresent(this::notice);
    }
  }

  private void commitColumns() {
    Schema next = update.apply();
    if (next.sameSchema(schema)) {
      return;
    }
    // Parquet has no way to write a struct without fields.
    if (next.columns().isEmpty() || emptyStructs(next) > emptyStructs(schema)) {
      throw refusal("a table or a struct needs at least one column");
    }
    NameMappings.keepDuring(table, update::commit);
    if (!staleSpecs.isEmpty()) {
      TableMetadata base = table.operations().current();
      TableMetadata.Builder without = TableMetadata.buildFrom(base);
      new MetadataUpdate.RemovePartitionSpecs(staleSpecs).applyTo(without);
      table.operations().commit(base, without.build());
    }
  }

  StoredTable stored() {
    return stored;
  }

  Uses uses() {
    return uses;
  }

  List<String> removedConstraints() {
    return removed;
  }

  SQLAllTableConstraints addedConstraints() {
    return added;
  }

  List<String> notices() {
    return List.copyOf(notices);
  }

  private static long emptyStructs(Schema of) {
    return TypeUtil.indexById(of.asStruct()).values().stream()
        .filter(it -> it.type().isStructType() && it.type().asStructType().fields().isEmpty())
        .count();
  }

  /** A field for a list or a map is added to its elements or its values. */
  private NestedField structAt(List<String> path) {
    NestedField field = field(path);
    if (field.type().isListType() || field.type().isMapType()) {
      List<NestedField> parts = field.type().asNestedType().fields();
      field = parts.get(parts.size() - 1);
    }
    if (!field.type().isStructType()) {
      throw refusal("%s is not a struct, so it has no fields", nameOf(field));
    }
    return field;
  }

  /** Hive's readers ignore letter case, so two names must differ in more than that. */
  private String claim(@Nullable String parent, String name) {
    String full = parent == null ? name : parent + "." + name;
    if (Columns.find(schema, List.of(full)).isPresent() || newFields.put(full, name) != null) {
      throw Failure.ALREADY_EXISTS.because("%s already has a column %s", stored.key(), full);
    }
    return full;
  }

  /** What precedes the field's own name, which may hold dots itself. */
  private String prefixOf(String name) {
    String own =
        Objects.requireNonNullElseGet(newFields.get(name), () -> schema.findField(name).name());
    return name.substring(0, name.length() - own.length());
  }

  private boolean isColumn(NestedField field) {
    return schema.asStruct().field(field.fieldId()) != null;
  }

  private List<Use> usesOf(Set<Integer> fieldIds) {
    return uses.own().stream()
        .filter(it -> !Collections.disjoint(it.fieldIds(), fieldIds))
        .toList();
  }

  private void remove(NestedField field, Predicate<Use> which) {
    usesOf(Set.of(field.fieldId())).stream().filter(which).map(Use::name).forEach(removed::add);
  }

  private List<TableReader> branches() {
    return TableReader.ofBranches(table, checkWanted);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private MetastoreException refusal(String format, Object... arguments) {
    return Failure.INVALID_OPERATION.because(
        "Cannot change %s: %s", stored.key(), format.formatted(arguments));
  }
}
