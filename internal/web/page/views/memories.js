// What has been ruled on: memories in force and out of it, and corrections of handoffs.

/** @import { Memory, Strike } from '../lib/types.js' */
import { post } from '../lib/api.js';
import { h, select } from '../lib/dom.js';
import { agentName, capital, clip, when } from '../lib/format.js';
import { icon } from '../lib/icons.js';
import { verbatim } from '../lib/markdown.js';
import { see } from '../lib/route.js';
import { chosen, may, viewer } from '../lib/viewer.js';
import { checkbox, edit } from '../parts/editor.js';
import { forget } from '../parts/forget.js';
import { lineLink } from '../parts/lines.js';
import { meta, projectMark, tag } from '../parts/marks.js';
import { action, ruled } from '../parts/states.js';

/** @param {Pick<Memory, 'id' | 'text'>} memory */
export function memoryLink({ id, text }) {
  return h('a', { class: 'words', href: see({ memory: id }), title: 'Show the messages behind this' }, verbatim(text));
}

/** @param {Strike} strike */
export function strikeLink({ line }) {
  return line.from ? lineLink(line, line.from) : h('a', { class: 'words', href: see({ memory: line.id }) }, verbatim(line.text));
}

/** @param {Memory} m */
export function particulars(m) {
  const ruling = m.status === 'proposed' ? `proposed by ${agentName(m.author)}` : m.status === 'superseded' ? m.status : `${m.status === 'promoted' ? 'accepted' : m.status} by ${m.reviewer}`;
  return meta(tag(capital(m.kind)), m.project ? projectMark(m.project) : 'every project', m.audience !== 'owner' && `${m.audience} alone`, ruling, when(m.reviewed ?? m.proposed));
}

/**
 * Returns the choice of a memory to supersede, if there is any to choose.
 * @param {Memory[]} memories
 */
function supersession(memories) {
  const options = memories.filter((m) => may(m.project)).map((m) => [m.id, `Supersedes: ${clip(m.text, 70)}`]);
  return options.length > 0 ? select('Memory to supersede', [['', 'Supersedes no other'], ...options], '') : undefined;
}

/**
 * @param {HTMLElement} place
 * @param {Memory} memory
 * @param {Memory[]} inForce
 * @param {string[]} [offered] those that it is to supersede anyway
 */
export function editMemory(place, memory, inForce, offered = []) {
  const global = checkbox('In every project');
  const other = supersession(inForce.filter((m) => m.id !== memory.id && !offered.includes(m.id)));
  const accepting = memory.status === 'proposed';
  const also = inForce.filter((m) => offered.includes(m.id)).map((m) => h('p', 'note', 'It supersedes ', h('q', {}, m.text)));
  edit(place, {
    label: 'The memory, in your words',
    verb: accepting ? 'Accept' : 'Save',
    text: memory.text,
    options: [other, memory.project && may('') && global.element, also],
    save: (text) => post('promote', { id: memory.id, text, global: global.input.checked, keep: true, supersedes: other?.value ? [...offered, other.value] : offered })
      .then(() => ruled(accepting ? 'Accepted. Later sessions are told it.' : 'Saved.')),
  });
}

/**
 * @param {HTMLElement} place
 * @param {Memory} old
 */
function supersede(place, { id, text: words, kind, project }) {
  edit(place, {
    label: 'What holds now',
    verb: 'Supersede',
    options: h('p', 'note', 'It takes the place of ', h('q', {}, words)),
    save: (text) => post('remember', { text, kind, project, global: !project, supersedes: [id] }).then(() => ruled('The old one is superseded.')),
  });
}

/** @param {Memory[]} inForce */
export function adder(inForce) {
  const project = chosen();
  if (!may(project ?? '', 'write')) return undefined;
  const reviews = may(project ?? '');
  const button = action({}, [icon('add'), reviews ? 'Remember something' : 'Propose something'], () => {
    const global = checkbox('In every project', !project);
    const other = reviews ? supersession(inForce) : undefined;
    global.input.disabled = !project;
    const save = async (/** @type {string} */ text) => {
      const m = await post('remember', { text, ...(global.input.checked ? { global: true } : { project }), supersedes: other?.value ? [other.value] : [] });
      ruled(m.status === 'promoted' ? 'Remembered.' : 'Proposed. It waits for a reviewer.');
    };
    edit(button, { label: 'A fact, decision or preference for every later session', verb: reviews ? 'Remember' : 'Propose', options: [other, may('', 'write') && global.element], save });
  });
  return button;
}

/**
 * @param {Memory} memory
 * @param {Memory[]} inForce
 */
export function memoryRow(memory, inForce) {
  const { id } = memory;
  const reinstate = () => post('promote', { id, keep: true });
  const retire = () => post('reject', { id }).then(() => ruled('It is out of use.', reinstate));
  const buttons = memory.status === 'promoted'
    ? [
      action({ class: 'quiet', 'data-key': 'e', title: 'Edit (e)' }, 'Edit', () => editMemory(element, memory, inForce)),
      memory.audience === 'owner' && action({ class: 'quiet', 'data-key': 's', title: 'Supersede (s)' }, 'Supersede', () => supersede(element, memory)),
      action({ class: 'quiet', 'data-key': 'x', title: 'Reject (x)' }, 'Reject', retire),
    ]
    : [action({ class: 'quiet' }, 'Reinstate', () => reinstate().then(() => ruled('It is in force again.')))];
  /** @type {HTMLElement} */
  const element = h('div', { class: 'ruling', 'data-row': true }, h('div', {}, memoryLink(memory), particulars(memory)),
    may(memory.project) && h('div', 'buttons', buttons, viewer.me.local && action({ class: 'quiet harm' }, 'Forget', () => forget('this memory', memory.text, { memory: id }))));
  return element;
}

/** @param {Strike} strike */
export function correctionRow(strike) {
  const { id, line, instead } = strike;
  const verb = !line.text ? 'added' : instead ? 'reworded' : 'struck out';
  return h('div', { class: 'ruling', 'data-row': true },
    h('div', {}, line.text && h('del', {}, strikeLink(strike)), instead && h('p', {}, verbatim(instead)), meta(projectMark(strike.project), `${verb} by ${strike.by}`, when(strike.time))),
    may(strike.project) && h('div', 'buttons', action({ class: 'quiet' }, 'Undo', () => post('restore', { id }).then(() => ruled('The correction is taken back.')))));
}
