// Points out, within a message, the part that the reader has come for.

import { all } from './dom.js';

const word = /[\p{L}\p{N}_]+/gu;

/**
 * Highlights some words, and returns where the first is.
 * @param {Element} within
 * @param {string[]} words
 */
export function highlight(within, words) {
  const ranges = [];
  const walker = document.createTreeWalker(within, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node && words.length > 0; node = walker.nextNode()) {
    for (const { 0: found, index } of node.parentElement?.closest('summary, header') ? [] : (node.textContent ?? '').matchAll(word)) {
      if (!words.includes(found)) continue;
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + found.length);
      ranges.push(range);
    }
  }
  CSS.highlights?.set('found', new Highlight(...ranges.slice(0, 500)));
  return ranges.at(0);
}

/**
 * Marks the paragraph of a reply that has most of a line's words, if it has half of them, and returns it.
 * @param {Element} within
 * @param {string} line
 */
export function markClosest(within, line) {
  const wanted = new Set(line.toLowerCase().match(word));
  /** @type {HTMLElement | undefined} */
  let best;
  let most = wanted.size / 2;
  for (const paragraph of all(within, '.prose :is(p, tr)')) {
    const shared = [...new Set(paragraph.textContent?.toLowerCase().match(word))].filter((own) => wanted.has(own)).length;
    if (shared > most) [best, most] = [paragraph, shared];
  }
  best?.classList.add('closest');
  return best;
}
