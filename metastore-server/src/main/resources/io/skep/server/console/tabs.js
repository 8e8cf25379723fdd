import { h } from './dom.js';
import { count } from './format.js';
import { hereWith } from './links.js';
import { Region } from './region.js';

/**
 * A row of tabs over a panel, chosen by `tab` in the query string. Each tab is
 * {id, label, total?, render: async (query, signal) => content}. `kept` stays in every tab's address.
 */
export function tabbed(tabs, signal, kept = {}) {
  const panel = new Region(signal);
  const links = tabs.map(({ id, label, total }) => h('a', { href: hereWith({ ...kept, tab: id }) },
    label, total > 0 && h('span', { class: 'total' }, count(total))));
  return {
    content: [h('nav', { class: 'tabs', 'aria-label': 'Tabs' }, links), panel.element],
    update(query) {
      const chosen = tabs.find(({ id }) => id === query.tab) ?? tabs[0];
      links.forEach((link, i) => (link.ariaCurrent = tabs[i] === chosen ? 'page' : null));
      return panel.show((panelSignal) => chosen.render(query, panelSignal));
    },
  };
}
