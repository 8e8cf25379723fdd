package io.skep.core.partition;

import io.skep.core.filter.Filter;
import io.skep.core.filter.PartitionKeys;
import io.skep.core.model.Failure;
import io.skep.core.sql.SqlFragment;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which partitions of a table to read, in what order, and how many at most. */
public final class Selection {
  /** Sorts by one partition key, counted from 0, as its type compares. */
  public record Order(int key, boolean ascending) {}

  private final Function<PartitionKeys, SqlFragment> condition;
  private final boolean byValues;
  private final List<Order> order;
  private final long limit;

  private Selection(
      Function<PartitionKeys, SqlFragment> condition,
      boolean byValues,
      List<Order> order,
      long limit) {
    this.condition = condition;
    this.byValues = byValues;
    this.order = order;
    this.limit = limit;
  }

  public static Selection all() {
    return new Selection(keys -> SqlFragment.TRUE, false, List.of(), -1);
  }

  /** Names that no partition has are passed over. */
  public static Selection named(@Nullable Collection<String> names) {
    if (names == null) {
      throw Failure.REFUSED.because("The partition names are missing");
    }
    SqlFragment named = new SqlFragment("p.name = ANY (?)", query -> query.bindTextArray(names));
    return new Selection(keys -> named, false, List.of(), -1);
  }

  /** By the values of the leading keys, where an empty value matches any. */
  public static Selection matching(@Nullable List<String> partialValues) {
    if (partialValues == null || partialValues.isEmpty()) {
      throw Failure.REFUSED.because("The partition values are missing");
    }
    return new Selection(keys -> keys.matching(partialValues), true, List.of(), -1);
  }

  public static Selection where(Filter filter) {
    return new Selection(keys -> keys.where(filter), true, List.of(), -1);
  }

  /** A negative limit means none. */
  public Selection limit(long newLimit) {
    return new Selection(condition, byValues, order, newLimit);
  }

  /** Without this, and within ties, partitions come in the order of their names. */
  public Selection orderBy(List<Order> newOrder) {
    return new Selection(condition, byValues, List.copyOf(newOrder), limit);
  }

  long limit() {
    return limit;
  }

  /**
   * A table's newest partitions are missing from the planner's statistics, which makes both indexes
   * look alike to it. Only one of them starts with {@code table_id + 0}, so this chooses.
   */
  SqlFragment condition(long tableId, PartitionKeys keys) {
    String table = byValues ? "p.table_id + 0 = ?" : "p.table_id = ?";
    return new SqlFragment(table, query -> query.bind(tableId)).and(condition.apply(keys));
  }

  String ordering(PartitionKeys keys) {
    return order.stream()
        .map(by -> keys.orderBy(by.key(), by.ascending()) + ", ")
        .collect(Collectors.joining("", "", "p.name"));
  }
}
