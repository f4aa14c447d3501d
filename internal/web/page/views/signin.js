import { h } from '../lib/dom.js';
import { keep } from '../lib/kept.js';
import { wordmark } from '../parts/bar.js';

/**
 * @param {boolean} refused whether a token has just been turned down
 * @param {() => unknown} enter
 */
export function signIn(refused, enter) {
  const field = h('input', { type: 'password', name: 'token', required: true, autocomplete: 'off', 'data-start': true });
  const form = h('form', 'card stack',
    wordmark(),
    h('h1', {}, 'Enter your token'),
    h('p', 'note', 'Paste the link that ', h('code', {}, 'baton serve'), ' printed, or the token that your team’s hub gave you.'),
    h('label', 'field', h('span', {}, 'Token'), field),
    h('p', { class: 'problem', role: 'alert' }, refused && 'That token is not accepted. Each run of baton serve has a new one.'),
    h('button', 'primary', 'Open'));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    keep('token', tokenIn(field.value.replace(/.*#token=/, '')));
    enter();
  });
  return h('main', 'signin', form);
}

/**
 * Leaves out what no token has, and no header could carry.
 * @param {string} text
 */
export function tokenIn(text) {
  return text.replace(/[^!-~]/g, '');
}
