import { svg } from './dom.js';

// Strokes on a grid of 16 by 16.
const PATHS = {
  alert: 'M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1',
  column: 'M2 3h12v10H2zM6 3v10M10 3v10',
  database: 'M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0',
  download: 'M8 2.5v8M4.5 7.5 8 11l3.5-3.5M3 13.5h10',
  minus: 'M3.5 8h9',
  plus: 'M3.5 8h9M8 3.5v9',
  run: 'M4.5 3v10l8-5z',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.3 10.3 14 14',
  table: 'M2 3h12v10H2zM2 6.5h12M6.5 6.5V13',
  view: 'M1.5 8c3-6 10-6 13 0-3 6-10 6-13 0M9.5 8a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0',
};

export function icon(name) {
  return svg('svg', { class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': 'true' },
    svg('path', { d: PATHS[name] }));
}
