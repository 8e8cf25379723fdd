package io.skep.copy.statement;

/** The options in a statement's parentheses. {@link FileFormat} says which format takes which. */
public enum Option {
  DATE_FORMAT(Kind.TEXT),
  TIME_FORMAT(Kind.TEXT),
  TIMESTAMP_FORMAT(Kind.TEXT),
  TIME_ZONE(Kind.TEXT),
  DATE_ORDER(Kind.TEXT),
  DECIMAL_SEPARATOR(Kind.TEXT),
  ENCODING(Kind.TEXT),
  TRIM_SPACE(Kind.FLAG),
  EMPTY_AS_NULL(Kind.FLAG),
  NULL_IF(Kind.LIST),
  FIELD_DELIMITER(Kind.TEXT),
  RECORD_DELIMITER(Kind.TEXT),
  QUOTE_CHAR(Kind.TEXT),
  ESCAPE_CHAR(Kind.TEXT),
  EXTRACT_HEADER(Kind.FLAG),
  SKIP_LINES(Kind.NUMBER),
  SHEET(Kind.TEXT),
  SKIP_FOOTER(Kind.NUMBER),
  RECORD_PATH(Kind.TEXT),
  WRITER_TIME_ZONE(Kind.TEXT),
  ON_ERROR(Kind.TEXT),
  ON_COLUMN_MISMATCH(Kind.TEXT),
  ON_ROUNDING(Kind.TEXT),
  ON_CHANGED_FILE(Kind.TEXT),
  ENGINE(Kind.TEXT),
  FORCE(Kind.FLAG),
  ASSUME_LOADED(Kind.FLAG),
  VALIDATE(Kind.FLAG),
  WAIT(Kind.FLAG),
  /** The types come from a sample, so a value or a column that it did not foresee is an error. */
  SAMPLED(Kind.INTERNAL);

  enum Kind {
    TEXT,
    FLAG,
    NUMBER,
    LIST,
    /** No statement can give it. */
    INTERNAL
  }

  final Kind kind;

  Option(Kind kind) {
    this.kind = kind;
  }
}
