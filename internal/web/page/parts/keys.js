// Shortcuts. Whatever has data-row is a stop for j and k, and a button in it with data-key is pressed by that key.

import { all, h } from '../lib/dom.js';
import { openDialog } from './dialog.js';

const shortcuts = [
  ['1 … 5', 'Go to Now, History, Search, Review or Health'],
  ['/', 'Search'],
  ['j k', 'Move to the next or the previous line, hit or message'],
  ['Enter', 'Open it, or its evidence'],
  ['a', 'Accept a proposal'],
  ['e', 'Edit a line or a memory'],
  ['s', 'Supersede a memory'],
  ['x', 'Strike a line out, or reject a memory'],
  ['u', 'Undo that'],
  ['Esc', 'Close, cancel, or leave a field'],
  ['?', 'Show this list'],
];

export function showShortcuts() {
  const keys = (/** @type {string} */ names) => names.split(' ').map((name) => (name === '…' ? name : h('kbd', {}, name)));
  openDialog('box', 'Keyboard', h('dl', 'shortcuts', shortcuts.map(([names, effect]) => [h('dt', {}, keys(names)), h('dd', {}, effect)])));
}

export function rows() {
  return all(document, 'main [data-row]').filter((row) => row.checkVisibility());
}

export function currentRow() {
  const row = document.activeElement?.closest('[data-row]');
  return row instanceof HTMLElement ? row : undefined;
}

/** @param {HTMLElement | undefined} row */
export function focusRow(row) {
  const target = row?.matches('a, [tabindex]') ? row : row && all(row, 'summary, a, button, textarea')[0];
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: 'nearest' });
}

/** @param {1 | -1} step */
function move(step) {
  const stops = rows().filter((row) => row.matches('a, [tabindex]') || row.querySelector('summary, a, button'));
  const current = currentRow();
  focusRow(current ? stops[stops.indexOf(current) + step] : stops.find((row) => row.getBoundingClientRect().top > 56));
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { key, target } = event;
  const typing = target instanceof Element && target.closest('input:not([type=checkbox]), textarea, select');
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector('dialog[open]')) return;
  if (typing instanceof HTMLElement) {
    if (key !== 'Escape') return;
    event.preventDefault(); // which would empty the query
    return typing.blur();
  }
  const row = currentRow();
  /** @type {Record<string, HTMLElement | undefined>} */
  const buttons = Object.fromEntries([
    ...all(document, 'nav a').map((tab, i) => [String(i + 1), tab]),
    ...(row && !event.repeat ? all(row, '[data-key]') : []).map((button) => [button.dataset.key, button]),
    ['u', all(document, '[data-undo]')[0]],
    ['/', all(document, 'nav [data-view=search]')[0]],
  ]);
  const query = all(document, 'input[type=search]')[0];
  if (key === '/' && query) query.focus();
  else if (key === 'j' || key === 'k') move(key === 'j' ? 1 : -1);
  else if (key === '?') showShortcuts();
  else if (key === 'Enter' && row && row === target && row.matches('.case')) all(row, 'a')[0]?.click();
  else if (buttons[key]) buttons[key].click();
  else return;
  event.preventDefault();
}
