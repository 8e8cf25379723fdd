package io.skep.copy.format.csv;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.csv.Sample.Line;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds the option that would load a file whose first line is not the header that it needs. */
final class HeaderAdvice {
  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}_\"'\r\n]{1,8}");
  private static final Pattern JSON =
      Pattern.compile("\\s*(\\[\\s*)?(\\{\\s*\"[^\"]*\"\\s*:|[\\[{]\\s*$)");

  private static final String IS_JSON = "it is JSON, not CSV. Set FILE_FORMAT 'json'";

  private HeaderAdvice() {}

  /** The reason why the header does not match, with the option that would help if there is one. */
  static String explain(
      String reason, Sample sample, Line first, boolean matchesSome, ReadRequest request) {
    String text = sample.text(first).decode();
    if (JSON.matcher(text).lookingAt()) {
      return IS_JSON;
    }
    if (matchesSome) {
      return reason;
    }
    return reason
        + otherDelimiter(sample, text, request)
            .or(() -> laterHeader(sample, request))
            .or(() -> noHeader(sample, request))
            .orElse("");
  }

  static void refuseJson(Sample sample, Line first) {
    if (JSON.matcher(sample.text(first).decode()).lookingAt()) {
      throw new BadFileException(first.number(), IS_JSON);
    }
  }

  private static Optional<String> otherDelimiter(Sample sample, String text, ReadRequest request) {
    return PUNCTUATION
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .distinct()
        .limit(Sample.FIRST_ROWS)
        .map(delimiter -> new Dialect(delimiter, request.options()))
        .filter(
            dialect ->
                sample.lines(dialect).limit(1).anyMatch(line -> isHeader(line, dialect, request)))
        .findFirst()
        .map(
            dialect ->
                ". If it has another delimiter, set FIELD_DELIMITER " + dialect.shownDelimiter());
  }

  private static Optional<String> laterHeader(Sample sample, ReadRequest request) {
    return Delimiters.candidates(request.options(), false).stream()
        .flatMap(
            dialect ->
                sample.lines(dialect).filter(line -> isHeader(line, dialect, request)).limit(1))
        .findFirst()
        .map(
            line ->
                ". If its header is on line %d, set SKIP_LINES %d"
                    .formatted(line.number(), line.number() - 1));
  }

  private static Optional<String> noHeader(Sample sample, ReadRequest request) {
    return Delimiters.candidates(request.options(), false).stream()
        .flatMap(dialect -> sample.lines(dialect).limit(1))
        .filter(line -> !request.selected() && Delimiters.fits(line, line, request))
        .findFirst()
        .map(line -> ". If it has no header, set EXTRACT_HEADER false");
  }

  private static boolean isHeader(Line line, Dialect dialect, ReadRequest request) {
    int matches = request.names().count(line.names(dialect));
    return matches > 0 && (matches == request.names().size() || 2 * matches > line.fields().size());
  }
}
