package io.skep.copy.format.csv;

import static java.util.stream.Collectors.joining;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.csv.Sample.Line;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells a file's delimiter from the shape of its rows, where no names in a header can. */
final class Delimiters {
  private static final List<String> USUAL = List.of(",", ";", "\t", "|");

  /** A few bad rows must not hand a file to the other delimiter. */
  private static final double NEARLY_AS_MANY = 0.9;

  /** The first rows under one delimiter, and those of them that fit the load. */
  private record Reading(Dialect dialect, List<Line> rows, List<Line> fitting) {
    int firstWidth() {
      return rows.isEmpty() ? 0 : rows.get(0).fields().size();
    }

    long quotedFields() {
      return fitting.stream().mapToLong(row -> row.quoted().cardinality()).sum();
    }
  }

  private Delimiters() {}

  /** The one that was given, or the usual ones with the likeliest first. */
  static List<Dialect> candidates(CopyOptions options, boolean tabsLikely) {
    return options
        .text(Option.FIELD_DELIMITER)
        .map(Stream::of)
        .orElseGet(() -> Stream.concat(Stream.of(tabsLikely ? "\t" : ","), USUAL.stream()))
        .distinct()
        .map(delimiter -> new Dialect(delimiter, options))
        .toList();
  }

  /** Refuses a file that two delimiters fit, unless its name says that it has tabs. */
  static Dialect byShape(Sample sample, ReadRequest request, boolean tabsLikely) {
    List<Dialect> candidates = candidates(request.options(), tabsLikely);
    if (candidates.size() == 1) {
      return candidates.get(0);
    }
    List<Reading> readings = candidates.stream().map(one -> read(sample, one, request)).toList();
    List<Reading> best = best(readings);
    if (best.isEmpty() || (!request.selected() && request.inputs().size() == 1)) {
      return byFirstRow(readings, request).dialect();
    }
    if (best.size() > 1 && !(tabsLikely && best.get(0).equals(readings.get(0)))) {
      throw ambiguous(best.stream().map(Reading::dialect).toList());
    }
    return best.get(0).dialect();
  }

  static BadFileException ambiguous(List<Dialect> fitting) {
    return new BadFileException(
        "its rows fit more than one delimiter. Set FIELD_DELIMITER to "
            + fitting.stream().map(Dialect::shownDelimiter).collect(joining(" or ")));
  }

  /** Of those that fit the most rows, the ones that make sense of the most quotes. */
  private static List<Reading> best(List<Reading> readings) {
    List<Reading> splitting =
        readings.stream()
            .filter(one -> one.fitting().stream().anyMatch(row -> row.fields().size() > 1))
            .toList();
    int most = splitting.stream().mapToInt(one -> one.fitting().size()).max().orElse(0);
    List<Reading> close =
        splitting.stream().filter(one -> one.fitting().size() >= NEARLY_AS_MANY * most).toList();
    long quoted = close.stream().mapToLong(Reading::quotedFields).max().orElse(0);
    return close.stream().filter(one -> one.quotedFields() == quoted).toList();
  }

  /** For a file of one column, or one that nothing fits and whose errors should make sense. */
  private static Reading byFirstRow(List<Reading> readings, ReadRequest request) {
    Optional<Reading> fitting =
        readings.stream()
            .filter(one -> !request.selected() && !one.fitting().isEmpty())
            .filter(one -> one.fitting().get(0).equals(one.rows().get(0)))
            .findFirst();
    return fitting.orElseGet(
        () -> readings.stream().max(Comparator.comparingInt(Reading::firstWidth)).orElseThrow());
  }

  private static Reading read(Sample sample, Dialect dialect, ReadRequest request) {
    List<Line> rows = sample.lines(dialect).limit(Sample.FIRST_ROWS).toList();
    return new Reading(
        dialect, rows, rows.stream().filter(row -> fits(row, rows.get(0), request)).toList());
  }

  static boolean fits(Line row, Line first, ReadRequest request) {
    int width = row.fields().size();
    if (row.fault() != Tokenizer.Fault.NONE) {
      return false;
    }
    if (request.selected()) {
      return (width == first.fields().size() || row.endsInDelimiterAfter(first.fields().size()))
          && request.inputs().stream().mapToInt(Input::position).allMatch(at -> at < width);
    }
    return request.fitsByPosition(width)
        || (row.endsInDelimiter() && request.fitsByPosition(width - 1));
  }
}
