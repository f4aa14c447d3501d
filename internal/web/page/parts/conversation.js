// A session's events, fetched a page at a time as the reader nears either end of what is there.

/** @import { Key, Page } from '../lib/types.js' */
import { get, keyOf } from '../lib/api.js';
import { all, h } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { notePlace } from '../lib/route.js';
import { action } from './states.js';
import { Thread } from './thread.js';

const pageSize = 120;

/**
 * @param {Key} session
 * @param {Page} first
 * @param {{target?: number, top?: number}} place the event to point out, and the one that the reader had got to
 */
export function conversation(session, first, { target, top }) {
  const thread = new Thread(session);
  const list = h('div', 'thread', thread.lay(first.events));
  let { from, to, last } = first;

  const earlier = action({ class: 'more' }, '', async () => {
    const start = Math.max(1, from - pageSize);
    const page = await get('events', { ...keyOf(session), from: start, limit: from - start });
    const anchor = list.lastElementChild;
    const before = anchor?.getBoundingClientRect().top ?? 0;
    list.prepend(...thread.lay(page.events));
    from = start;
    update();
    scrollBy(0, (anchor?.getBoundingClientRect().top ?? 0) - before);
  });
  const later = action({ class: 'more' }, '', async () => {
    const page = await get('events', { ...keyOf(session), from: to + 1, limit: pageSize });
    list.append(...thread.lay(page.events));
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
    const top = all(list, ':scope > *').find((element) => element.getBoundingClientRect().bottom > 80);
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
    const focusable = pointedOut?.querySelector(':scope > summary') ?? pointedOut;
    if (focusable instanceof HTMLElement) focusable.focus({ preventScroll: true });
    addEventListener('scrollend', noteTop);
  });
  return element;
}
