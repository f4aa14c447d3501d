// How anything looks while it loads, when it is empty and when it has failed.

/** @import { Content } from '../lib/dom.js' */
import { fill, h } from '../lib/dom.js';
import { capital } from '../lib/format.js';
import { refresh } from '../lib/route.js';

export function loading() {
  return h('div', { class: 'loading', role: 'status', 'aria-label': 'Loading' }, h('i'), h('i'), h('i'));
}

/**
 * @param {string} title
 * @param {Content[]} advice
 */
export function empty(title, ...advice) {
  return h('div', 'empty', h('p', 'lead', title), advice.length > 0 && h('p', {}, ...advice));
}

/** @param {unknown} error */
export function reasonOf(error) {
  return capital(error instanceof Error ? error.message : String(error));
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  return h('div', { class: 'empty failure', role: 'alert' }, h('p', 'lead', 'This could not be loaded'), h('p', {}, reasonOf(error)), h('button', { onclick: retry }, 'Try again'));
}

/**
 * Returns an element that fills itself, and holds up nothing around it.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(answer: T) => Content} draw
 */
export function panel(load, draw) {
  const element = h('div', 'panel');
  const attempt = () => {
    fill(element, loading());
    load().then(draw).catch((error) => failure(error, attempt)).then((content) => fill(element, content));
  };
  attempt();
  return element;
}

/**
 * Returns an element that shows an answer, and follows it for as long as it is on the page.
 * @template T
 * @param {T} answer
 * @param {() => Promise<T>} load
 * @param {(answer: T) => Content} draw
 */
export function live(answer, load, draw) {
  const interval = 5000;
  const warning = h('p', { class: 'caution', role: 'status' });
  const element = h('div', 'panel', warning, draw(answer));
  const isInUse = () => element.querySelector('form, :focus-visible') || document.querySelector('dialog[open]') || !getSelection()?.isCollapsed;
  const look = async () => {
    if (!element.isConnected) return;
    if (!document.hidden) {
      let [latest, problem] = [answer, ''];
      try {
        latest = await load();
      } catch (error) {
        problem = `This may be out of date. ${reasonOf(error)}`;
      }
      if (warning.textContent !== problem) warning.textContent = problem;
      if (!isInUse() && JSON.stringify(latest) !== JSON.stringify(answer)) fill(element, warning, draw((answer = latest)));
    }
    setTimeout(look, interval);
  };
  setTimeout(look, interval);
  return element;
}

/**
 * Returns a button that fetches the rest of a list, a page at a time.
 * @param {string} label
 * @param {() => Promise<boolean>} add adds a page, and reports whether there are more
 */
export function more(label, add) {
  const button = action({ class: 'more' }, label, async () => {
    if (!(await add())) button.remove();
  });
  return button;
}

/**
 * Returns a list that grows by a few entries at a time.
 * @template T
 * @param {T[]} entries
 * @param {number} few
 * @param {string} kind its class, and what the button calls its entries
 * @param {(entry: T) => HTMLElement} draw
 */
export function firstOf(entries, few, kind, draw) {
  const list = h('div', kind, entries.slice(0, few).map(draw));
  return h('div', {}, list, entries.length > few && more(`More ${kind}`, async () => {
    list.append(...entries.slice(list.childElementCount, list.childElementCount + 2 * few).map(draw));
    return list.childElementCount < entries.length;
  }));
}

/**
 * Returns a button that cannot be pressed twice, and says what went wrong.
 * @param {import('../lib/dom.js').Attributes} attributes
 * @param {Content} label
 * @param {() => unknown} work
 */
export function action(attributes, label, work) {
  const button = h('button', { type: 'button', ...attributes }, label);
  button.addEventListener('click', async () => {
    // A disabled button would lose the focus.
    if (button.ariaBusy) return;
    button.ariaBusy = 'true';
    try {
      await work();
    } catch (error) {
      const toast = announce(reasonOf(error));
      toast.classList.add('bad');
      // A dialog covers all that is outside it.
      button.closest('dialog[open]')?.append(h('div', { class: 'toasts', role: 'alert' }, toast));
    }
    button.ariaBusy = null;
  });
  return button;
}

export const toasts = h('div', { class: 'toasts', role: 'status' });

/**
 * Says for a while what has just happened.
 * @param {string} text
 * @param {() => Promise<unknown>} [undo]
 */
export function announce(text, undo) {
  const toast = h('p', 'toast', h('span', {}, text));
  if (undo) toast.append(action({ class: 'quiet', 'data-undo': true }, 'Undo', () => undo().then(() => toast.remove())));
  fill(toasts, toast);
  setTimeout(() => toast.remove(), 10_000);
  return toast;
}

/**
 * Says what a ruling has done, and shows the history as it now is.
 * @param {string} news
 * @param {() => Promise<unknown>} [undo]
 */
export function ruled(news, undo) {
  announce(news, undo && (() => undo().then(refresh)));
  refresh();
}
