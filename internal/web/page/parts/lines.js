// A line of a handoff, a snapshot, an episode or live notes. Each is a link to its evidence.

/** @import { Content } from '../lib/dom.js' */
/** @import { Item, Key } from '../lib/types.js' */
import { keyOf } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { verbatim } from '../lib/markdown.js';
import { see } from '../lib/route.js';
import { tag } from './marks.js';

/**
 * The wording in which each line was last clicked. A handoff may put a line in other words than its session's snapshot has.
 * @type {Map<string, Item>}
 */
export const clicked = new Map();

/** @param {Item} item */
export function wording(item) {
  return [
    h('span', {}, verbatim(item.text)),
    item.by && tag(`worded by ${item.by}`, 'good'),
    item.generated && tag('worded by a model'),
    item.quote && h('span', 'quote', item.quote),
  ];
}

/**
 * @param {Item} item
 * @param {Key} session the one that it is from, unless it names another
 * @param {Content} [label]
 */
export function lineLink(item, session, label) {
  const href = see({ ...keyOf(item.from ?? session), line: item.id });
  return h('a', { class: 'words', href, title: 'Show the messages behind this', onclick: () => clicked.set(item.id, item) }, label, ...wording(item));
}

/**
 * @param {Content[]} content
 */
export function row(...content) {
  return h('div', { class: 'line', 'data-row': true }, ...content);
}

const order = ['What Just Happened', 'What Was Said', 'Key Points', 'In Progress', 'Decisions Made', 'Next Session', 'Open Questions', 'Open Items'];

/**
 * Returns the headings that some items have, in the order of a handoff.
 * @param {Item[]} items
 */
export function headingsOf(items) {
  const own = items.map((item) => item.section);
  return [...new Set([...order.filter((heading) => own.includes(heading)), ...own])];
}

/**
 * Returns items under their headings.
 * @param {Item[]} items
 * @param {Key} session
 */
export function underHeadings(items, session) {
  const under = (/** @type {string} */ heading) => items.filter((item) => item.section === heading).map((item) => row(lineLink(item, session)));
  return h('div', 'lines', headingsOf(items).map((heading) => [h('h3', {}, heading), ...under(heading)]));
}
