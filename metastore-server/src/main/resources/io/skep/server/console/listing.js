import { announce, h } from './dom.js';
import { count, counted } from './format.js';
import { icon } from './icons.js';
import { hereWith, rememberQuery } from './links.js';
import { Region } from './region.js';
import { emptyState } from './states.js';
import { grid, pager } from './widgets.js';

const TYPING_PAUSE_MS = 150;

/**
 * A grid that is read a page at a time, by `load({filter, limit, offset}, signal)`. The query
 * string holds its `page`, and its `filter` if there is a `filterLabel`.
 */
export function listing({ label, filterLabel, columns, load, empty, pageSize = 50 }, query, signal) {
  async function render(now, loadSignal) {
    const page = /^[1-9]\d{0,8}$/.test(now.page) ? Number(now.page) : 1;
    const filter = now.filter ?? '';
    const offset = (page - 1) * pageSize;
    const found = await load({ filter, limit: pageSize + 1, offset }, loadSignal);
    const rows = found.slice(0, pageSize);
    if (rows.length === 0 && page > 1) {
      const first = h('a', { href: hereWith({ ...now, page: null }) }, 'Go to the first page');
      return emptyState('The list ends before this page', first);
    }
    if (filter) {
      announce(`${counted(rows.length, 'row')} shown`);
    }
    if (rows.length === 0) {
      return filter ? emptyState(`Nothing matches “${filter}”`) : empty;
    }
    return [
      grid(label, columns, rows),
      pager({
        page,
        summary: `${count(offset + 1)}–${count(offset + rows.length)}`,
        hasNext: found.length > pageSize,
        go: (target) => (location.hash = hereWith({ ...now, page: target })),
      }),
    ];
  }
  return filterLabel ? filtered(filterLabel, render, query, signal) : render(query, signal);
}

/** A filter box over what `render(query, signal)` gives, which is drawn again as the reader types. */
export async function filtered(label, render, query, signal) {
  const region = new Region(signal);
  const input = h('input', {
    type: 'search',
    placeholder: label,
    'aria-label': label,
    value: query.filter,
    spellcheck: 'false',
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(apply, TYPING_PAUSE_MS);
    },
  });
  let timer;

  function apply() {
    if (!signal.aborted) {
      const now = { ...query, filter: input.value.trim(), page: null };
      rememberQuery(now);
      region.show((loadSignal) => render(now, loadSignal));
    }
  }

  await region.show((loadSignal) => render(query, loadSignal));
  const nothingToFilter = !query.filter && region.element.querySelector('.state');
  return [!nothingToFilter && h('div', { class: 'field filter' }, icon('search'), input), region.element];
}
