// What the next session will be told, line by line, and the means to correct it.

/** @import { Item, Passage, Preview, Work } from '../lib/types.js' */
import { keyOf, post } from '../lib/api.js';
import { h, select } from '../lib/dom.js';
import { agents, count } from '../lib/format.js';
import { icon } from '../lib/icons.js';
import { verbatim } from '../lib/markdown.js';
import { go, here, route, sessionLink } from '../lib/route.js';
import { may } from '../lib/viewer.js';
import { edit } from '../parts/editor.js';
import { lineLink, row } from '../parts/lines.js';
import { tabs, tag } from '../parts/marks.js';
import { action, empty, ruled } from '../parts/states.js';
import { memoryLink } from './memories.js';

const headings = ['Decisions Made', 'Next Session', 'Open Questions', 'In Progress', 'What Just Happened'];

/**
 * @param {Preview} preview
 * @param {string} project
 */
export function handoff(preview, project) {
  const { as, agent = '' } = route().params;
  const lead = may(project) ? preview.lead : undefined;
  const told = as === 'text' ? h('pre', { class: 'exact', id: 'told' }, preview.text) : h('div', 'lines', preview.passages.map((p) => passage(p, preview, project)));
  const listeners = [['', 'As told to any agent'], ...Object.entries(agents).slice(0, -1).map(([key, name]) => [key, `As told to ${name}`])];
  return h('section', { class: 'card handoff', 'aria-label': 'Handoff' },
    h('header', {},
      h('div', {}, h('h2', {}, 'What the next session will be told'), h('p', 'note', standing(preview))),
      preview.text && tabs([['Lines', here({ as: undefined }), as !== 'text'], ['Exact text', here({ as: 'text' }), as === 'text']])),
    preview.text ? told : empty('Nothing', preview.off ? `${preview.off}.` : 'No work is recorded here yet, and there are no memories.'),
    preview.text && h('footer', {}, lead && adder(lead), select('Agent that is told', listeners, agent, (value) => go(here({ agent: value || undefined })))));
}

/** @param {Preview} preview */
function standing({ exact, text, dir, branch }) {
  const size = count(new TextEncoder().encode(text).length, 'byte');
  if (exact) return h('span', { title: `For a session that starts in ${dir}` }, `Word for word, ${size}. Choose a line to see its evidence.`);
  if (dir) return `About ${size}. ${branch || 'This'} is not checked out, so a start may say more of its uncommitted files.`;
  return `About ${size}, from the stored history. A start adds what it finds in its own folder.`;
}

/**
 * @param {Passage} passage
 * @param {Preview} preview
 * @param {string} project
 */
function passage({ text, kind, items, memory, session }, { lead }, project) {
  if (kind === 'fence') return [];
  if (kind === 'heading') return [h('h3', {}, text.replace(/^#+ | \(.*\)/g, ''))];
  if (items && lead) return items.map((item) => itemRow(item, lead, project, text.startsWith('Start with: ')));
  const plain = text.trim().replace(/^- /, '');
  if (memory) return [row(memoryLink({ id: memory, text: plain }))];
  const words = verbatim(plain);
  return [row(session ? h('a', { class: 'words faint', href: sessionLink(session), title: 'Open the session' }, words) : h('span', 'words faint', words))];
}

/**
 * @param {Item} item
 * @param {Work} lead
 * @param {string} project
 * @param {boolean} first whether it is the step to start with
 */
function itemRow(item, lead, project, first) {
  const from = keyOf(item.from ?? lead);
  const words = lineLink(item, lead, first && h('b', {}, 'Start with: '));
  if (from.session !== lead.session) words.insertBefore(tag('earlier session'), words.querySelector('.quote'));
  const reword = () => edit(element, { label: 'The line, in your words', verb: 'Save', text: item.text, save: (text) => correct({ ...from, line: item.id, text }, 'Reworded.') });
  const strike = () => correct({ ...from, line: item.id }, 'Struck out. No later session is told it.');
  /** @type {HTMLElement} */
  const element = row(words, may(project) && h('span', 'handles',
    action({ class: 'plain', 'aria-label': 'Reword', title: 'Reword (e)', 'data-key': 'e' }, icon('edit'), reword),
    action({ class: 'plain', 'aria-label': 'Strike out', title: 'Strike out (x)', 'data-key': 'x' }, icon('close'), strike)));
  return element;
}

/** @param {Work} lead */
function adder(lead) {
  const button = action({ class: 'quiet' }, [icon('add'), 'Add a line'], () => {
    const heading = select('Heading', headings.map((name) => [name, `Under ${name}`]), headings[0]);
    const save = (/** @type {string} */ text) => correct({ ...keyOf(lead), branch: lead.branch, section: heading.value, text }, 'Added.');
    edit(button, { label: 'What the next session should know', verb: 'Add', options: heading, save });
  });
  return button;
}

/**
 * @param {object} correction
 * @param {string} news
 */
async function correct(correction, news) {
  const { id } = await post('correct', correction);
  ruled(news, () => post('restore', { id }));
}
