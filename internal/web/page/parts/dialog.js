/** @import { Content } from '../lib/dom.js' */
import { h } from '../lib/dom.js';
import { icon } from '../lib/icons.js';

/**
 * Opens a modal dialog, which leaves the page when it closes.
 * @param {'box' | 'sheet'} kind
 * @param {string} title
 * @param {Content[]} content
 */
export function openDialog(kind, title, ...content) {
  const dialog = h('dialog', { class: kind, 'aria-label': title });
  const close = h('button', { class: 'plain', 'aria-label': 'Close', onclick: () => dialog.close() }, icon('close'));
  dialog.append(h('div', 'inside', h('header', {}, h('h2', {}, title), close), ...content));
  dialog.addEventListener('close', () => dialog.remove());
  dialog.addEventListener('mousedown', (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
