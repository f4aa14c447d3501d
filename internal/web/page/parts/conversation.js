// A session's events, fetched a page at a time as the reader nears either end of what is there.

/** @import { Key, Page } from '../lib/types.js' */
import { get, keyOf } from '../lib/api.js';
import { all, h } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { highlight } from '../lib/point.js';
import { notePlace } from '../lib/route.js';
import { action } from './states.js';
import { Thread } from './thread.js';

const pageSize = 120;

/**
 * @param {Key} session
 * @param {Page} first
 * @param {{target?: number, words: string[], top?: number}} place the event and the words to point out, and the event that the reader had got to
 */
export function conversation(session, first, { target, words, top }) {
  const thread = new Thread(session);
  const lay = (/** @type {Page} */ page) => [
    ...thread.lay(page.events),
    ...(page.damaged ? [h('p', 'caution', 'Some messages here cannot be read. To repair the store: baton check')] : []),
  ];
  const list = h('div', 'thread', lay(first));
  let { from, to, last } = first;

  const earlier = action({ class: 'more' }, '', async () => {
    const start = Math.max(1, from - pageSize);
    const page = await get('events', { ...keyOf(session), from: start, limit: from - start });
    const anchor = list.lastElementChild;
    const before = anchor?.getBoundingClientRect().top ?? 0;
    list.prepend(...lay(page));
    from = start;
    update();
    scrollBy(0, (anchor?.getBoundingClientRect().top ?? 0) - before);
  });
  const later = action({ class: 'more' }, '', async () => {
    const page = await get('events', { ...keyOf(session), from: to + 1, limit: pageSize });
    list.append(...lay(page));
    ({ to, last } = page);
    update();
  });
  const near = new IntersectionObserver((entries) => {
    for (const { target: button, isIntersecting } of entries) if (isIntersecting && button instanceof HTMLElement) button.click();
  }, { rootMargin: '400px' });

  function update() {
    earlier.hidden = from <= 1;
    later.hidden = to >= last;
    earlier.textContent = `Show more of the ${count(from - 1, 'earlier event')}`;
    later.textContent = `Show more of the ${count(last - to, 'later event')}`;
    // Watched anew, a button that is still in sight asks for another page.
    near.disconnect();
    if (list.isConnected) for (const button of [earlier, later]) near.observe(button);
  }

  function noteTop() {
    if (!list.isConnected) return removeEventListener('scrollend', noteTop);
    if (list.closest('[aria-busy]')) return; // the address is another view's by now
    const hidden = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
    const top = all(list, ':scope > *').find((element) => element.getBoundingClientRect().bottom > hidden);
    const numbered = top?.dataset.seq ? top : top && all(top, '[data-seq]')[0];
    notePlace({ seq: scrollY > 0 ? parseInt(numbered?.dataset.seq ?? '') || undefined : undefined });
  }

  const element = h('div', { class: 'conversation', 'data-placed': true }, earlier, list, later);
  element.addEventListener('shown', () => {
    update();
    const pointedOut = target ? thread.reveal(list, target) : null;
    const start = top ? list.querySelector(`[data-seq~="${top}"]`) : pointedOut;
    if (start) (start.checkVisibility() ? start : start.closest('.run'))?.scrollIntoView({ block: top || start.clientHeight > innerHeight / 2 ? 'start' : 'center' });
    else scrollTo(0, 0);
    const word = pointedOut ? highlight(pointedOut, words) : undefined;
    if (word && !top) bringIntoSight(word);
    const focusable = pointedOut?.querySelector(':scope > summary') ?? pointedOut;
    if (focusable instanceof HTMLElement) focusable.focus({ preventScroll: true });
    addEventListener('scrollend', noteTop);
  });
  return element;
}

/**
 * Scrolls to a word, though it is far down a long message or a tool's output.
 * @param {Range} word
 */
function bringIntoSight(word) {
  const box = word.startContainer.parentElement?.closest('.part > :is(pre, dl)');
  box?.scrollBy(0, word.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3);
  const { top } = word.getBoundingClientRect();
  if (top > innerHeight * 0.8) scrollBy(0, top - innerHeight / 2);
}
