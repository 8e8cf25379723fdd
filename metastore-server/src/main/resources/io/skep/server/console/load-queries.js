// What the console asks about loads. A `slice` is {filter, limit, offset}.

import { run, select } from './api.js';
import { containing, sql } from './sql-text.js';

// The statements about one load are in Hive's dialect, whose strings the `sql` tag does not write.
const LOAD_ID = /^[0-9a-f-]{36}$/;

/** The newest first. `table` is null for the loads of every table. */
export function listLoads(table, { limit, offset }, signal) {
  const condition = table
    ? sql`table_catalog = ${table.catalog} AND table_schema = ${table.database} AND table_name = ${table.table}`
    : sql`true`;
  return select(sql`
    SELECT load_id, table_catalog AS catalog, table_schema AS database, table_name AS "table", state,
           is_dry_run, user_name, submitted_at, started_at, finished_at, bytes_total, bytes_read,
           records, rejected_records, files_loaded
    FROM information_schema.loads WHERE ${condition}
    ORDER BY submitted_at DESC, load_id LIMIT ${limit} OFFSET ${offset}`, signal);
}

export async function readLoad(id, signal) {
  const [found] = await select(sql`
    SELECT l.*, table_catalog AS catalog, table_schema AS database, table_name AS "table",
           (SELECT count(*) FROM information_schema.load_files WHERE load_id = ${id}) AS files,
           (SELECT count(*) FROM information_schema.load_errors WHERE load_id = ${id}) AS errors
    FROM information_schema.loads l WHERE load_id = ${id}`, signal);
  return found;
}

export function listFiles(id, { filter, limit, offset }, signal) {
  return select(sql`
    SELECT file_name, state, records, rejected_records, file_size, first_error
    FROM information_schema.load_files
    WHERE load_id = ${id} AND file_name ILIKE ${containing(filter)}
    ORDER BY file_name LIMIT ${limit} OFFSET ${offset}`, signal);
}

export function listErrors(id, { limit, offset }, signal) {
  return select(sql`
    SELECT file_name, line_number, column_name, value, reason
    FROM information_schema.load_errors WHERE load_id = ${id}
    ORDER BY error_number LIMIT ${limit} OFFSET ${offset}`, signal);
}

export async function showLoad(id, signal) {
  const [found] = await select(`SHOW LOAD ${quoted(id)}`, signal);
  return found;
}

export function awaitLoad(id, signal) {
  return run(`WAIT FOR LOAD ${quoted(id)}`, signal);
}

export function cancelLoad(id) {
  return run(`CANCEL LOAD ${quoted(id)}`);
}

function quoted(id) {
  if (!LOAD_ID.test(id)) {
    throw new Error('That is not a load’s id.');
  }
  return `'${id}'`;
}
