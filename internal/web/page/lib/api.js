/** @import { Answers, Key, Outcomes } from './types.js' */
import { keep, recall } from './kept.js';

/** @typedef {Record<string, string | number | undefined>} Params */

/** @param {Params} params */
export function encode(params) {
  return new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]))).toString();
}

/**
 * Returns just what names a session.
 * @param {Key} key
 */
export function keyOf({ agent, source, session }) {
  return { session, agent, source: source || undefined };
}

/**
 * @template {keyof Answers} R
 * @param {R} route
 * @param {Params} [params]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[R]>}
 */
export function get(route, params = {}, signal = undefined) {
  return call(`${route}?${encode(params)}`, { signal });
}

/**
 * @template {keyof Outcomes} R
 * @param {R} route
 * @param {object} form
 * @returns {Promise<Outcomes[R]>}
 */
export function post(route, form) {
  return call(route, { method: 'POST', body: JSON.stringify(form) });
}

/**
 * @param {string} path
 * @param {RequestInit} request
 */
async function call(path, request) {
  const headers = { Authorization: `Bearer ${recall('token')}`, 'Content-Type': 'application/json' };
  const response = await fetch(`api/${path}`, { ...request, headers }).catch(() => {
    throw new Error('The server cannot be reached. Is baton serve still running?');
  });
  // A link that works only once is answered with the token that lasts.
  const token = response.headers.get('Baton-Token');
  if (token) keep('token', token);
  if (response.status === 401) dispatchEvent(new Event('refused'));
  const answer = await response.json().catch(() => undefined);
  if (!response.ok || !answer) throw new Error(answer?.error ?? `The server answered with status ${response.status}.`);
  return answer;
}
