import { h } from './dom.js';
import { icon } from './icons.js';

const LONG_TEXT = 240;

/** The top of a page. `trail` holds the [label, href] pairs above it. */
export function pageHeader({ trail = [], title, badges, description, actions }) {
  return h('header', { class: 'page-header' },
    trail.length > 0 && h('nav', { class: 'trail', 'aria-label': 'Breadcrumb' },
      trail.map(([label, href]) => h('a', { href }, label))),
    h('div', { class: 'title-row' },
      h('h1', { tabindex: -1 }, title), badges, actions && h('div', { class: 'actions' }, actions)),
    description && h('p', { class: 'description' }, description));
}

/** Labelled values. One that is null is left out. */
export function facts(values) {
  return Object.entries(values)
    .filter(([, value]) => value !== null && value !== undefined)
    .map(([label, value]) => h('div', {}, h('dt', {}, label), h('dd', {}, value)));
}

/** @param {'accent' | 'error'} [tone] */
export function badge(text, tone = '') {
  return h('span', { class: `badge ${tone}` }, text);
}

export function code(text) {
  return text === null ? null : h('code', {}, text);
}

export function nameLink(iconName, href, ...content) {
  return h('a', { class: 'name', href }, icon(iconName), h('span', {}, content));
}

export function tableIcon({ table_type: type }) {
  return type === 'VIEW' ? 'view' : 'table';
}

/** A table. Each column is {title, cell: row => content, kind?: 'number' | 'quiet' | 'tight'}. */
export function grid(label, columns, rows) {
  return h('div', { class: 'grid', role: 'region', 'aria-label': label, tabindex: 0 },
    h('table', {},
      h('thead', {}, h('tr', {},
        columns.map(({ title, kind }) => h('th', { scope: 'col', class: kind }, title)))),
      h('tbody', {}, rows.map((row) => h('tr', {},
        columns.map(({ cell, kind }) => h('td', { class: kind }, cell(row))))))));
}

/** Text that is cut short, with a button for the rest, if it is long. */
export function folded(text) {
  if (text === null || text.length <= LONG_TEXT) {
    return text;
  }
  const shown = h('span', {}, `${text.slice(0, LONG_TEXT)}…`);
  const toggle = h('button', { type: 'button', class: 'link', onclick: flip }, 'Show all');
  let open = false;

  function flip() {
    open = !open;
    shown.textContent = open ? text : `${text.slice(0, LONG_TEXT)}…`;
    toggle.textContent = open ? 'Show less' : 'Show all';
  }
  return [shown, ' ', toggle];
}

/** The name, with the first place of each part marked. */
export function highlighted(name, parts) {
  const spans = parts
    .map((part) => [name.indexOf(part), part.length])
    .filter(([start]) => start >= 0)
    .sort(([a], [b]) => a - b);
  const pieces = [];
  let done = 0;
  for (const [start, length] of spans) {
    if (start >= done) {
      pieces.push(name.slice(done, start), h('mark', {}, name.slice(start, start + length)));
      done = start + length;
    }
  }
  return [...pieces, name.slice(done)];
}

/** Steps through rows. `go(page)` turns to a page; they count from 1. */
export function pager({ page, summary, hasNext, go }) {
  // aria-disabled, unlike disabled, lets the button keep the focus on reaching the last page.
  const step = (label, target, possible) => h('button', {
    type: 'button',
    class: 'button',
    'data-role': label,
    'aria-disabled': !possible && 'true',
    onclick({ currentTarget }) {
      if (possible) {
        currentTarget.closest('.region').scrollIntoView();
        go(target);
      }
    },
  }, label);
  return (page > 1 || hasNext) && h('nav', { class: 'pager', 'aria-label': 'Pages' },
    h('span', {}, summary), step('Previous', page - 1, page > 1), step('Next', page + 1, hasNext));
}
