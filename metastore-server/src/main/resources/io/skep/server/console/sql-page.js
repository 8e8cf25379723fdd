import { named, run } from './api.js';
import { h, setChildren } from './dom.js';
import { icon } from './icons.js';
import { rememberQuery } from './links.js';
import { progressPanel } from './load-progress.js';
import { awaitLoad } from './load-queries.js';
import { Region } from './region.js';
import { SqlEditor } from './sql-editor.js';
import { forgetStatements, pastStatements, rememberStatement } from './sql-history.js';
import { sqlResult } from './sql-result.js';
import { notice } from './states.js';
import { pageHeader } from './widgets.js';

const EXAMPLES = {
  'Tables by format': `SELECT format, count(*) AS tables
FROM information_schema.tables
WHERE table_type = 'BASE TABLE'
GROUP BY format ORDER BY tables DESC`,
  'Columns that may hold e-mail': `SELECT table_schema, table_name, column_name, full_data_type
FROM information_schema.columns
WHERE column_name LIKE '%email%'
LIMIT 1000`,
  'Tables without a primary key': `SELECT table_schema, table_name FROM information_schema.tables
WHERE table_type = 'BASE TABLE'
EXCEPT
SELECT table_schema, table_name FROM information_schema.table_constraints
WHERE constraint_type = 'PRIMARY KEY'
ORDER BY 1, 2 LIMIT 1000`,
  'Latest changes': `SELECT event_time, event_type, table_schema, table_name, user_name
FROM information_schema.events
ORDER BY event_order DESC LIMIT 100`,
  'Sources to load from': 'SHOW SOURCES',
};

// What was in the box when the reader last left the page.
let draft = '';

export const sqlPage = {
  path: 'sql',
  section: 'SQL',
  open({ query, signal }) {
    const editor = new SqlEditor();
    const result = new Region(signal);
    const history = h('section', { 'aria-label': 'History' });
    editor.text = query.q ?? draft;
    signal.addEventListener('abort', () => (draft = editor.text));

    function load(statement) {
      editor.text = statement;
      editor.input.focus();
    }

    function showHistory() {
      const past = pastStatements();
      setChildren(history, past.length > 0 && [
        h('div', { class: 'aside-title' },
          h('h2', {}, 'History'),
          h('button', { type: 'button', class: 'link', onclick: clearHistory }, 'Clear')),
        choices(past.map((statement) => [h('code', {}, statement.slice(0, 200)), statement]), load),
      ]);
    }

    function clearHistory() {
      forgetStatements();
      showHistory();
      editor.input.focus();
    }

    function submit(event) {
      event.preventDefault();
      const statement = editor.text;
      if (statement.trim()) {
        editor.clearError();
        rememberQuery({ q: statement });
        rememberStatement(statement);
        showHistory();
        result.show((runSignal) => outcome(statement, editor, runSignal));
      }
    }

    function handleKey(event) {
      if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !event.repeat) {
        submit(event);
      }
    }

    showHistory();
    return {
      title: 'SQL',
      focus: editor.input,
      content: [
        pageHeader({
          title: 'SQL',
          description: 'Query information_schema, create and change tables, load files, or look at the rows.',
        }),
        h('div', { class: 'workbench' },
          h('div', {},
            h('form', { onsubmit: submit, onkeydown: handleKey },
              editor.element,
              h('div', { class: 'run-row' },
                h('button', { class: 'button primary' }, icon('run'), 'Run'),
                h('span', {}, h('kbd', {}, 'Ctrl'), ' ', h('kbd', {}, 'Enter')))),
            h('section', { class: 'result', 'aria-label': 'Outcome' }, result.element)),
          h('aside', { 'aria-label': 'Examples and history' },
            h('div', { class: 'aside-title' }, h('h2', {}, 'Examples')),
            choices(Object.entries(EXAMPLES), load),
            history)),
      ],
    };
  },
};

async function outcome(statement, editor, signal) {
  const start = performance.now();
  try {
    const reply = await run(statement, signal, { wait: false });
    return reply.loading ? loading(named(reply)[0], start, signal) : sqlResult(reply, performance.now() - start);
  } catch (error) {
    if (error.line && editor.text === statement && !signal.aborted) {
      editor.markError(error.line, error.column);
    }
    return failure(error);
  }
}

/** Shows a load's progress, and then its result. */
function loading(load, start, signal) {
  const element = h('div', {}, progressPanel(load, signal));
  awaitLoad(load.load_id, signal)
    .then((reply) => sqlResult(reply, performance.now() - start), failure)
    .then((content) => setChildren(element, content));
  return element;
}

function failure({ message, line, column }) {
  return notice('error',
    h('strong', {}, line ? `Error at line ${line}, column ${column}` : 'Error'), h('p', {}, message));
}

function choices(labelledStatements, load) {
  return h('ul', { class: 'choices' }, labelledStatements.map(([label, statement]) =>
    h('li', {}, h('button', { type: 'button', onclick: () => load(statement) }, label))));
}
