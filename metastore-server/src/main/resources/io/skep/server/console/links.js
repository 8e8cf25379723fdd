// The console's addresses. A database is {catalog, database}; a table adds {table}.

export function databaseLink({ catalog, database }, query) {
  return link(['databases', catalog, database], query);
}

export function tableLink({ catalog, database, table }, query) {
  return link(['tables', catalog, database, table], query);
}

export function loadLink(id) {
  return link(['loads', id]);
}

export function searchLink(term, tab) {
  return link(['search'], { q: term, tab });
}

/** Fills the SQL box. Nothing runs until the reader says so. */
export function sqlLink(statement) {
  return link(['sql'], { q: statement });
}

export function currentQuery() {
  const start = location.hash.indexOf('?');
  return Object.fromEntries(new URLSearchParams(start < 0 ? '' : location.hash.slice(start)));
}

/** The page that is open now, with another query string. */
export function hereWith(query) {
  return (location.hash.split('?')[0] || '#/') + queryString(query);
}

/** Changes the address without a step in the browser's history, and without navigating. */
export function rememberQuery(query) {
  history.replaceState(null, '', hereWith(query));
}

function link(segments, query = {}) {
  return `#/${segments.map(encodeURIComponent).join('/')}${queryString(query)}`;
}

function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : '';
}
