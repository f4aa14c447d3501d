// Where the work stands: a project's branches, a branch's handoff, what is in flight and who is at work.

/** @import { Answers, Branch, Project, Running, Unfinished } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, when } from '../lib/format.js';
import { verbatim } from '../lib/markdown.js';
import { link, route, sessionLink } from '../lib/route.js';
import { chosen, projectCalled, projectName, viewer } from '../lib/viewer.js';
import { underHeadings } from '../parts/lines.js';
import { agentMark, branchMark, meta, pageHead, projectMark, section, tag } from '../parts/marks.js';
import { empty, firstOf, live, panel } from '../parts/states.js';
import { handoff } from './handoff.js';

export async function now() {
  const project = chosen();
  if (!project) return overview();
  const { branches } = await get('branches', { project });
  const { branch = branches[0]?.branch, agent } = route().params;
  const told = () => get('handoff', { project, branch, agent });
  const preview = await told();
  const named = branches.filter((entry) => entry.branch);
  const name = projectCalled(project)?.name;
  return [
    pageHead([projectName(project) || 'Now', preview.branch && h('span', 'on', ` / ${preview.branch}`)], name !== projectName(project) && !/^([A-Z]:)?[\\/]/.test(name ?? '') && name,
      h('a', { class: 'button', href: link('snapshots', { branch: preview.branch }) }, 'How it changed')),
    h('div', 'columns',
      live(preview, told, (latest) => handoff(latest, project)),
      h('div', 'rail',
        named.length > 0 && section('Branches', branchList(named, project, preview.branch)),
        section('Running', running(project)),
        !projectCalled(project)?.chat && section('In flight', panel(() => get('wip', { project }), inFlight)))),
  ];
}

function overview() {
  if (viewer.projects.length === 0) {
    const advice = viewer.me.local ? ['Run ', h('code', {}, 'baton init'), ' to connect your agents and bring in their history.'] : ['Nothing has been shared in your projects.'];
    return [pageHead('Now', ''), empty('There is no history yet', ...advice)];
  }
  return [
    pageHead('All projects', count(viewer.projects.reduce((n, p) => n + p.sessions, 0), 'session')),
    h('div', 'columns', firstOf(viewer.projects, 8, 'projects', projectCard), h('div', 'rail', section('Running', running(undefined)))),
  ];
}

/** @param {Project} project */
function projectCard({ project, sessions, latest, chat }) {
  const latestBranches = (/** @type {Answers['branches']} */ { branches }) => branches.slice(0, 3).map((entry) => branchEntry(entry, project, false));
  return h('section', 'card project',
    h('header', {}, h('h2', {}, h('a', { href: link('now', { project }), 'data-row': true }, projectName(project))), meta(chat && tag('chat'), count(sessions, 'session'), when(latest))),
    panel(() => get('branches', { project }), latestBranches));
}

/**
 * @param {Branch[]} branches
 * @param {string} project
 * @param {string} current
 */
function branchList(branches, project, current) {
  const few = Math.max(4, branches.findIndex((entry) => entry.branch === current) + 1);
  return firstOf(branches, few, 'branches', (entry) => branchEntry(entry, project, entry.branch === current));
}

/**
 * @param {Branch} entry
 * @param {string} project
 * @param {boolean} current
 */
function branchEntry({ branch, dir, agent, ended, objective }, project, current) {
  return h('a', { class: 'entry', href: link('now', { project, branch }), 'aria-current': current && 'true' },
    branch && h('span', 'top', branchMark(branch), dir && h('span', { class: 'tag', title: dir }, 'checked out')),
    h('span', 'gist', verbatim(objective ?? 'No work is recorded yet.')),
    meta(agent && agentMark(agent), when(ended)));
}

/** @param {string | undefined} project */
function running(project) {
  const load = () => get('running', { project });
  const draw = (/** @type {Answers['running']} */ { sessions }) => (sessions.length > 0 ? sessions.map(runningEntry) : h('p', 'note', 'No session has been at work in the last hour.'));
  return panel(load, (answer) => live(answer, load, draw));
}

/** The sessions whose notes are open, which stay so when the list is drawn again. */
const unfolded = new Set();

/** @param {Running} session */
function runningEntry(session) {
  const { notes, ref } = session;
  const kept = notes && notes.items.length > 0 && h('details', { class: 'notes', open: unfolded.has(ref) },
    h('summary', {}, h('span', {}, 'Live notes', notes.updated && ', ', when(notes.updated))), underHeadings(notes.items, session));
  if (kept) kept.addEventListener('toggle', () => (kept.open ? unfolded.add(ref) : unfolded.delete(ref)));
  return h('div', 'running',
    h('a', { class: 'entry', href: sessionLink(session) },
      h('span', 'gist strong', h('i', 'pulse'), verbatim(session.objective || 'Just started')),
      meta(agentMark(session.agent), projectMark(session.project), branchMark(session.branch), when(session.ended))),
    notes?.warning && h('p', 'note', notes.warning), kept);
}

/** @param {Answers['wip']} wip */
function inFlight({ work, shared, notes }) {
  if (work.length === 0) return h('p', 'note', 'No work is unfinished.');
  return [
    firstOf(work, 4, 'tasks', unfinished),
    shared.slice(0, 5).map(({ file, by }) => h('p', 'note', h('code', {}, file), ` is touched by ${by.join(' and ')}.`)),
    notes.map((note) => h('p', 'note', note)),
  ];
}

/** @param {Unfinished} work */
function unfinished(work) {
  return h('a', { class: 'entry', href: sessionLink(work) },
    h('span', 'gist strong', verbatim(work.objective)),
    h('span', 'gist', verbatim(work.state)),
    work.next && h('span', 'gist', 'Next: ', verbatim(work.next)),
    meta(branchMark(work.branch), when(work.ended)));
}
