// How a branch's snapshot changed from each session to the next.

/** @import { Item, Key, Snapshot } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { h, select } from '../lib/dom.js';
import { dayAndClock, when } from '../lib/format.js';
import { verbatim } from '../lib/markdown.js';
import { go, here, link, route, sessionLink } from '../lib/route.js';
import { chosen, projectName, viewer } from '../lib/viewer.js';
import { headingsOf, lineLink, row, underHeadings } from '../parts/lines.js';
import { agentMark, meta, pageHead } from '../parts/marks.js';
import { empty, more } from '../parts/states.js';
import { branchChoices, historyTabs } from './history.js';

export async function snapshots() {
  const project = chosen();
  const head = pageHead('History', 'What each session added to its branch’s snapshot, and what it dropped.', historyTabs('snapshots'));
  const none = empty('No snapshots yet', 'One is logged each time a session closes.');
  if (!project) {
    const choices = viewer.projects.slice(0, 12).map((p) => h('a', { class: 'button', href: link('snapshots', { project: p.project }) }, projectName(p.project)));
    return h('div', 'narrow', head, choices.length > 0 ? empty('Choose a project', h('span', 'buttons', choices)) : none);
  }
  const { branches } = await get('branches', { project });
  const { branch = branches.find((b) => b.ended)?.branch ?? '' } = route().params;
  const load = (/** @type {number} */ offset) => get('snapshots', { project, branch, offset });
  const first = await load(0);
  const list = h('div', 'stack', first.snapshots.map(change));
  const named = branchChoices(branches);
  return h('div', 'narrow', head,
    named.length > 0 && h('div', 'filters', select('Branch', named, branch, (value) => go(here({ branch: value })))),
    first.snapshots.length > 0 ? list : none,
    first.more && more('Earlier snapshots', async () => {
      const page = await load(list.childElementCount);
      list.append(...page.snapshots.map(change));
      return page.more;
    }));
}

/** @param {Snapshot} snapshot */
function change(snapshot) {
  const { added, removed, items } = snapshot;
  const under = (/** @type {string} */ heading) => [
    h('h3', {}, heading),
    ...removed.filter((item) => item.section === heading).map((item) => changed(item, snapshot, 'removed')),
    ...added.filter((item) => item.section === heading).map((item) => changed(item, snapshot, 'added')),
  ];
  return h('section', 'card snapshot',
    h('header', {}, h('div', {},
      h('h2', {}, h('a', { href: sessionLink(snapshot) }, verbatim(snapshot.objective || 'Untitled'))),
      meta(agentMark(snapshot.agent), when(snapshot.ended, dayAndClock), `${added.length} added, ${removed.length} dropped, ${items.length - added.length} kept`))),
    h('div', 'lines', headingsOf([...added, ...removed]).map(under)),
    added.length < items.length && h('details', 'whole', h('summary', {}, 'The whole snapshot'), underHeadings(items, snapshot)));
}

/**
 * @param {Item} item
 * @param {Key} session
 * @param {'added' | 'removed'} how
 */
function changed(item, session, how) {
  const element = row(h('span', { class: 'sign', role: 'img', 'aria-label': how }, how === 'added' ? '+' : '−'), lineLink(item, session));
  element.classList.add(how);
  return element;
}
