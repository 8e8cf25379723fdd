package io.skep.copy.infer;

import static java.util.stream.Collectors.joining;

import io.skep.copy.convert.ColumnMismatch;
import io.skep.copy.convert.FieldEvidence;
import io.skep.copy.convert.PlainNames;
import io.skep.copy.infer.StoredTypes.Precision;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.pipeline.Survey;
import io.skep.copy.pipeline.SurveyPass;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.model.Failure;
import io.skep.iceberg.IcebergTypes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The columns and fields that some files add to a table, and those that they widen. */
public final class Evolution {
  public static final Evolution NONE = new Evolution(List.of(), Map.of());

  /**
   * @param parent the path of the struct that gains it, or null for a column
   */
  private record Addition(@Nullable String parent, NestedField field) {
    String path() {
      return parent == null ? field.name() : parent + "." + field.name();
    }
  }

  private final List<Addition> additions;
  private final Map<String, Type> widenings;

  private Evolution(List<Addition> additions, Map<String, Type> widenings) {
    this.additions = additions;
    this.widenings = widenings;
  }

  /**
   * Reads all the files. One that has none of the table's columns belongs elsewhere, and adds none.
   */
  public static Evolution of(
      TableMetadata table,
      List<SourceFile> files,
      CopyOptions options,
      Progress progress,
      Resources resources) {
    Survey survey =
        new SurveyPass(files, options, table.schema().asStruct(), progress).readAll(resources);
    List<SourceFile> related =
        survey.files().entrySet().stream()
            .filter(it -> it.getValue().matchesTable())
            .map(Map.Entry::getKey)
            .toList();
    if (related.size() < survey.files().size()) {
      return related.isEmpty() ? NONE : of(table, related, options, progress, resources);
    }
    Search search = new Search(table);
    search.visit(null, FoundColumns.of(survey));
    return new Evolution(search.additions(), search.widenings);
  }

  public boolean isEmpty() {
    return additions.isEmpty() && widenings.isEmpty();
  }

  public boolean isSameAs(Evolution other) {
    return additions.equals(other.additions) && widenings.equals(other.widenings);
  }

  public void applyTo(Table table) {
    if (isEmpty()) {
      return;
    }
    try {
      UpdateSchema update = table.updateSchema();
      widenings.forEach((path, type) -> update.updateColumn(path, type.asPrimitiveType()));
      additions.forEach(
          it ->
              update.addColumn(
                  it.parent(), it.field().name(), it.field().type(), it.field().doc()));
      update.commit();
    } catch (ValidationException | IllegalArgumentException | IllegalStateException e) {
      throw Failure.INVALID_INPUT.because(
          "Iceberg refuses the columns that the files need, so nothing was loaded: %s",
          e.getMessage());
    }
  }

  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (!additions.isEmpty()) {
      notes.add(
          additions.stream()
              .map(it -> it.path() + " " + IcebergTypes.write(it.field().type()))
              .collect(joining(", ", "New columns: ", ".")));
    }
    if (!widenings.isEmpty()) {
      notes.add(
          widenings.entrySet().stream()
              .map(it -> it.getKey() + " " + IcebergTypes.write(it.getValue()))
              .collect(joining(", ", "Widened columns: ", ".")));
    }
    return notes;
  }

  /** Walks the evidence beside the table's schema. */
  private static final class Search {
    private final Schema schema;
    private final Precision precision;
    private final Map<String, Type> widenings = new LinkedHashMap<>();
    private final Map<Optional<NestedField>, List<FieldEvidence>> newByParent =
        new LinkedHashMap<>();

    Search(TableMetadata table) {
      this.schema = table.schema();
      this.precision = table.formatVersion() < 3 ? Precision.MICROS : Precision.AS_FOUND;
    }

    void visit(@Nullable NestedField parent, List<FieldEvidence> members) {
      for (FieldEvidence member : members) {
        if (member.column() == null) {
          newByParent
              .computeIfAbsent(Optional.ofNullable(parent), any -> new ArrayList<>())
              .add(member);
        } else {
          visit(member);
        }
      }
    }

    /** Past the limit, a file adds nothing, and so the load refuses it. */
    List<Addition> additions() {
      int firstRefused = firstFileOverLimit();
      List<Addition> additions = new ArrayList<>();
      newByParent.forEach(
          (parent, members) -> {
            List<NestedField> found =
                members.stream()
                    .filter(it -> it.firstFile() < firstRefused)
                    .map(
                        it ->
                            NestedField.optional(
                                0, it.name(), StoredTypes.of(it.type(), precision)))
                    .toList();
            List<NestedField> existing =
                parent.map(it -> it.type().asStructType().fields()).orElse(schema.columns());
            String path = parent.map(it -> schema.findColumnName(it.fieldId())).orElse(null);
            PlainNames.rename(found, existing).forEach(it -> additions.add(new Addition(path, it)));
          });
      return additions;
    }

    private void visit(FieldEvidence evidence) {
      NestedField column = evidence.column();
      FieldEvidence elements = evidence.elements();
      if (column == null) {
        return;
      }
      if (column.type().isStructType()) {
        visit(column, evidence.members());
      } else if (column.type().isNestedType() && elements != null) {
        visit(elements);
      } else if (column.type().isPrimitiveType() && !evidence.widened().equals(column.type())) {
        widenings.merge(
            schema.findColumnName(column.fieldId()),
            evidence.widened(),
            (one, other) ->
                TypeUtil.isPromotionAllowed(one, other.asPrimitiveType()) ? other : one);
      }
    }

    private int firstFileOverLimit() {
      int fields = 0;
      for (FieldEvidence added :
          newByParent.values().stream()
              .flatMap(List::stream)
              .sorted(Comparator.comparingInt(FieldEvidence::firstFile))
              .toList()) {
        fields += StoredTypes.count(added.type());
        if (fields > ColumnMismatch.MOST_NEW_FIELDS) {
          return added.firstFile();
        }
      }
      return Integer.MAX_VALUE;
    }
  }
}
