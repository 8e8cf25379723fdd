package io.skep.copy.write;

import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.column.statistics.Statistics;

/** A column's bounds for a float or double. Iceberg counts NaNs apart, where Parquet cannot. */
final class FloatBounds {
  private final boolean single;
  private double least = Double.POSITIVE_INFINITY;
  private double greatest = Double.NEGATIVE_INFINITY;
  private long numbers;
  private long nans;

  FloatBounds(boolean single) {
    this.single = single;
  }

  void add(long[] bits, int[] rows, int count, Statistics<?> page) {
    double low = Double.POSITIVE_INFINITY;
    double high = Double.NEGATIVE_INFINITY;
    int missing = 0;
    for (int i = 0; i < count; i++) {
      long raw = bits[rows[i]];
      double value = single ? Float.intBitsToFloat((int) raw) : Double.longBitsToDouble(raw);
      if (Double.isNaN(value)) {
        missing++;
      } else {
        low = Math.min(low, value);
        high = Math.max(high, value);
      }
    }
    least = Math.min(least, low);
    greatest = Math.max(greatest, high);
    numbers += count - missing;
    nans += missing;
    if (missing < count) {
      update(page, low);
      update(page, high);
    }
    // A NaN in a page's bounds tells readers not to skip by them.
    if (missing > 0) {
      update(page, Double.NaN);
    }
  }

  FloatBounds plus(FloatBounds other) {
    FloatBounds both = new FloatBounds(single);
    both.least = Math.min(least, other.least);
    both.greatest = Math.max(greatest, other.greatest);
    both.numbers = numbers + other.numbers;
    both.nans = nans + other.nans;
    return both;
  }

  /** The value count includes the nulls. */
  FieldMetrics<?> toMetrics(int fieldId, long values) {
    long nulls = values - numbers - nans;
    if (numbers == 0) {
      return new FieldMetrics<>(fieldId, values, nulls, nans);
    }
    return single
        ? new FieldMetrics<>(fieldId, values, nulls, nans, (float) least, (float) greatest)
        : new FieldMetrics<>(fieldId, values, nulls, nans, least, greatest);
  }

  private void update(Statistics<?> page, double value) {
    if (single) {
      page.updateStats((float) value);
    } else {
      page.updateStats(value);
    }
  }
}
