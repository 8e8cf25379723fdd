package io.skep.copy.convert;

import java.util.List;
import java.util.stream.Stream;

/** What is known of a column's dates. Only those such as 03/04/2024 depend on it. */
public enum DateOrder {
  DAY_FIRST,
  MONTH_FIRST,
  UNSURE;

  /** The order that these dates prove. */
  public static DateOrder shownBy(Stream<String> dates) {
    List<DateOrder> orders =
        dates.map(DateSpellings::provenOrder).filter(order -> order != UNSURE).distinct().toList();
    return orders.size() == 1 ? orders.get(0) : UNSURE;
  }
}
