import { listForeignKeys, listTables, MAX_DIAGRAM_KEYS, readDatabase } from './database-queries.js';
import { h } from './dom.js';
import { age, count, databaseName, sentenceCase } from './format.js';
import { keyDiagram } from './key-diagram.js';
import { tableLink } from './links.js';
import { filtered, listing } from './listing.js';
import { emptyState, missingPage, notice } from './states.js';
import { tabbed } from './tabs.js';
import { badge, code, facts, folded, nameLink, pageHeader, tableIcon } from './widgets.js';

export const databasePage = {
  path: 'databases/:catalog/:database',
  section: 'Databases',
  async open({ params: database, query, signal }) {
    const title = databaseName(database);
    const found = await readDatabase(database, signal);
    if (!found) {
      return missingPage('No such database', `${title} does not exist. It may have been dropped.`);
    }
    const tabs = tabbed([
      { id: 'tables', label: 'Tables', total: found.tables, render: tables.bind(null, database) },
      { id: 'keys', label: 'Foreign keys', render: keys.bind(null, database) },
    ], signal);
    await tabs.update(query);
    return {
      title,
      content: [
        pageHeader({ trail: [['Databases', '#/']], title, description: folded(found.comment) }),
        h('dl', { class: 'facts' },
          facts({ Owner: found.owner, Created: age(found.created), Location: code(found.location) })),
        tabs.content,
      ],
      update: tabs.update,
    };
  },
};

function tables(database, query, signal) {
  const name = (row) => [
    nameLink(tableIcon(row), tableLink({ ...database, table: row.table }), row.table),
    row.schema_state === 'UNDECODABLE' && badge('Schema unreadable', 'error'),
  ];
  const format = (row) => (row.table_type === 'VIEW' ? 'View' : sentenceCase(row.format));
  return listing({
    label: 'Tables',
    filterLabel: 'Filter tables',
    load: (slice, loadSignal) => listTables(database, slice, loadSignal),
    empty: emptyState('No tables', 'Create one from an engine, or in the ', h('a', { href: '#/sql' }, 'SQL box'), '.'),
    columns: [
      { title: 'Name', cell: name },
      { title: 'Comment', kind: 'quiet', cell: (row) => folded(row.comment) },
      { title: 'Format', kind: 'tight', cell: format },
      { title: 'Owner', kind: 'tight', cell: (row) => row.owner },
      { title: 'Changed', kind: 'tight', cell: (row) => age(row.changed) },
    ],
  }, query, signal);
}

function keys(database, query, signal) {
  return filtered('Filter by table', async ({ filter = '' }, loadSignal) => {
    const found = await listForeignKeys(database, filter, loadSignal);
    if (found.length === 0) {
      return filter
        ? emptyState(`No foreign key joins a table that matches “${filter}”`)
        : emptyState('No foreign keys', 'Declare one with ',
          code('ALTER TABLE … ADD CONSTRAINT … FOREIGN KEY'), ', and it is drawn here.');
    }
    return [
      found.length > MAX_DIAGRAM_KEYS && notice('warning',
        `Only the first ${count(MAX_DIAGRAM_KEYS)} keys are drawn. Filter by table to see others.`),
      keyDiagram(database, found.slice(0, MAX_DIAGRAM_KEYS)),
    ];
  }, query, signal);
}
