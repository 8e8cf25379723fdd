package io.skep.infoschema.catalog;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** A condition on schema and table names, which PostgreSQL evaluates. */
public sealed interface SearchQuery {
  /** Names are stored in lower case, so each field and its lower-cased twin hold the same. */
  enum Field {
    SEARCH_SCHEMA,
    SEARCH_SCHEMA_LC,
    /** The table's name, or in a list of schemata the schema's. */
    SEARCH_NAME,
    SEARCH_NAME_LC
  }

  record Equals(Field field, String value) implements SearchQuery {
    public Equals {
      requireNonNull(field, "field");
      requireNonNull(value, "value");
    }
  }

  /**
   * In the pattern, {@code %} is any run of characters and {@code _} is any one.
   *
   * @param escape one character, which makes the next one literal; empty for a backslash
   */
  record Like(Field field, String pattern, String escape, boolean caseInsensitive)
      implements SearchQuery {
    public Like {
      requireNonNull(field, "field");
      requireNonNull(pattern, "pattern");
      if (escape.codePointCount(0, escape.length()) > 1) {
        throw new IllegalArgumentException("The escape of a like must be one character");
      }
    }
  }

  /** True if it has no clauses. */
  record And(List<SearchQuery> clauses) implements SearchQuery {
    public And {
      clauses = List.copyOf(clauses);
    }
  }

  /** False if it has no clauses. */
  record Or(List<SearchQuery> clauses) implements SearchQuery {
    public Or {
      clauses = List.copyOf(clauses);
    }
  }
}
