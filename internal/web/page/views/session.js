// One session: its conversation, its episode, or what it was told.

/** @import { Heading, Page } from '../lib/types.js' */
import { get, keyOf, post } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, dayAndClock, when } from '../lib/format.js';
import { verbatim } from '../lib/markdown.js';
import { go, here, link, refresh, route, sessionLink } from '../lib/route.js';
import { may, projectCalled, projectName, viewer } from '../lib/viewer.js';
import { conversation } from '../parts/conversation.js';
import { forget } from '../parts/forget.js';
import { lineLink, row, underHeadings } from '../parts/lines.js';
import { agentMark, branchMark, meta, pageHead, tabs, tag } from '../parts/marks.js';
import { action, empty, more, panel, ruled } from '../parts/states.js';
import { standingOf, titleOf } from './history.js';

export async function session() {
  const { session: id, agent, source, at, as, words } = route().params;
  const named = { session: id, agent, source };
  /** @type {number | undefined} */
  const top = history.state?.seq;
  const [heading, page] = await Promise.all([get('session', named), as ? undefined : get('events', { ...named, at: top ?? at })]);
  const target = Number(at) || (top ? undefined : page?.at);
  const began = when(heading.began, dayAndClock);
  return h('div', 'narrow session',
    pageHead(verbatim(titleOf(heading)), meta(
      agentMark(heading.agent), projectName(heading.project), branchMark(heading.branch), began, heading.open && tag('open', 'good'), ...standingOf(heading))),
    kin(heading),
    h('div', 'toolbar',
      tabs([['Conversation', here({ as: undefined }), Boolean(page)], ['Episode', here({ as: 'episode' }), !page && as !== 'told'], ['Told', here({ as: 'told' }), as === 'told']]),
      h('div', 'buttons', page && ends(heading, page), rulings(heading))),
    !page ? (as === 'told' ? told(heading) : episode(heading))
      : page.last > 0 ? conversation(heading, page, { target, top, words: words?.split(' ') ?? [] })
        : empty('The transcript is not here', `It is on ${heading.device ?? 'another device'}. Its episode has what was shared.`));
}

/**
 * @param {Heading} heading
 * @param {Page} page
 */
function ends(heading, { from, to, last }) {
  const jump = (/** @type {string} */ label, /** @type {number} */ at) => h('a', { class: 'button quiet', href: sessionLink(heading, at) }, label);
  return [from > 1 && jump('To the start', 1), to < last && jump('To the end', last)];
}

/** @param {Heading} heading */
function kin({ parent, fork_of: original, subagents, agent, source }) {
  const related = (/** @type {string} */ label, /** @type {string | undefined} */ id) =>
    id && h('p', 'note', `${label} `, h('a', { href: sessionLink({ agent, source, session: id }) }, id));
  return [
    related('A subagent of', parent),
    related('A fork of', original),
    subagents.length > 0 && h('details', 'subagents', h('summary', {}, count(subagents.length, 'subagent')),
      subagents.map((sub) => h('a', { class: 'entry', href: sessionLink(sub) }, h('span', 'gist', verbatim(titleOf(sub)))))),
  ];
}

/** @param {Heading} heading */
function rulings(heading) {
  const key = keyOf(heading);
  const leave = () => {
    // A project goes with its last session.
    go(link('history', projectCalled(heading.project)?.sessions === 1 && !heading.parent ? { project: undefined } : {}));
    refresh();
  };
  const hasSnapshot = !heading.parent;
  return [
    may(heading.project) && hasSnapshot && !heading.reviewer &&
      action({ class: 'quiet', title: 'Say that its snapshot is right' }, 'Mark reviewed',
        () => post('approve', { ...key, version: heading.version }).then(() => ruled('Its snapshot is marked as reviewed.'))),
    viewer.me.local && hasSnapshot && action({ class: 'quiet', title: 'It stays in the history either way' }, heading.dropped ? 'Put back in handoffs' : 'Drop from handoffs',
      () => post('drop', { ...key, undo: Boolean(heading.dropped) }).then(() => ruled(heading.dropped ? 'It is back in handoffs.' : 'It is out of handoffs.'))),
    viewer.me.local && action({ class: 'quiet harm' }, 'Forget', () => forget('this session', titleOf(heading), key, leave)),
  ];
}

/** @type {Record<string, string | undefined>} */
const occasions = {
  start: 'At its start', resume: 'When it was resumed', compact: 'After a compaction', prompt: 'With a prompt',
  continue: 'By baton continue', error: 'When it met an error', request: 'When it asked',
};

/** @param {Heading} heading */
function told(heading) {
  return panel(() => get('told', keyOf(heading)), ({ injections }) => {
    if (injections.length === 0) return empty('Nothing is on record', 'This is what baton’s hooks gave the session. One that was only imported has none.');
    return h('div', 'stack', injections.map(({ time, occasion, text }) => h('section', 'card',
      h('header', {}, h('h2', {}, occasions[occasion] ?? occasion), meta(when(time))),
      text ? h('pre', 'exact', text) : h('p', 'note', 'There was nothing to say.'))));
  });
}

/** @param {Heading} heading */
function episode(heading) {
  const load = (/** @type {number} */ offset) => get('episode', { ...keyOf(heading), offset });
  return panel(() => load(0), (first) => {
    if (first.items.length + first.story.length === 0) return empty('There is no episode', 'Nothing was said in this session.');
    const story = h('div', {}, first.story.map((item) => row(lineLink(item, heading))));
    return h('section', 'card',
      underHeadings(first.items, heading),
      heading.files.length > 0 && h('div', 'lines', h('h3', {}, 'Files'), h('p', 'files', heading.files.map((file) => h('code', {}, file)))),
      first.story.length > 0 && h('div', 'lines', h('h3', {}, 'Story'), story),
      first.more && more('More of the story', async () => {
        const page = await load(story.childElementCount);
        story.append(...page.story.map((item) => row(lineLink(item, heading))));
        return page.more;
      }));
  });
}
