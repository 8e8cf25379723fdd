import { toCsv } from './csv.js';
import { announce, h } from './dom.js';
import { count, counted, isNumber, valueText } from './format.js';
import { icon } from './icons.js';
import { Region } from './region.js';
import { notice } from './states.js';
import { folded, grid, pager } from './widgets.js';

const PAGE_SIZE = 100;

/** A statement's reply. The rows are drawn a page at a time, and the CSV holds them all. */
export function sqlResult({ columns, rows, truncated, notices }, milliseconds) {
  const outcome = counted(rows.length, 'row');
  const warnings = truncated && notices.length === 0
    ? [`Only the first ${count(rows.length)} rows were returned.`]
    : notices;
  announce(outcome);
  return [
    warnings.map((text) => notice('warning', text)),
    h('div', { class: 'outcome' },
      h('p', {}, h('strong', {}, outcome), ` in ${count(Math.round(milliseconds))} ms`),
      rows.length > 0 && h('button', { type: 'button', class: 'button', onclick: () => download(columns, rows) },
        icon('download'), 'Download CSV')),
    rows.length > 0 && pagedGrid(columns, rows),
  ];
}

function pagedGrid(names, rows) {
  const region = new Region();
  // A lone value, such as SHOW CREATE TABLE's, is there to be read whole.
  const fit = names.length === 1 && rows.length === 1 ? String : folded;
  const columns = names.map((title, i) => ({
    title,
    kind: isNumber(rows.find((row) => row[i] !== null)?.[i]) && 'number',
    cell: (row) => (row[i] === null ? h('span', { class: 'null' }, 'NULL') : fit(valueText(row[i]))),
  }));

  function go(page) {
    const start = (page - 1) * PAGE_SIZE;
    const end = Math.min(start + PAGE_SIZE, rows.length);
    const summary = `${count(start + 1)}–${count(end)} of ${count(rows.length)}`;
    region.show(() => [
      grid('Result', columns, rows.slice(start, end)),
      pager({ page, summary, hasNext: end < rows.length, go }),
    ]);
  }
  go(1);
  return region.element;
}

function download(columns, rows) {
  const href = URL.createObjectURL(new Blob([toCsv(columns, rows)], { type: 'text/csv;charset=utf-8' }));
  h('a', { href, download: 'result.csv' }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
