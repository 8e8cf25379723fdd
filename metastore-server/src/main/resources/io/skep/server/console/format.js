// Values as people read them. Each function gives null for null, so that the cell stays empty.

import { ExactNumber } from './api.js';
import { h } from './dom.js';

const DEFAULT_CATALOG = 'hive';
const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const SECONDS_IN = { day: 86400, hour: 3600, minute: 60 };
const RELATIVE = new Intl.RelativeTimeFormat('en');
const ACRONYMS = new Set(['CSV', 'JDBC', 'JSON', 'ORC']);

export function count(value) {
  return value === null ? null : BigInt(String(value)).toLocaleString('en');
}

export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function size(value) {
  if (value === null) {
    return null;
  }
  const bytes = Number(value);
  const unit = Math.min(Math.floor(Math.log2(bytes || 1) / 10), SIZE_UNITS.length - 1);
  return `${(bytes / 1024 ** unit).toFixed(unit ? 1 : 0)} ${SIZE_UNITS[unit]}`;
}

export function utc(timestamp) {
  return `${timestamp.slice(0, 10)} ${timestamp.slice(11, 19)} UTC`;
}

/** "3 hours ago" within a month, and the date after that. */
export function age(timestamp) {
  if (timestamp === null) {
    return null;
  }
  const seconds = (Date.now() - Date.parse(timestamp)) / 1000;
  const [unit, length] = Object.entries(SECONDS_IN).find(([, least]) => seconds >= least) ?? [];
  let text = timestamp.slice(0, 10);
  if (Math.abs(seconds) < SECONDS_IN.minute) {
    text = 'just now';
  } else if (unit && seconds < 30 * SECONDS_IN.day) {
    text = RELATIVE.format(-Math.floor(seconds / length), unit);
  }
  return h('time', { datetime: timestamp, title: utc(timestamp) }, text);
}

export function duration(start, end) {
  if (start === null || end === null) {
    return null;
  }
  const seconds = (Date.parse(end) - Date.parse(start)) / 1000;
  return seconds < SECONDS_IN.minute
    ? `${seconds.toFixed(1)} s`
    : `${Math.floor(seconds / SECONDS_IN.minute)} min ${Math.floor(seconds % SECONDS_IN.minute)} s`;
}

/** EXTERNAL_TABLE becomes "External table". */
export function sentenceCase(constant) {
  if (!constant || ACRONYMS.has(constant)) {
    return constant;
  }
  return constant[0] + constant.slice(1).toLowerCase().replaceAll('_', ' ');
}

export function databaseName({ catalog, database }) {
  return catalog === DEFAULT_CATALOG ? database : `${catalog}.${database}`;
}

export function tableName(table) {
  return `${databaseName(table)}.${table.table}`;
}

export function isNumber(value) {
  return typeof value === 'number' || value instanceof ExactNumber;
}

/** A value from a statement's result. Arrays are written as JSON. */
export function valueText(value) {
  if (!Array.isArray(value)) {
    return String(value);
  }
  const items = value.map((item) => (typeof item === 'string' ? JSON.stringify(item) : valueText(item)));
  return `[${items.join(',')}]`;
}
