import { h, svg } from './dom.js';
import { counted, databaseName, tableName } from './format.js';
import { BOX, describeKey, keyGraph } from './key-graph.js';
import { isLoop, layOut } from './key-layout.js';
import { tableLink } from './links.js';
import { zoomable } from './zoomable.js';

const INSET = 10;
const ARROW = 7;
const LOOP_REACH = 34;

/** Draws a database's foreign keys. The diagram is one tab stop, and arrow keys move within it. */
export function keyDiagram(database, keys) {
  const { boxes, edges } = keyGraph(keys);
  const size = layOut(boxes, edges);
  boxes.sort((a, b) => a.x - b.x || a.y - b.y);
  edges.forEach((edge) => (edge.element = drawEdge(edge)));
  boxes.forEach((box) => (box.element = drawBox(box, database)));
  const drawing = svg('svg', { role: 'group', 'aria-label': 'Foreign keys', 'aria-describedby': 'diagram-help' },
    svg('g', { 'aria-hidden': 'true' }, edges.map((edge) => edge.element)),
    boxes.map((box) => box.element));
  makeNavigable(drawing, boxes);
  const { viewport, controls } = zoomable(drawing, size, boxes[0]);
  return h('figure', { class: 'diagram' },
    viewport,
    h('figcaption', {},
      h('span', {}, `${counted(edges.length, 'key')} among ${counted(boxes.length, 'table')}`),
      h('span', { id: 'diagram-help' }, 'Arrow keys move between tables. Enter opens one.'),
      controls));
}

function drawBox({ table, x, y, width, height, ports, edges }, database) {
  const foreign = databaseName(table) !== databaseName(database);
  const ownKeys = edges.filter(({ from }) => from.box.table === table).map(({ key }) => describeKey(key));
  return svg('a', {
    class: foreign ? 'box foreign' : 'box',
    href: tableLink(table),
    transform: `translate(${x} ${y})`,
    tabindex: -1,
    'aria-label': tableName(table),
  },
  svg('title', {}, ownKeys.join('\n') || tableName(table)),
  svg('rect', { class: 'fill', width, height, rx: 7 }),
  svg('path', { class: 'band', d: `M0 ${BOX.title}V7a7 7 0 0 1 7-7H${width - 7}a7 7 0 0 1 7 7V${BOX.title}z` }),
  svg('text', { class: 'title', x: INSET, y: BOX.title / 2 },
    shortened(foreign ? tableName(table) : table.table, 23)),
  ports.map(drawPort),
  svg('rect', { class: 'outline', width, height, rx: 7 }));
}

function drawPort({ columns, roles, top, y }) {
  const label = [...roles].join(' ');
  return [
    svg('path', { class: 'rule', d: `M0 ${top}H${BOX.width}` }),
    columns.map((column, i) => svg('text', { x: INSET, y: top + BOX.padding + (i + 0.5) * BOX.line },
      shortened(column, 23 - label.length))),
    svg('text', { class: roles.has('PK') ? 'role primary' : 'role', x: BOX.width - INSET, y }, label),
  ];
}

function drawEdge(edge) {
  const points = edge.reversed ? [...edge.points].reverse() : edge.points;
  const [start, tip] = [points[0], points.at(-1)];
  const heading = edge.reversed || isLoop(edge) ? -1 : 1;
  const base = { x: tip.x - heading * ARROW, y: tip.y };
  const line = isLoop(edge) ? loop(start, base) : curves([...points.slice(0, -1), base]);
  return svg('g', { class: 'edge' },
    svg('title', {}, `${edge.key.name}: ${describeKey(edge.key)}`),
    svg('path', { class: 'line', d: `M${start.x} ${start.y}${line}` }),
    svg('circle', { cx: start.x, cy: start.y, r: 3.5 }),
    svg('path', { d: `M${tip.x} ${tip.y}L${base.x} ${tip.y - 4}v8z` }));
}

function curves(points) {
  return points.slice(1).map(({ x, y }, i) => {
    const middle = (points[i].x + x) / 2;
    return `C${middle} ${points[i].y} ${middle} ${y} ${x} ${y}`;
  }).join('');
}

function loop(start, end) {
  const reach = start.x + LOOP_REACH;
  return `C${reach} ${start.y} ${reach} ${end.y} ${end.x} ${end.y}`;
}

// The text is monospaced, but East Asian letters and emoji take two places.
function shortened(text, places) {
  const letters = [...text];
  let used = 0;
  const overflow = letters.findIndex((letter) => (used += letter >= '\u2E80' ? 2 : 1) > places);
  return overflow < 0 ? text : `${letters.slice(0, overflow - 1).join('')}…`;
}

function makeNavigable(drawing, boxes) {
  let tabStop = boxes[0];
  let lit = [];
  tabStop.element.tabIndex = 0;

  function light(box) {
    lit.forEach(({ element }) => element.classList.remove('lit'));
    lit = box?.edges.flatMap((edge) => [edge, edge.from.box, edge.to.box]) ?? [];
    lit.forEach(({ element }) => element.classList.add('lit'));
    drawing.classList.toggle('tracing', lit.length > 0);
  }

  for (const box of boxes) {
    const on = (type, listener) => box.element.addEventListener(type, listener);
    on('pointerenter', () => light(box));
    on('pointerleave', () => light(document.activeElement === tabStop.element ? tabStop : null));
    on('blur', () => light(null));
    on('focus', () => {
      tabStop.element.tabIndex = -1;
      tabStop = box;
      box.element.tabIndex = 0;
      light(box);
    });
    on('keydown', (event) => {
      if (event.key.startsWith('Arrow') && !event.altKey && !event.metaKey) {
        event.preventDefault();
        const next = neighbour(box, event.key, boxes)?.element;
        next?.focus({ preventScroll: true });
        next?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
      }
    });
  }
}

// Up and down pass through every box in turn. Left and right follow a key if there is one.
function neighbour(box, key, boxes) {
  if (key === 'ArrowUp' || key === 'ArrowDown') {
    return boxes[boxes.indexOf(box) + (key === 'ArrowUp' ? -1 : 1)];
  }
  const ahead = (other) => (key === 'ArrowLeft' ? other.x < box.x : other.x > box.x);
  const distance = (other) => Math.hypot(other.x - box.x, other.y - box.y);
  const joined = box.edges.flatMap(({ from, to }) => [from.box, to.box]).filter(ahead);
  return (joined.length > 0 ? joined : boxes.filter(ahead)).sort((a, b) => distance(a) - distance(b))[0];
}
