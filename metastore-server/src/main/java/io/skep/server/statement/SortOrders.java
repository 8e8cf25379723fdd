package io.skep.server.statement;

import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.SortFieldContext;
import io.skep.sql.grammar.StatementParser.SortOrderContext;
import java.util.List;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderBuilder;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Term;

/** The fields of ORDERED BY, to and from Iceberg's sort order. */
final class SortOrders {
  private SortOrders() {}

  static SortOrder read(Schema schema, SortOrderContext clause) {
    SortOrder.Builder order = SortOrder.builderFor(schema);
    try {
      addTo(order, schema, clause);
      return order.build();
    } catch (ValidationException | IllegalArgumentException e) {
      throw StatementException.at(
          clause.start, "cannot sort by %s: %s", SqlText.source(clause), e.getMessage());
    }
  }

  static void addTo(SortOrderBuilder<?> order, Schema schema, SortOrderContext clause) {
    for (SortFieldContext field : clause.sortField()) {
      boolean ascending = field.descending == null;
      boolean nullsFirst = field.first != null || (field.last == null && ascending);
      Term term = PartitionTransforms.term(schema, field.transform());
      NullOrder nulls = nullsFirst ? NullOrder.NULLS_FIRST : NullOrder.NULLS_LAST;
      if (ascending) {
        order.asc(term, nulls);
      } else {
        order.desc(term, nulls);
      }
    }
  }

  static List<String> write(SortOrder order) {
    return order.fields().stream()
        .map(
            field ->
                "%s %s %s"
                    .formatted(
                        PartitionTransforms.write(
                            order.schema(), field.sourceId(), field.transform()),
                        field.direction(),
                        field.nullOrder()))
        .toList();
  }
}
