// What waits for a person: proposals, lines that an agent was told are wrong, and edits that are at odds.

/** @import { Conflict, Excerpt, Memory, Proposal, Strike } from '../lib/types.js' */
import { post } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { agentName, when } from '../lib/format.js';
import { see } from '../lib/route.js';
import { may, viewer } from '../lib/viewer.js';
import { checkbox } from '../parts/editor.js';
import { forget } from '../parts/forget.js';
import { meta, projectMark, tag } from '../parts/marks.js';
import { action, ruled } from '../parts/states.js';
import { editMemory, memoryLink, particulars, strikeLink } from './memories.js';

/** @param {import('../lib/dom.js').Content[]} content */
function card(...content) {
  return h('article', { class: 'card case', 'data-row': true, tabindex: -1 }, ...content);
}

/**
 * @param {Proposal} proposal
 * @param {string | undefined} caution
 * @param {Memory[]} inForce
 */
export function proposalCard(proposal, caution, inForce) {
  const { id } = proposal;
  const offers = proposal.replaces.map((old) => ({ old, ...checkbox(['Supersede ', h('q', {}, old.text)], true) }));
  const supersedes = () => offers.filter((offer) => offer.input.checked).map((offer) => offer.old.id);
  const accept = () => post('promote', { id, supersedes: supersedes(), keep: true }).then(() => ruled('Accepted. Later sessions are told it.'));
  const allowed = may(proposal.project);
  const element = card(
    particulars(proposal),
    h('p', 'claimed', memoryLink(proposal)),
    proposal.evidence.slice(0, 3).map((excerpt) => excerptOf(excerpt, id)),
    caution && h('p', 'caution', caution),
    allowed && offers.map((offer) => offer.element),
    allowed && h('div', 'buttons',
      action({ class: 'primary', 'data-key': 'a', title: 'Accept (a)' }, 'Accept', accept),
      action({ 'data-key': 'e', title: 'Edit (e)' }, 'Edit', () => editMemory(element, proposal, inForce, supersedes())),
      action({ 'data-key': 'x', title: 'Reject (x)' }, 'Reject', () => post('reject', { id }).then(() => ruled('Rejected. It will not be proposed again.'))),
      viewer.me.local && action({ class: 'quiet harm apart' }, 'Forget', () => forget('this proposal', proposal.text, { memory: id }))));
  return element;
}

/**
 * @param {Excerpt} excerpt
 * @param {string} memory
 */
function excerptOf({ file, agent, origin, text, unrelated }, memory) {
  /** @type {Record<string, string | undefined>} */
  const speakers = { owner: 'The user said', person: 'Another person said' };
  const label = file ? `From ${agentName(agent)}’s own memory`
    : unrelated ? tag('Not in the user’s words; offered while answering', 'warn')
      : origin === 'tool' ? tag('Tool output, not the user, said', 'bad') : speakers[origin] ?? 'The agent said';
  return h('a', { class: 'excerpt', href: see({ memory }), title: 'Show the messages behind this' }, meta(label), h('span', {}, file ?? text));
}

/** @param {Strike} strike */
export function hiddenCard(strike) {
  const { id } = strike;
  return card(
    meta(tag('hidden', 'warn'), `${agentName(strike.by)} was told that this line is wrong`, projectMark(strike.project), when(strike.time)),
    h('p', 'claimed', strikeLink(strike)),
    may(strike.project) && h('div', 'buttons',
      action({ class: 'primary', 'data-key': 'x', title: 'Strike it out (x)' }, 'Strike it out', () => post('confirm', { id }).then(() => ruled('Struck out.'))),
      action({}, 'Bring it back', () => post('restore', { id }).then(() => ruled('It is back in.')))));
}

/** @param {Conflict} conflict */
export function conflictCard({ first, second }) {
  const allowed = may(first.project) && may(second.project);
  const side = (/** @type {Memory} */ own, /** @type {Memory} */ other) => h('div', 'side',
    h('p', 'claimed', memoryLink(own)), meta(`by ${own.reviewer}`, own.device && `on ${own.device}`, when(own.reviewed)),
    allowed && action({}, 'Keep this one', () => post('settle', { id: own.id, other: other.id }).then(() => ruled('The other is superseded.'))));
  return card(
    meta(tag('at odds', 'warn'), 'One memory was edited on two devices, and both edits are in force'),
    h('div', 'sides', side(first, second), side(second, first)),
    allowed && h('div', 'buttons', action({ class: 'quiet' }, 'Keep both', () => post('settle', { id: second.id, other: first.id, both: true }).then(() => ruled('Both stay.')))));
}
