import { announce, h, setChildren } from './dom.js';
import { counted, databaseName, tableName } from './format.js';
import { icon } from './icons.js';
import { searchLink, tableLink } from './links.js';
import { findTables, nameParts, suggestColumns } from './search-queries.js';
import { highlighted, tableIcon } from './widgets.js';

const SHOWN_OF_EACH = 6;
const TYPING_PAUSE_MS = 100;

/** The masthead's search: a combobox that suggests tables and columns. */
export function searchBox() {
  const list = h('div', {
    id: 'suggestions',
    role: 'listbox',
    'aria-label': 'Matches',
    hidden: true,
    tabindex: -1,
    // Keeps the focus in the box, since losing it closes the list before the click lands.
    onmousedown: (event) => event.preventDefault(),
  });
  const input = h('input', {
    type: 'text',
    role: 'combobox',
    placeholder: 'Search tables and columns',
    'aria-label': 'Search tables and columns',
    'aria-controls': 'suggestions',
    'aria-autocomplete': 'list',
    'aria-expanded': 'false',
    'aria-keyshortcuts': '/',
    autocomplete: 'off',
    spellcheck: 'false',
    oninput: schedule,
    onfocus: schedule,
    onblur: close,
    onkeydown: handleKey,
  });
  let wanted = null;
  let searching = false;
  let timer;
  let active = -1;

  const term = () => input.value.trim();
  const options = () => [...list.querySelectorAll('[role=option]')];

  function schedule() {
    if (!term()) {
      close();
      return;
    }
    wanted = { term: term() };
    activate(-1);
    list.ariaBusy = 'true';
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  }

  // One search at a time: an abandoned one would still hold one of the server's few connections.
  async function search() {
    if (searching || !wanted) {
      return;
    }
    searching = true;
    const found = wanted;
    const fill = (kind, request) => request.then(
      (rows) => (found[kind] = rows),
      (error) => (found.error = error),
    ).then(() => found === wanted && show(found));
    const tables = fill('tables', findTables(found.term, { limit: SHOWN_OF_EACH, offset: 0 }));
    const columns = suggestColumns(found.term, SHOWN_OF_EACH);
    // Columns are listed second, so they wait their turn and never push an option down.
    await fill('columns', Promise.allSettled([tables, columns]).then(() => columns));
    searching = false;
    if (found !== wanted) {
      search();
    }
  }

  function show(found) {
    const chosen = options()[active]?.dataset.href;
    setChildren(list, suggestions(found, choose));
    options().forEach((option, i) => (option.id = `suggestion-${i}`));
    list.hidden = false;
    input.ariaExpanded = 'true';
    activate(options().findIndex((option) => option.dataset.href === chosen));
    if (found.columns || found.error) {
      list.ariaBusy = null;
      announce(found.error?.message
        ?? `${counted(found.tables.length, 'table')} and ${counted(found.columns.length, 'column')}`);
    }
  }

  function close() {
    wanted = null;
    activate(-1);
    list.replaceChildren();
    list.hidden = true;
    input.ariaExpanded = 'false';
  }

  function activate(index) {
    active = index;
    const all = options();
    all.forEach((option, i) => (option.ariaSelected = String(i === index)));
    all[index]?.scrollIntoView({ block: 'nearest' });
    input.setAttribute('aria-activedescendant', all[index]?.id ?? '');
  }

  function choose(href) {
    input.value = '';
    (document.querySelector('h1') ?? input).focus({ preventScroll: true });
    close();
    location.hash = href;
  }

  function handleKey(event) {
    const total = options().length;
    if (event.isComposing) {
      return;
    }
    if (event.key === 'ArrowDown' && list.hidden) {
      schedule();
    } else if (event.key === 'ArrowDown') {
      activate(total ? (active + 1) % total : -1);
    } else if (event.key === 'ArrowUp') {
      activate((active > 0 ? active : total) - 1);
    } else if (event.key === 'Enter' && term()) {
      const onlyColumns = wanted?.tables?.length === 0;
      choose(options()[active]?.dataset.href ?? searchLink(term(), onlyColumns && 'columns'));
    } else if (event.key === 'Escape') {
      input.value = list.hidden ? '' : input.value;
      close();
    } else {
      return;
    }
    event.preventDefault();
  }

  addEventListener('keydown', (event) => {
    const typing = event.target.matches('input, textarea');
    if (event.key === '/' && !typing && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      input.select();
      input.focus();
    }
  });

  return [h('div', { class: 'field' }, icon('search'), input, h('kbd', { 'aria-hidden': 'true' }, '/')), list];
}

function suggestions({ term, tables, columns, error }, choose) {
  if (error) {
    return h('p', { class: 'error' }, error.message);
  }
  if (tables.length === 0 && columns?.length === 0) {
    return h('p', {}, `No table or column matches “${term}”.`);
  }
  const parts = nameParts(term);
  const option = (href, iconName, name, place) =>
    h('div', { role: 'option', 'data-href': href, onclick: () => choose(href) },
      icon(iconName), h('span', { class: 'name' }, name), h('span', { class: 'place' }, place));
  const group = (label, items) => items.length > 0 && h('div', { role: 'group', 'aria-label': label },
    h('div', { class: 'group-title', 'aria-hidden': 'true' }, label),
    items,
    items.length === SHOWN_OF_EACH && option(searchLink(term, label.toLowerCase()), 'search',
      h('span', { class: 'more' }, `All matching ${label.toLowerCase()}`)));
  return [
    group('Tables', tables.map((row) =>
      option(tableLink(row), tableIcon(row), highlighted(row.table, parts), databaseName(row)))),
    columns
      ? group('Columns', columns.map((row) => option(tableLink(row, { filter: row.column_name }),
        'column', highlighted(row.column_name, parts), tableName(row))))
      : h('p', {}, h('span', { class: 'spinner' }), 'Searching columns…'),
  ];
}
