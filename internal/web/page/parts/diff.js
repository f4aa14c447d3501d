/** @import { Change } from '../lib/types.js' */
import { h } from '../lib/dom.js';
import { within } from '../lib/format.js';

/** @param {Change[]} changes */
export function tally(changes) {
  const sum = (/** @type {'added' | 'removed'} */ what) => changes.reduce((n, change) => n + change[what], 0);
  return h('span', 'tally', sum('added') > 0 && h('span', 'added', `+${sum('added')}`), sum('removed') > 0 && h('span', 'removed', `−${sum('removed')}`));
}

/**
 * @param {Change} change
 * @param {boolean} named whether to say which file it is
 * @param {string} [root]
 */
export function diff(change, named, root) {
  const caption = [named && within(change.file, root), change.note].filter(Boolean).join(' · ');
  return h('figure', 'diff', caption && h('figcaption', {}, caption), change.lines.length > 0 && h('pre', {}, h('code', {}, change.lines.map(line))));
}

/**
 * @param {string} text
 * @param {number} at
 * @param {string[]} lines
 */
function line(text, at, lines) {
  const [sign, body] = [text[0], text.slice(1)];
  if (sign === '@') return h('span', 'gap', text === '@@' ? '⋯' : text);
  if (sign === ' ') return h('span', {}, body);
  // Where one line takes the place of one, what differs within them is marked.
  const first = sign === '-' ? at : at - 1;
  const signs = [-1, 0, 1, 2].map((step) => lines[first + step]?.[0] ?? ' ').join('');
  const rival = /^[^-]-\+[^+]$/.test(signs) ? lines[sign === '-' ? at + 1 : first].slice(1) : undefined;
  return h(sign === '+' ? 'ins' : 'del', {}, rival === undefined ? body : marked(body, rival));
}

/**
 * @param {string} text
 * @param {string} rival
 */
function marked(text, rival) {
  const [own, other] = [text, rival].map((line) => line.match(/\w+|./gsu) ?? []);
  const most = Math.min(own.length, other.length);
  let [head, tail] = [0, 0];
  while (head < most && own[head] === other[head]) head++;
  while (head + tail < most && own.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const end = own.length - tail;
  return [own.slice(0, head).join(''), h('mark', {}, own.slice(head, end).join('')), own.slice(end).join('')];
}
