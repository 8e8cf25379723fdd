class Fragment {
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }
}

/** A template tag. Whatever is put in becomes a quoted literal, unless it was made by this tag. */
export function sql(parts, ...values) {
  return new Fragment(parts.reduce((text, part, i) => text + render(values[i - 1]) + part));
}

export function allOf(conditions) {
  return conditions.reduce((all, condition) => sql`${all} AND ${condition}`, sql`true`);
}

/** A LIKE pattern that finds the text anywhere, taking %, _ and \ as themselves. */
export function containing(text) {
  return `%${text.replace(/[\\%_]/g, '\\$&')}%`;
}

/** A table's or database's name as DDL spells it. */
export function backticked(...names) {
  return names.map((name) => `\`${name.replaceAll('`', '``')}\``).join('.');
}

function render(value) {
  return value instanceof Fragment || Number.isSafeInteger(value)
    ? String(value)
    : `'${String(value).replaceAll("'", "''")}'`;
}
