import { h, setChildren } from './dom.js';
import { age, count, duration, tableName } from './format.js';
import { loadLink, sqlLink, tableLink } from './links.js';
import { listing } from './listing.js';
import { isFinished, poll, progressBar, stateBadges } from './load-progress.js';
import { listLoads } from './load-queries.js';
import { emptyState } from './states.js';
import { code, nameLink, pageHeader } from './widgets.js';

const REFRESH_MS = 1500;

export const loadsPage = {
  path: 'loads',
  section: 'Loads',
  async open({ query, signal }) {
    const actions = h('a', { class: 'button', href: sqlLink('SHOW SOURCES') }, 'Sources');
    return {
      title: 'Loads',
      content: [
        pageHeader({ title: 'Loads', description: 'Every recent COPY INTO, the newest first.', actions }),
        await loadList(null, query, signal),
      ],
    };
  },
};

/** The loads of a table, or of all if it is null. It is drawn again whenever they change. */
export async function loadList(table, query, signal) {
  const element = h('div', { class: 'region' });
  let shown;

  async function refresh() {
    let rows;
    const content = await listing({
      label: 'Loads',
      load: async (slice, loadSignal) => (rows = await listLoads(table, slice, loadSignal)),
      empty: emptyState('No loads', 'Load files into an Iceberg table with ',
        code('COPY INTO table FROM \'@source/path\''), ' in the ', h('a', { href: '#/sql' }, 'SQL box'), '.'),
      columns: columns(table),
    }, query, signal);
    // Someone who is moving through the list with the keyboard would lose their place.
    if (JSON.stringify(rows) !== shown && !element.querySelector(':focus-visible')) {
      shown = JSON.stringify(rows);
      setChildren(element, content);
    }
  }

  await refresh();
  // After a failure the list stays as it was, until the next try.
  poll(() => document.hidden ? false : refresh().catch(() => false), signal, REFRESH_MS);
  return element;
}

function columns(table) {
  const state = (row) => [stateBadges(row), !isFinished(row) && row.state !== 'QUEUED' && progressBar(row)];
  return [
    { title: 'Load', kind: 'tight', cell: (row) => h('a', { href: loadLink(row.load_id) }, code(row.load_id.slice(0, 8))) },
    !table && { title: 'Table', cell: (row) => nameLink('table', tableLink(row), tableName(row)) },
    { title: 'State', cell: state },
    { title: 'Rows', kind: 'number', cell: (row) => count(row.records) },
    { title: 'Rejected', kind: 'number', cell: (row) => count(row.rejected_records) },
    { title: 'Files', kind: 'number', cell: (row) => count(row.files_loaded) },
    { title: 'Took', kind: 'number', cell: (row) => duration(row.started_at, row.finished_at) },
    { title: 'User', kind: 'tight', cell: (row) => row.user_name },
    { title: 'Submitted', kind: 'tight', cell: (row) => age(row.submitted_at) },
  ].filter(Boolean);
}
