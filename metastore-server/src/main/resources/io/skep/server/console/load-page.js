import { announce, h, setChildren } from './dom.js';
import { age, count, duration, sentenceCase, size, tableName } from './format.js';
import { currentQuery, loadLink, sqlLink, tableLink } from './links.js';
import { listing } from './listing.js';
import { isFinished, progressPanel, stateBadges } from './load-progress.js';
import { listErrors, listFiles, readLoad } from './load-queries.js';
import { emptyState, missingPage, notice } from './states.js';
import { tabbed } from './tabs.js';
import { badge, code, facts, folded, pageHeader } from './widgets.js';

const FILE_TONES = { PARTIALLY_LOADED: 'accent', SKIPPED: 'error', IN_DOUBT: 'error' };

export const loadPage = {
  path: 'loads/:id',
  section: 'Loads',
  async open({ params: { id }, signal }) {
    const load = await readLoad(id, signal);
    if (!load) {
      return missingPage('No such load', 'Finished loads are kept only for a while.');
    }
    const title = `Load ${id.slice(0, 8)}`;
    const badges = h('span', { class: 'badges' });
    const body = h('div', {});
    const actions = h('span', { class: 'actions' }, openInSql(load));
    let tabs;

    async function showFinished(finished) {
      tabs = tabbed(finishedTabs(finished), signal);
      await tabs.update(currentQuery());
      setChildren(badges, stateBadges(finished));
      setChildren(actions, repairs(finished), openInSql(finished));
      setChildren(body, summary(finished), remarks(finished), tabs.content);
    }

    async function follow(now) {
      if (isFinished(now)) {
        await showFinished(await readLoad(id, signal));
        announce(sentenceCase(now.state));
      } else {
        setChildren(badges, stateBadges({ ...load, state: now.state }));
      }
    }

    if (isFinished(load)) {
      await showFinished(load);
    } else {
      setChildren(badges, stateBadges(load));
      setChildren(body, summary(load), progressPanel(load, signal, follow), statement(load));
    }
    return {
      title,
      content: [pageHeader({ trail: [['Loads', '#/loads']], title, badges, actions }), body],
      update: (query) => tabs?.update(query),
    };
  },
};

function openInSql(load) {
  return h('a', { class: 'button', href: sqlLink(load.statement) }, 'Open in SQL');
}

/** A retry opens in the SQL box, since it mostly needs an option or a change to the table first. */
function repairs(load) {
  const rejected = load.rejected_records > 0 || load.files_failed > 0;
  const part = load.kept_records < load.rejected_records ? ` ${count(load.kept_records)} of` : '';
  return [
    load.kept_records > 0 && h('a', { class: 'button', href: `api/v1/loads/${load.load_id}/rejected`, download: '' },
      `Download${part} the rejected rows`),
    rejected && load.is_dry_run === 'NO' && h('a', { class: 'button', href: sqlLink(`RETRY LOAD '${load.load_id}'`) }, 'Retry'),
  ];
}

function summary(load) {
  return h('dl', { class: 'facts' }, facts({
    Table: h('a', { href: tableLink(load) }, tableName(load)),
    User: load.user_name,
    Submitted: age(load.submitted_at),
    Took: duration(load.started_at, load.finished_at),
    [load.is_dry_run === 'YES' ? 'Rows that would load' : 'Rows']: count(load.records),
    Undoes: load.undone_load_id && h('a', { href: loadLink(load.undone_load_id) }, code(load.undone_load_id)),
    Retries: load.retried_load_id && h('a', { href: loadLink(load.retried_load_id) }, code(load.retried_load_id)),
    'Rows removed': count(load.removed_records),
    Rejected: count(load.rejected_records),
    Files: count(load.files_loaded),
    'Files skipped': count(load.files_skipped),
    'Files that failed': count(load.files_failed),
    Snapshot: load.snapshot_id === null ? null : code(String(load.snapshot_id)),
    Id: code(load.load_id),
  }));
}

function remarks({ state, error, notes }) {
  return [
    error && notice(state === 'FAILED' ? 'error' : 'warning', h('p', {}, error)),
    notes ? h('ul', { class: 'load-notes', 'aria-label': 'Notes' }, notes.split('\n').map((note) => h('li', {}, note))) : null,
  ];
}

function statement(load) {
  return h('pre', { class: 'definition' }, load.statement);
}

/** Only a load that committed has files. The first tab that has anything is the one that opens. */
function finishedTabs(load) {
  return [
    load.files > 0 && { id: 'files', label: 'Files', total: load.files, render: files.bind(null, load) },
    load.errors > 0 && { id: 'errors', label: 'Rejected rows', total: load.errors, render: errors.bind(null, load) },
    { id: 'statement', label: 'Statement', render: () => statement(load) },
  ].filter(Boolean);
}

function files(load, query, signal) {
  return listing({
    label: 'Files',
    filterLabel: 'Filter files',
    load: (slice, loadSignal) => listFiles(load.load_id, slice, loadSignal),
    empty: emptyState('No files'),
    columns: [
      { title: 'File', cell: (row) => h('span', { class: 'name' }, row.file_name) },
      { title: 'State', kind: 'tight', cell: (row) => badge(sentenceCase(row.state), FILE_TONES[row.state]) },
      { title: 'Size', kind: 'number', cell: (row) => size(row.file_size) },
      { title: 'Rows', kind: 'number', cell: (row) => count(row.records) },
      { title: 'Rejected', kind: 'number', cell: (row) => count(row.rejected_records) },
      { title: 'First error', kind: 'quiet', cell: (row) => folded(row.first_error) },
    ],
  }, query, signal);
}

function errors(load, query, signal) {
  return listing({
    label: 'Rejected rows',
    load: (slice, loadSignal) => listErrors(load.load_id, slice, loadSignal),
    empty: emptyState('No rejected rows'),
    columns: [
      { title: 'File', cell: (row) => row.file_name },
      { title: 'Line', kind: 'number', cell: (row) => count(row.line_number) },
      { title: 'Column', cell: (row) => row.column_name },
      { title: 'Value', cell: (row) => code(row.value) },
      { title: 'Reason', kind: 'quiet', cell: (row) => folded(row.reason) },
    ],
  }, query, signal);
}
