package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known of a column's dates. Only those such as 03/04/2024 depend on it. */
public enum DateOrder {
  DAY_FIRST,
  MONTH_FIRST,
  UNSURE;

  /** What one date proves. Null if it is not in a form that has an order, such as 2024-03-04. */
  static @Nullable DateOrder shownBy(byte[] text, int from, int to) {
    boolean yearLast =
        to - from > 2 && text[from] <= '9' && (text[from + 1] < '0' || text[from + 2] < '0');
    return yearLast ? DateSpellings.orderOf(new String(text, from, to - from, UTF_8)) : null;
  }

  /** The order that these dates prove. */
  public static DateOrder shownBy(Stream<String> dates) {
    List<DateOrder> orders =
        dates.map(DateSpellings::provenOrder).filter(order -> order != UNSURE).distinct().toList();
    return orders.size() == 1 ? orders.get(0) : UNSURE;
  }
}
