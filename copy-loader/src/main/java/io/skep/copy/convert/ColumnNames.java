package io.skep.copy.convert;

import static java.util.stream.Collectors.joining;

import io.skep.core.model.Names;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The names of some columns, or of a struct's fields, and how the names in a file match them. The
 * closest match wins: the same name, then the same but for letter case, then the same words.
 */
public sealed class ColumnNames permits JoinedNames {
  public static final int ABSENT = -1;

  public static final int NAMES_SHOWN = 20;

  /** These only set words apart. Any other sign, such as $, % or #, is part of the name. */
  private static final String SEPARATORS = "_-./:,?()[]";

  enum Closeness {
    EXACT,
    CASE,
    WORDS
  }

  /** One of the names, which a name in a file may mean. */
  record Candidate(int index, Closeness closeness) {}

  private final List<@Nullable String> names;
  private final int wanted;
  private final boolean selected;
  private final Map<String, List<Integer>> byFold = new HashMap<>();
  private final Map<String, List<Integer>> byWords = new HashMap<>();

  /** A shortcut: most files use exactly these names, and a load may have thousands of files. */
  private final Map<String, List<Candidate>> byExactName = new HashMap<>();

  /** By index, the name that a file gave a column which was inferred under another. */
  private final Map<Integer, String> fileNames;

  private ColumnNames(List<@Nullable String> names, int wanted, boolean selected) {
    this(names, wanted, selected, Map.of());
  }

  private ColumnNames(
      List<@Nullable String> names, int wanted, boolean selected, Map<Integer, String> fileNames) {
    this.fileNames = fileNames;
    this.names = names;
    this.wanted = wanted;
    this.selected = selected;
    for (int i = 0; i < names.size(); i++) {
      List<String> spellings =
          Stream.of(names.get(i), fileNames.get(i)).filter(Objects::nonNull).toList();
      for (String folded : spellings.stream().map(ColumnNames::fold).distinct().toList()) {
        byFold.computeIfAbsent(folded, key -> new ArrayList<>()).add(i);
      }
      for (String words :
          spellings.stream().flatMap(it -> words(it).stream()).distinct().toList()) {
        byWords.computeIfAbsent(words, key -> new ArrayList<>()).add(i);
      }
    }
    names.stream()
        .filter(Objects::nonNull)
        .forEach(name -> byExactName.put(name, candidates(name)));
  }

  ColumnNames() {
    this(List.of(), 0, false);
  }

  public static ColumnNames of(List<Types.NestedField> fields) {
    return ofColumns(fields.stream().map(Types.NestedField::name).toList(), List.of())
        .withFileNames(fields);
  }

  /** Also matches the names in the comments that inference gave these fields. */
  public ColumnNames withFileNames(List<Types.NestedField> fields) {
    Map<String, String> byName = new HashMap<>();
    fields.forEach(
        it -> FileNameComment.read(it.doc()).ifPresent(name -> byName.put(it.name(), name)));
    if (byName.isEmpty()) {
      return this;
    }
    Map<Integer, String> byIndex = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      String fileName = byName.get(names.get(i));
      if (fileName != null) {
        byIndex.put(i, fileName);
      }
    }
    return new ColumnNames(names, wanted, selected, byIndex);
  }

  /** A header's names, with a blank one called "column 3" and a second "a" called "a (2)". */
  public static List<String> distinct(List<String> header) {
    Set<String> taken = new HashSet<>(header);
    Map<String, Integer> counts = new HashMap<>();
    List<String> names = new ArrayList<>();
    for (String written : header) {
      String base = written.isBlank() ? "column " + (names.size() + 1) : written;
      String name = base;
      if (written.isBlank() ? !taken.add(base) : counts.putIfAbsent(base, 1) != null) {
        do {
          name = "%s (%d)".formatted(base, counts.merge(base, 1, Integer::sum));
        } while (!taken.add(name));
      }
      names.add(name);
    }
    return names;
  }

  /** Gives a blank or repeated name its {@link #distinct} form, if a column has that. */
  public List<String> tellApart(List<String> header) {
    // A file without a header has these in its place.
    boolean numbered = !header.isEmpty() && header.get(0).equals("$1");
    List<String> distinct = distinct(numbered ? Collections.nCopies(header.size(), "") : header);
    return IntStream.range(0, header.size())
        .mapToObj(
            i ->
                distinct.get(i).equals(header.get(i)) || candidates(distinct.get(i)).isEmpty()
                    ? header.get(i)
                    : distinct.get(i))
        .toList();
  }

  /** The name's words in lower case, with an underscore between them. It keeps other signs. */
  static String wordsOf(String name) {
    return snakeCase(trim(name), true);
  }

  /**
   * A name in a file fills one column at most.
   *
   * @param leftOut the table's other columns. A name that is closer to one of them fills none
   */
  public static ColumnNames ofColumns(List<String> names, List<String> leftOut) {
    List<@Nullable String> all = new ArrayList<>(names);
    all.addAll(leftOut);
    return new ColumnNames(all, names.size(), false);
  }

  /** A SELECT may name a file's column many times, in any letter case. Null matches nothing. */
  public static ColumnNames ofSelect(List<@Nullable String> names) {
    return new ColumnNames(names, names.size(), true);
  }

  /** The name without regard to its letter case, padding and Unicode composition. */
  public static String fold(String name) {
    return trim(name).toLowerCase(Locale.ROOT);
  }

  /** For a message. */
  public static String show(List<String> names) {
    return names.stream().limit(NAMES_SHOWN).map(Names::abbreviate).collect(joining(", "))
        + (names.size() > NAMES_SHOWN ? " and " + (names.size() - NAMES_SHOWN) + " more" : "");
  }

  /** The index of a name that the given one could fill, or {@link #ABSENT}. */
  public int closestTo(String given) {
    return candidates(given).stream().mapToInt(Candidate::index).findFirst().orElse(ABSENT);
  }

  /** As {@link #closestTo}, but fails as {@link #match} does if the name could mean several. */
  public int find(String given, String noun) {
    List<Candidate> found = candidates(given);
    if (!found.isEmpty() && found.get(0).closeness() != Closeness.EXACT) {
      requireOneMeaning(noun, given);
    }
    return closestTo(given);
  }

  /** Whether an item of a SELECT stands in for the file's column of this name. */
  public boolean isReplaced(String given) {
    return false;
  }

  /** How many different names there are. */
  public int size() {
    return (int) names.stream().limit(wanted).filter(Objects::nonNull).distinct().count();
  }

  /** How many of these names the given ones could fill. */
  public int count(List<String> given) {
    return (int)
        given.stream()
            .flatMap(name -> candidates(name).stream())
            .map(candidate -> names.get(candidate.index()))
            .distinct()
            .count();
  }

  /**
   * For each of these names, the index of the given one that fills it, or {@link #ABSENT}.
   *
   * @param noun what the given names are, for the message of the {@link BadValueException} that
   *     refuses a tie
   */
  public int[] match(List<String> given, String noun) {
    int[] matches = new int[wanted];
    int[] ties = new int[wanted];
    Closeness[] best = new Closeness[wanted];
    Arrays.fill(matches, ABSENT);
    for (int i = 0; i < given.size(); i++) {
      for (Candidate candidate : candidates(given.get(i))) {
        int index = candidate.index();
        if (matches[index] == ABSENT || candidate.closeness().compareTo(best[index]) < 0) {
          matches[index] = i;
          best[index] = candidate.closeness();
          ties[index] = ABSENT;
        } else if (candidate.closeness() == best[index]) {
          ties[index] = i;
        }
      }
    }
    for (int index = 0; index < wanted; index++) {
      if (matches[index] != ABSENT && ties[index] != ABSENT) {
        throw tie(noun, given.get(matches[index]), given.get(ties[index]), index);
      }
      if (matches[index] != ABSENT && best[index] != Closeness.EXACT && !selected) {
        requireOneMeaning(noun, given.get(matches[index]));
      }
    }
    return matches;
  }

  List<Candidate> candidates(String given) {
    List<Candidate> known = byExactName.get(given);
    return known != null
        ? known
        : closest(given).stream().filter(candidate -> candidate.index() < wanted).toList();
  }

  private List<Candidate> closest(String given) {
    List<Integer> alike = byFold.get(fold(given));
    if (alike == null) {
      List<String> forms = words(given);
      // A SELECT may use the names that DESCRIBE shows, which have lost their signs.
      boolean byPlainName = selected && forms.stream().noneMatch(byWords::containsKey);
      return (byPlainName ? List.of(PlainNames.of(given)) : forms)
          .stream()
              .flatMap(words -> byWords.getOrDefault(words, List.of()).stream())
              .distinct()
              .map(index -> new Candidate(index, Closeness.WORDS))
              .toList();
    }
    List<Candidate> all = new ArrayList<>();
    List<Candidate> exact = new ArrayList<>();
    for (int index : alike) {
      boolean same = given.equals(fileNames.getOrDefault(index, names.get(index)));
      Candidate candidate = new Candidate(index, same ? Closeness.EXACT : Closeness.CASE);
      all.add(candidate);
      if (same) {
        exact.add(candidate);
      }
    }
    return selected || exact.isEmpty() ? all : exact;
  }

  private void requireOneMeaning(String noun, String given) {
    List<String> meanings =
        closest(given).stream().map(one -> String.valueOf(names.get(one.index()))).toList();
    if (meanings.size() > 1) {
      throw new BadValueException(
          "its %s %s could be any of %s".formatted(noun, Names.abbreviate(given), show(meanings)));
    }
  }

  private BadValueException tie(String noun, String one, String other, int index) {
    return new BadValueException(
        one.equals(other)
            ? "it has the %s %s twice".formatted(noun, Names.abbreviate(one))
            : "its %ss %s and %s both match %s"
                .formatted(noun, Names.abbreviate(one), Names.abbreviate(other), names.get(index)));
  }

  private static String trim(String name) {
    return Normalizer.normalize(
        name.replace('\u00a0', ' ').replace("\uFEFF", "").strip(), Normalizer.Form.NFC);
  }

  /** A capital inside a word starts another in {@code userId}, but not in {@code YouTube}. */
  private static List<String> words(String name) {
    String text = trim(name);
    return Stream.of(snakeCase(text, false), snakeCase(text, true))
        .filter(words -> !words.isEmpty())
        .distinct()
        .toList();
  }

  private static String snakeCase(String text, boolean atCapitals) {
    StringBuilder words = new StringBuilder();
    boolean apart = false;
    for (int i = 0; i < text.length(); i++) {
      if (isSeparator(text, i)) {
        apart = true;
        continue;
      }
      if (!words.isEmpty() && (apart || (atCapitals && startsWord(text, i)))) {
        words.append('_');
      }
      words.append(text.charAt(i));
      apart = false;
    }
    return words.toString().toLowerCase(Locale.ROOT);
  }

  /** A sign stays where it tells names apart: {@code _id}, {@code A-}, {@code .5}, {@code x -1}. */
  private static boolean isSeparator(String text, int at) {
    char next = text.charAt(at);
    if (next == '_' || next == '-') {
      return at > 0
          && at + 1 < text.length()
          && (next == '_'
              || Character.isLetterOrDigit(text.charAt(at - 1))
              || !Character.isDigit(text.charAt(at + 1)));
    }
    return Character.isWhitespace(next)
        || (SEPARATORS.indexOf(next) >= 0 && (at > 0 || next != '.'));
  }

  private static boolean startsWord(String text, int at) {
    char before = text.charAt(at - 1);
    return Character.isUpperCase(text.charAt(at))
        && (Character.isLowerCase(before)
            || (Character.isLetterOrDigit(before)
                && at + 1 < text.length()
                && Character.isLowerCase(text.charAt(at + 1))));
  }
}
