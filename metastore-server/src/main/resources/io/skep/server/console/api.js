/** A number whose digits a JavaScript number would change, such as a bigint past 2^53. */
export class ExactNumber {
  constructor(digits) {
    this.digits = digits;
  }

  toString() {
    return this.digits;
  }
}

/** The server's refusal. `line` and `column` count from 1, and are there only if it knows them. */
export class StatementError extends Error {
  constructor({ message, line, column }) {
    super(message);
    this.line = line;
    this.column = column;
  }
}

/**
 * Runs one statement, and gives {columns, rows, truncated, notices, loading}. Without `wait`, one that
 * would wait for a load is `loading`, and its row is that of SHOW LOAD.
 */
export async function run(statement, signal, { wait = true } = {}) {
  let response;
  let body;
  try {
    response = await fetch('api/v1/sql', {
      method: 'POST',
      headers: { 'Content-Type': 'application/sql', ...(wait ? {} : { Prefer: 'respond-async' }) },
      body: statement,
      signal,
    });
    body = await response.text();
  } catch (cause) {
    throw new Error('The server cannot be reached.', { cause });
  }
  if (!response.ok) {
    throw new StatementError(errorIn(body) ?? { message: `The server answered ${response.status}.` });
  }
  const reply = JSON.parse(body.replace(STRING_OR_NUMBER, keepDigits));
  return { notices: [], ...reply, rows: reply.rows.map(revive), loading: response.status === 202 };
}

/** Runs a query, and gives each row as an object keyed by column name. */
export async function select(query, signal) {
  return named(await run(String(query), signal));
}

export function named({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

function keepDigits(token) {
  return token[0] === '"' || String(Number(token)) === token ? token : `{"digits":"${token}"}`;
}

function revive(value) {
  if (Array.isArray(value)) {
    return value.map(revive);
  }
  return value?.digits ? new ExactNumber(value.digits) : value;
}

// A proxy in front of the server may answer with a page of its own.
function errorIn(body) {
  try {
    return JSON.parse(body).error;
  } catch {
    return null;
  }
}
