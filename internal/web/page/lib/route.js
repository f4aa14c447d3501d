// The address is the state: #/VIEW?PARAMS. The parameter "see" holds what the side sheet shows.

/** @import { Params } from './api.js' */
/** @import { Key } from './types.js' */
import { encode, keyOf } from './api.js';

/** @typedef {{view: string, params: Record<string, string | undefined>}} Route */

/** @returns {Route} */
export function route() {
  const [path, ...query] = location.hash.slice(1).split('?');
  return { view: path.slice(1) || 'now', params: Object.fromEntries(new URLSearchParams(query.join('?'))) };
}

/**
 * Returns the link to a view, in the same project unless params has another.
 * @param {string} view
 * @param {Params} [params]
 */
export function link(view, params = {}) {
  const query = encode({ project: route().params.project, ...params });
  return `#/${view}${query && `?${query}`}`;
}

/**
 * Returns the link to this view with some parameters changed.
 * @param {Params} changes
 */
export function here(changes) {
  return link(route().view, { ...route().params, see: undefined, ...changes });
}

/**
 * @param {Key} key
 * @param {number} [at] the number of an event
 * @param {string} [words] those to highlight in it
 */
export function sessionLink(key, at, words) {
  return link('session', { ...keyOf(key), at, words });
}

/**
 * Returns the link that opens the side sheet.
 * @param {Params} what a memory, a doc, or a session and a line
 */
export function see(what) {
  return here({ see: encode(what) });
}

/** @param {string} address */
export function go(address) {
  location.hash = address;
}

/** Has the view drawn again, after a change to the history. */
export function refresh() {
  dispatchEvent(new Event('changed'));
}

/**
 * Notes with this entry of the browser's history where the reader is, for Back and reload.
 * @param {{scroll?: number, seq?: number}} place
 */
export function notePlace(place) {
  history.replaceState({ ...history.state, ...place }, '');
}
