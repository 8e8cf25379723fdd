package io.skep.copy.infer;

import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.DateOrder;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.FieldEvidence;
import io.skep.copy.pipeline.Survey;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Option;
import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;

/** The columns that a survey has found, and how their files must be read. */
public final class FoundColumns {
  private static final Pattern WITHOUT_NAME = Pattern.compile("column \\d+");

  private final Survey survey;
  private final CopyStatement statement;
  private final List<FieldEvidence> columns;

  /** Refuses files that have no column, or that disagree on whether they have a header. */
  FoundColumns(Survey survey, CopyStatement statement) {
    this.survey = survey;
    this.statement = statement;
    this.columns = of(survey);
    if (survey.records().members().isEmpty()) {
      throw survey.faults().stream()
          .findFirst()
          .map(
              fault ->
                  Failure.INVALID_INPUT.because("%s", fault.error().describe(fault.file().name())))
          .orElseGet(
              () ->
                  Failure.INVALID_INPUT.because(
                      "Found no columns in %s. It has no header, or no JSON object with a key",
                      statement.location()));
    }
    if (first(true).isPresent() && first(false).isPresent()) {
      throw Failure.INVALID_INPUT.because(
          "%s seems to have a header, but %s does not. Set EXTRACT_HEADER to true or false",
          first(false).get(), first(true).get());
    }
  }

  /** The files' columns, and then those that only their folders have. */
  static List<FieldEvidence> of(Survey survey) {
    List<FieldEvidence> all = new ArrayList<>(survey.records().members());
    boolean headless = survey.files().values().stream().anyMatch(Evidence::isHeadless);
    // Such columns come from a header that ends in delimiters.
    while (!headless && !all.isEmpty() && isBlank(all.get(all.size() - 1))) {
      all.remove(all.size() - 1);
    }
    ColumnNames own =
        ColumnNames.ofColumns(all.stream().map(FieldEvidence::name).toList(), List.of());
    survey.folders().members().stream()
        .filter(folder -> own.closestTo(folder.name()) == ColumnNames.ABSENT)
        .forEach(all::add);
    return all;
  }

  List<FieldEvidence> all() {
    return columns;
  }

  /** Whether every value has been seen, or every file has stated its types. */
  boolean isCertain() {
    return survey.whole() && survey.faults().isEmpty();
  }

  /** Whether a sample has left the type of some field wide open. */
  boolean hasGaps() {
    return !survey.whole()
        && survey.records().members().stream()
            .anyMatch(it -> StoredTypes.has(it.type(), Type.TypeID.UNKNOWN));
  }

  boolean areDeclared() {
    return survey.files().values().stream().anyMatch(Evidence::isDeclared);
  }

  /** The statement's options, and those that the files have shown to be needed. */
  CopyOptions options() {
    CopyOptions options = statement.options();
    if (first(true).isPresent()) {
      options = options.with(Option.EXTRACT_HEADER, "false");
    }
    List<DateOrder> orders = survey.records().dateOrders().distinct().toList();
    if (orders.size() == 1 && orders.get(0) != DateOrder.UNSURE) {
      options =
          options.withDefault(
              Option.DATE_ORDER, orders.get(0) == DateOrder.DAY_FIRST ? "dmy" : "mdy");
    }
    return options;
  }

  /** Whether the column has dates that could have their day or their month first. */
  boolean isInDoubt(FieldEvidence column) {
    return statement.options().text(Option.DATE_ORDER).isEmpty()
        && column.dateOrders().anyMatch(order -> order == DateOrder.UNSURE);
  }

  /** What was detected in the files as a whole. */
  List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (first(true).isPresent() && statement.options().text(Option.EXTRACT_HEADER).isEmpty()) {
      notes.add(
          "The first row looks like data, so the columns are numbered. To take it for a header, set"
              + " EXTRACT_HEADER true. Later loads need EXTRACT_HEADER false.");
    }
    if (survey.files().size() == 1 && survey.files().values().iterator().next().isOneDocument()) {
      columns.stream()
          .filter(
              it -> it.type().isListType() && it.type().asListType().elementType().isStructType())
          .findFirst()
          .ifPresent(
              list ->
                  notes.add(
                      "The file is one JSON document. For a row from each object in %1$s, set RECORD_PATH '%1$s'."
                          .formatted(Names.abbreviate(list.name()))));
    }
    return notes;
  }

  private static boolean isBlank(FieldEvidence column) {
    return column.isEmpty() && WITHOUT_NAME.matcher(column.name()).matches();
  }

  private Optional<String> first(boolean headless) {
    return survey.files().entrySet().stream()
        .filter(it -> headless ? it.getValue().isHeadless() : it.getValue().hasHeader())
        .map(it -> it.getKey().name())
        .findFirst();
  }
}
