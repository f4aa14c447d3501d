/** @import { Content } from '../lib/dom.js' */
import { h } from '../lib/dom.js';
import { reasonOf } from './states.js';

/**
 * Puts a form for one line of text in the place of an element, until it is saved or cancelled.
 * @param {HTMLElement} place
 * @param {{label: string, verb: string, text?: string, options?: Content, save: (text: string) => Promise<unknown>}} terms
 */
export function edit(place, { label, verb, text = '', options, save }) {
  const opener = document.activeElement;
  const field = h('textarea', { 'aria-label': label, placeholder: label, rows: 2, required: true }, text);
  const problem = h('p', { class: 'problem', role: 'alert' });
  const cancel = () => {
    form.replaceWith(place);
    if (opener instanceof HTMLElement) opener.focus();
  };
  const buttons = h('div', 'buttons', h('button', 'primary', verb), h('button', { type: 'button', onclick: cancel }, 'Cancel'));
  const form = h('form', { class: 'editor', 'data-row': place.hasAttribute('data-row') }, field, options && h('div', 'options', options), problem, buttons);
  form.addEventListener('keydown', (event) => {
    if (event.key === 'Escape') cancel();
    if (event.key === 'Enter' && event.target === field && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = 'true';
    try {
      // To the server, no text means to strike the line, or to keep the old words.
      if (!field.value.trim()) throw new Error('The text is empty.');
      await save(field.value);
    } catch (error) {
      problem.textContent = reasonOf(error);
      form.ariaBusy = null;
    }
  });
  place.replaceWith(form);
  field.focus();
  field.setSelectionRange(text.length, text.length);
}

/**
 * @param {Content} label
 * @param {boolean} [checked]
 */
export function checkbox(label, checked = false) {
  const input = h('input', { type: 'checkbox', checked });
  return { input, element: h('label', 'check', input, h('span', {}, label)) };
}
