import { h, setChildren } from './dom.js';

const KEYWORDS = new Set(`add all alter and as asc between by cancel cascade case cast check comment
  constraint copy create cross database databases default desc describe disable distinct drop else
  enable end except exists false file_format files for foreign from full group having if ilike in
  inner intersect into is join key left like limit load location norely not novalidate null offset on
  or order outer over partitioned primary references regex rely retry right select show sources
  table tblproperties then true union unique using wait when where with`.split(/\s+/));

const TOKEN = /(?<comment>--.*|\/\*[^]*?(?:\*\/|$))|(?<string>'[^']*'?)|"[^"]*"?|`[^`]*`?|[\w.]+|\s+|[^]/gu;

/** A text area with see-through text, over a coloured copy that also marks where an error is. */
export class SqlEditor {
  #copy = h('pre', { 'aria-hidden': 'true' });
  input = h('textarea', {
    'aria-label': 'SQL statement',
    'aria-keyshortcuts': 'Control+Enter',
    placeholder: 'SELECT table_schema, table_name FROM information_schema.tables',
    autocapitalize: 'off',
    autocomplete: 'off',
    spellcheck: 'false',
    oninput: () => this.#paint(),
  });
  element = h('div', { class: 'editor' }, this.#copy, this.input);

  get text() {
    return this.input.value;
  }

  set text(text) {
    this.input.value = text;
    this.#paint();
  }

  /** Marks a place and puts the caret there. Both count from 1, the column in code points. */
  markError(line, column = 1) {
    const lines = this.text.split('\n');
    const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? '')].slice(0, column - 1).join('')];
    const offset = Math.min(before.join('\n').length, this.text.length);
    this.#paint(offset);
    this.input.setSelectionRange(offset, offset);
    this.input.focus();
  }

  clearError() {
    this.#paint();
  }

  #paint(errorOffset = -1) {
    // The last space gives an empty last line its height, and an error at the end something to mark.
    const pieces = [...this.text.matchAll(TOKEN)].map(({ 0: token, index, groups }) => {
      if (errorOffset >= index && errorOffset < index + token.length) {
        const start = errorOffset - index;
        return [token.slice(0, start), h('mark', {}, token.slice(start))];
      }
      const kind = Object.keys(groups).find((name) => groups[name])
        ?? (KEYWORDS.has(token.toLowerCase()) && 'keyword');
      return kind ? h('span', { class: kind }, token) : token;
    });
    setChildren(this.#copy, pieces, errorOffset === this.text.length ? h('mark', {}, ' ') : ' ');
    this.input.ariaInvalid = errorOffset < 0 ? null : 'true';
  }
}
