// The index, as a timeline.

/** @import { Line } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { h, select } from '../lib/dom.js';
import { agents, clock, count, day, when } from '../lib/format.js';
import { verbatim } from '../lib/markdown.js';
import { go, here, link, route, sessionLink } from '../lib/route.js';
import { chosen } from '../lib/viewer.js';
import { agentMark, branchMark, meta, pageHead, projectMark, tabs, tag } from '../parts/marks.js';
import { empty, more } from '../parts/states.js';

/** @param {'history' | 'snapshots'} view */
export function historyTabs(view) {
  const { branch } = route().params;
  return tabs([['Sessions', link('history', { branch: branch || undefined }), view === 'history'], ['Snapshots', link('snapshots', { branch }), view === 'snapshots']]);
}

/** @param {{branch: string}[]} branches */
export function branchChoices(branches) {
  return branches.flatMap((b) => (b.branch ? [[b.branch, b.branch]] : []));
}

export async function timeline() {
  const project = chosen();
  const { agent, branch } = route().params;
  const load = (/** @type {number} */ offset) => get('sessions', { project, agent, branch, offset });
  const [first, { branches }] = await Promise.all([load(0), project ? get('branches', { project }) : { branches: [] }]);
  const list = h('div', 'timeline');
  let [shown, lastDay] = [0, ''];
  const add = (/** @type {Line[]} */ lines) => {
    for (const line of lines) {
      const own = line.ended ? day(line.ended) : 'Undated';
      if (own !== lastDay) list.append(h('h2', {}, (lastDay = own)));
      list.append(entry(line));
    }
    shown += lines.length;
  };
  add(first.sessions);
  const named = branchChoices(branches);
  return h('div', 'narrow',
    pageHead('History', 'Every session, the latest first.', historyTabs('history')),
    h('div', 'filters',
      select('Agent', [['', 'Any agent'], ...Object.entries(agents)], agent ?? '', (value) => go(here({ agent: value || undefined }))),
      named.length > 0 && select('Branch', [['', 'Any branch'], ...named], branch ?? '', (value) => go(here({ branch: value || undefined })))),
    shown > 0 ? list : empty('No sessions', agent || branch ? 'None passes these filters.' : 'None is recorded here yet.'),
    first.more && more('Earlier sessions', async () => {
      const page = await load(shown);
      add(page.sessions);
      return page.more;
    }));
}

/** @param {Line} line */
export function titleOf(line) {
  return line.objective || line.title || `Session ${line.ref}`;
}

/** @param {Line} line */
export function standingOf({ dropped, device, reviewer, runs }) {
  return [dropped && tag('out of handoffs', 'warn'), device && tag(`on ${device}`), reviewer && tag(`reviewed by ${reviewer}`, 'good'), runs ? tag(count(runs, 'run')) : undefined];
}

/** @param {Line} line */
function entry(line) {
  const files = line.files?.length ? h('span', { title: line.files.slice(0, 20).join('\n') }, count(line.files.length, 'file')) : undefined;
  return h('a', { class: 'moment', href: sessionLink(line), 'data-row': true },
    h('span', 'at', when(line.ended, clock)),
    h('span', 'entry',
      h('span', 'gist strong', verbatim(titleOf(line))),
      line.outcome && h('span', 'gist', verbatim(line.outcome)),
      meta(agentMark(line.agent), projectMark(line.project), branchMark(line.branch), files, ...standingOf(line))));
}
