/** @import { Docket } from '../lib/types.js' */
import { get, post } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { refresh, route } from '../lib/route.js';
import { chosen, viewer } from '../lib/viewer.js';
import { pageHead, section } from '../parts/marks.js';
import { announce, empty, reasonOf } from '../parts/states.js';
import { conflictCard, hiddenCard, proposalCard } from './docket.js';
import { adder, correctionRow, memoryRow } from './memories.js';

/** @param {Docket} docket */
export function sizeOf({ proposals, hidden, conflicts }) {
  return proposals.length + hidden.length + conflicts.length;
}

let collected = false;

export async function review() {
  const project = chosen();
  const [docket, { memories, retired, corrections }] = await Promise.all([get('review', { project }), get('memories', { project })]);
  if (viewer.me.local && !collected) collect(project, sizeOf(docket));
  return h('div', 'narrow',
    pageHead('Review', 'No session is told a memory until a person has accepted it.'),
    section('Waiting', sizeOf(docket) === 0 ? empty('Nothing is waiting', 'What agents and models offer to remember shows up here.') : h('div', 'stack',
      docket.conflicts.map(conflictCard),
      docket.proposals.map((proposal) => proposalCard(proposal, docket.cautions[proposal.id], memories)),
      docket.hidden.map(hiddenCard))),
    section('In force', memories.length > 0 ? h('div', 'card rulings', memories.map((m) => memoryRow(m, memories))) : h('p', 'note', 'There are no memories here yet.'), adder(memories)),
    corrections.length > 0 && section('Corrections of handoffs', h('div', 'card rulings', corrections.toReversed().map(correctionRow))),
    retired.length > 0 && h('details', 'section', h('summary', {}, count(retired.length, 'rejected or superseded memory', 'rejected or superseded memories')),
      h('div', 'card rulings', retired.map((m) => memoryRow(m, memories)))));
}

/**
 * Has the agents' own memory files read, which may have to wait for an import.
 * @param {string | undefined} project
 * @param {number} shown
 */
async function collect(project, shown) {
  collected = true;
  try {
    await post('collect', {});
    const waiting = sizeOf(await get('review', { project }));
    if (waiting > shown && route().view === 'review' && !document.querySelector('.editor')) refresh();
  } catch (error) {
    announce(`The agents’ own memory files were not read. ${reasonOf(error)}`);
  }
}
