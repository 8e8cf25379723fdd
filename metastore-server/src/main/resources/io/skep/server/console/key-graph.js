import { tableName } from './format.js';

export const BOX = { width: 196, title: 32, line: 18, padding: 4 };

/**
 * Turns foreign keys into boxes and edges. A box is a table with one port for each list of columns
 * that is a key; an edge joins two ports. A port's `y` is its middle, from the top of its box.
 */
export function keyGraph(keys) {
  const boxes = new Map();

  function endOf({ catalog, database, table, columns, primaryKey }, role) {
    const id = JSON.stringify([catalog, database, table]);
    if (!boxes.has(id)) {
      const ports = primaryKey.length > 0 ? [{ columns: primaryKey, roles: new Set(['PK']) }] : [];
      boxes.set(id, { table: { catalog, database, table }, width: BOX.width, ports, edges: [] });
    }
    const box = boxes.get(id);
    let port = box.ports.find((other) => JSON.stringify(other.columns) === JSON.stringify(columns));
    if (!port) {
      port = { columns, roles: new Set() };
      box.ports.push(port);
    }
    if (role === 'FK' || !port.roles.has('PK')) {
      port.roles.add(role);
    }
    return { box, port };
  }

  const edges = keys.map((key) => {
    const edge = { key, from: endOf(key.child, 'FK'), to: endOf(key.parent, 'UK') };
    new Set([edge.from.box, edge.to.box]).forEach((box) => box.edges.push(edge));
    return edge;
  });
  boxes.forEach(measure);
  return { boxes: [...boxes.values()], edges };
}

/** A key in words. */
export function describeKey({ child, parent }) {
  const side = (end) => `${tableName(end)} (${end.columns.join(', ')})`;
  return `${side(child)} references ${side(parent)}`;
}

/** Sets the box's height and its ports' places, in their present order. */
export function measure(box) {
  box.height = BOX.title;
  for (const port of box.ports) {
    const height = port.columns.length * BOX.line + 2 * BOX.padding;
    port.top = box.height;
    port.y = box.height + height / 2;
    box.height += height;
  }
}
