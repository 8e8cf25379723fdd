// Finds tables and columns by name. Every word of the term must be in the name, and a word with a
// dot is matched against database.table or database.table.column.

import { select } from './api.js';
import { allOf, containing, sql } from './sql-text.js';

// A short word matches a million columns, too many to rank between two keystrokes.
const SAMPLED_COLUMNS = 300;

const TABLE_PATH = sql`table_schema || '.' || table_name`;
const COLUMN_PATH = sql`table_schema || '.' || table_name || '.' || column_name`;
const PLACE = sql`table_catalog AS catalog, table_schema AS database, table_name AS table`;
const COLUMN_FIELDS = sql`
  table_catalog, table_schema, table_name, column_name, full_data_type, comment`;

/** The parts of a term that are looked for in the name itself, in lower case. */
export function nameParts(term) {
  return words(term).map(afterLastDot).filter(Boolean);
}

export function findTables(term, { limit, offset }, signal) {
  return select(sql`
    SELECT ${PLACE}, table_type, comment FROM information_schema.tables
    WHERE ${matches(term, sql`table_name`, TABLE_PATH)}
    ORDER BY ${bestFirst(term, sql`table_name`)} LIMIT ${limit} OFFSET ${offset}`, signal);
}

export function findColumns(term, { limit, offset }, signal) {
  return select(sql`
    SELECT ${PLACE}, column_name, full_data_type, comment FROM information_schema.columns
    WHERE ${matches(term, sql`column_name`, COLUMN_PATH)}
    ORDER BY ${bestFirst(term, sql`column_name`)} LIMIT ${limit} OFFSET ${offset}`, signal);
}

/** Like findColumns, but ranks only exact matches and a sample of the rest. */
export function suggestColumns(term, limit, signal) {
  const matching = sql`
    SELECT ${COLUMN_FIELDS} FROM information_schema.columns
    WHERE ${matches(term, sql`column_name`, COLUMN_PATH)}`;
  // The search for exact matches is skipped when the sample already holds every match.
  return select(sql`
    WITH sample AS (${matching} LIMIT ${SAMPLED_COLUMNS})
    SELECT ${PLACE}, column_name, full_data_type
    FROM (SELECT * FROM sample
          UNION
          (${matching} AND column_name = ${exactName(term)}
             AND (SELECT count(*) FROM sample) = ${SAMPLED_COLUMNS} LIMIT ${limit})) found
    ORDER BY ${bestFirst(term, sql`column_name`)} LIMIT ${limit}`, signal);
}

function matches(term, name, path) {
  return allOf([
    ...nameParts(term).map((part) => sql`${name} LIKE ${containing(part)}`),
    ...words(term).filter((word) => word.includes('.'))
      .map((word) => sql`${path} LIKE ${containing(word)}`),
  ]);
}

// Names that start with the term, then short ones: an exact match is the shortest of the first.
function bestFirst(term, name) {
  return sql`NOT starts_with(${name}, ${nameParts(term)[0] ?? ''}), octet_length(${name}), ${name},
    table_schema, table_name, table_catalog`;
}

function exactName(term) {
  return nameParts(term).join('_');
}

function words(term) {
  return term.toLowerCase().split(/\s+/).filter(Boolean);
}

function afterLastDot(word) {
  return word.slice(word.lastIndexOf('.') + 1);
}
