package io.skep.core.catalog.constraint;

import static java.util.Objects.requireNonNull;

import io.skep.core.catalog.constraint.ConstraintRow.Reference;
import io.skep.core.catalog.schema.FieldIds;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one constraint, in key order. They agree on everything but their columns. */
record Constraint(List<ConstraintRow> rows) {
  private record Identity(TableKey table, ConstraintKind kind, @Nullable String name) {}

  /** Rows of one name form one key. Unnamed rows form one key while {@code key_seq} rises. */
  static List<Constraint> group(List<ConstraintRow> rows) {
    List<List<ConstraintRow>> groups = new ArrayList<>();
    Map<Identity, List<ConstraintRow>> open = new HashMap<>();
    for (ConstraintRow row : rows) {
      Identity identity = new Identity(row.table(), row.kind(), row.name());
      List<ConstraintRow> group = open.get(identity);
      if (group == null || !continues(group, row)) {
        group = new ArrayList<>();
        groups.add(group);
        open.put(identity, group);
      }
      group.add(row);
    }
    return groups.stream().map(Constraint::new).toList();
  }

  Constraint {
    rows = rows.stream().sorted(Comparator.comparingInt(ConstraintRow::sequence)).toList();
  }

  ConstraintRow first() {
    return rows.get(0);
  }

  ConstraintKind kind() {
    return first().kind();
  }

  TableKey table() {
    return first().table();
  }

  /** Only a constraint that is stored, or about to be, is sure to have a name. */
  String name() {
    return requireNonNull(first().name());
  }

  /** Empty for a table-level CHECK. */
  List<String> columns() {
    return rows.stream().map(ConstraintRow::column).filter(Objects::nonNull).toList();
  }

  /** Only for a foreign key. */
  List<Reference> references() {
    return rows.stream().map(row -> requireNonNull(row.reference())).toList();
  }

  Constraint resolved(String name, @Nullable String referencedKey) {
    return new Constraint(rows.stream().map(row -> row.resolved(name, referencedKey)).toList());
  }

  /** The columns and nested fields that it names, in its CHECK text too. */
  List<List<String>> paths(FieldIds schema) {
    return Stream.concat(
            columns().stream().map(List::of),
            check(schema).stream().flatMap(check -> check.paths().stream()))
        .toList();
  }

  /** The constraint with the later schema's names. Empty if one of its fields was dropped. */
  Optional<Constraint> following(FieldIds before, FieldIds later) {
    if (paths(before).stream().anyMatch(path -> before.nameIn(later, path).isEmpty())) {
      return Optional.empty();
    }
    Function<List<String>, String> newName = path -> before.nameIn(later, path).orElseThrow();
    String text = check(before).map(check -> check.renaming(newName)).orElse(first().expression());
    Function<ConstraintRow, ConstraintRow> restate =
        row ->
            row.restated(row.column() == null ? null : newName.apply(List.of(row.column())), text);
    return Optional.of(new Constraint(rows.stream().map(restate).toList()));
  }

  /** Checks what can be checked without the tables. */
  void checkShape() {
    if (kind() != ConstraintKind.CHECK && columns().size() < rows.size()) {
      throw invalid("names no column");
    }
    if (distinct(ConstraintRow::column) < rows.size()) {
      throw invalid("has a column twice");
    }
    if (distinct(ConstraintRow::sequence) < rows.size()) {
      throw invalid("has a key_seq twice");
    }
    if (distinct(ConstraintRow::flags) > 1) {
      throw invalid("has columns that differ in enable, validate or rely");
    }
    if (kind() == ConstraintKind.FOREIGN_KEY && distinct(Constraint::target) > 1) {
      throw invalid("has columns that differ in their parent table or rules");
    }
  }

  RuntimeException invalid(String fault) {
    String name = first().name() == null ? "" : " " + first().name();
    return Failure.INVALID_OBJECT.because(
        "The %s constraint%s of %s %s", kind().label(), name, table(), fault);
  }

  private Optional<CheckExpression> check(FieldIds schema) {
    List<String> qualifiers = List.of(table().database().name(), table().name());
    return Optional.ofNullable(kind() == ConstraintKind.CHECK ? first().expression() : null)
        .map(
            text ->
                new CheckExpression(
                    text, path -> qualifiers.contains(path.get(0)) && !schema.has(path)));
  }

  private long distinct(Function<ConstraintRow, @Nullable Object> part) {
    return rows.stream().map(part).distinct().count();
  }

  private static Object target(ConstraintRow row) {
    Reference reference = requireNonNull(row.reference());
    return List.of(reference.table(), reference.updateRule(), reference.deleteRule());
  }

  private static boolean continues(List<ConstraintRow> group, ConstraintRow row) {
    return row.kind().isComposite()
        && (row.name() != null || row.sequence() > group.get(group.size() - 1).sequence());
  }
}
