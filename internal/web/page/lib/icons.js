import { svg } from './dom.js';

const paths = {
  now: 'M3 12h4l3-7 4 14 3-7h4',
  history: 'M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18M12 7v5l3 2',
  search: 'M11 18a7 7 0 1 0 0-14 7 7 0 0 0 0 14M16 16l5 5',
  review: 'M4 5h16v14H4zM8.5 12l2.5 2.5 4.5-5',
  health: 'M5 20v-7M12 20V4M19 20V9',
  branch: 'M7 4v12M7 21a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5M17 9a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5M17 9c0 4-10 2-10 7',
  edit: 'M4 20l1-4L16 5l3 3L8 19zM14 7l3 3',
  close: 'M6 6l12 12M18 6L6 18',
  erase: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  add: 'M12 5v14M5 12h14',
  light: 'M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5',
  keys: 'M3 6h18v12H3zM7 10h.1M12 10h.1M17 10h.1M8 14h8',
  leave: 'M10 4H5v16h5M15 8l4 4-4 4M19 12H9',
};

/** @typedef {keyof typeof paths} Icon */

/** @param {Icon} name */
export function icon(name) {
  return svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: paths[name] }));
}
