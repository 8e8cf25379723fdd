import { h } from './dom.js';
import { databaseName, tableName } from './format.js';
import { databaseLink, tableLink } from './links.js';
import { listing } from './listing.js';
import { findColumns, findTables, nameParts } from './search-queries.js';
import { emptyState } from './states.js';
import { tabbed } from './tabs.js';
import { code, folded, highlighted, nameLink, pageHeader, tableIcon } from './widgets.js';

export const searchPage = {
  path: 'search',
  async open({ query, signal }) {
    const term = query.q?.trim();
    if (!term) {
      return {
        title: 'Search',
        content: [pageHeader({ title: 'Search' }), emptyState('Press / and type part of a name')],
      };
    }
    const tabs = tabbed([
      { id: 'tables', label: 'Tables', render: tables.bind(null, term) },
      { id: 'columns', label: 'Columns', render: columns.bind(null, term) },
    ], signal, { q: term });
    await tabs.update(query);
    const title = `Results for “${term}”`;
    return { title, content: [pageHeader({ title }), tabs.content], update: tabs.update };
  },
};

function tables(term, query, signal) {
  const name = (row) => nameLink(tableIcon(row), tableLink(row), highlighted(row.table, nameParts(term)));
  return listing({
    label: 'Matching tables',
    load: (slice, loadSignal) => findTables(term, slice, loadSignal),
    empty: emptyState('No table has such a name'),
    columns: [
      { title: 'Table', cell: name },
      { title: 'Database', cell: (row) => h('a', { href: databaseLink(row) }, databaseName(row)) },
      { title: 'Comment', kind: 'quiet', cell: (row) => folded(row.comment) },
    ],
  }, query, signal);
}

function columns(term, query, signal) {
  const name = (row) => nameLink('column', tableLink(row, { filter: row.column_name }),
    highlighted(row.column_name, nameParts(term)));
  return listing({
    label: 'Matching columns',
    load: (slice, loadSignal) => findColumns(term, slice, loadSignal),
    empty: emptyState('No column has such a name'),
    columns: [
      { title: 'Column', cell: name },
      { title: 'Table', cell: (row) => h('a', { href: tableLink(row) }, tableName(row)) },
      { title: 'Type', cell: (row) => code(folded(row.full_data_type)) },
      { title: 'Comment', kind: 'quiet', cell: (row) => folded(row.comment) },
    ],
  }, query, signal);
}
