/** @import { Hit } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { h, select } from '../lib/dom.js';
import { agents, count, when } from '../lib/format.js';
import { icon } from '../lib/icons.js';
import { go, here, link, route, see, sessionLink } from '../lib/route.js';
import { chosen, projectName } from '../lib/viewer.js';
import { agentMark, branchMark, meta, pageHead, projectMark, tag } from '../parts/marks.js';
import { empty, reasonOf } from '../parts/states.js';

const filterNames = ['agent', 'role', 'layer', 'branch', 'file', 'since', 'until', 'sessions'];
const [usualHits, mostHits] = [20, 200];

export async function search() {
  const { params } = route();
  const project = chosen();
  const filters = Object.fromEntries(filterNames.map((name) => [name, params[name]]));
  const limit = Number(params.limit) || usualHits;
  const found = params.q?.trim() ? await get('search', { ...filters, project, q: params.q, limit }).then(
    ({ hits, notes }) => [notes.map((note) => h('p', 'note', note)), results(hits, limit)].flat(2),
    (error) => h('p', { class: 'problem', role: 'alert' }, reasonOf(error)),
  ) : empty('Did we try this before?', 'Ask a plain question, or give a path, an identifier, an error or a commit hash. Words in "double quotes" must appear just so.');
  return h('div', 'narrow', pageHead('Search', project ? `All that was said and done in ${projectName(project)}.` : 'All that was said and done, in every project.'), form(params), found);
}

/** @param {Record<string, string | undefined>} params */
function form(params) {
  const field = (/** @type {string} */ name, /** @type {string} */ label, /** @type {HTMLElement} */ control) => {
    control.setAttribute('name', name);
    return h('label', 'field', h('span', {}, label), control);
  };
  const choice = (/** @type {string} */ name, /** @type {string} */ label, /** @type {string[][]} */ options) => field(name, label, select(label, options, params[name] ?? ''));
  const entry = (/** @type {string} */ name, /** @type {string} */ label, /** @type {string} */ placeholder) =>
    field(name, label, h('input', { value: params[name], placeholder, 'aria-label': label, autocomplete: 'off', spellcheck: 'false' }));
  const set = filterNames.filter((name) => params[name]).length;
  const element = h('form', { class: 'search', role: 'search' },
    h('div', 'query', icon('search'),
      h('input', { name: 'q', type: 'search', value: params.q, 'aria-label': 'Query', placeholder: 'why did we drop the retry queue', autocomplete: 'off', 'data-start': !params.q }),
      h('button', 'primary', 'Search')),
    h('details', { open: set > 0 }, h('summary', {}, set > 0 ? count(set, 'filter') : 'Filters'), h('div', 'fields',
      choice('agent', 'Agent', [['', 'Any'], ...Object.entries(agents)]),
      choice('role', 'Said by', [['', 'Anyone'], ['user', 'The user'], ['assistant', 'The agent'], ['tool', 'A tool']]),
      choice('layer', 'Found in', [['', 'Anything'], ['memory', 'Memories'], ['state', 'Handoffs'], ['episode', 'Episodes'], ['artifact', 'Messages']]),
      choice('sessions', 'Hits', [['', 'All'], ['true', 'One a session']]),
      entry('branch', 'Branch', 'main'), entry('file', 'File edited', 'src/cart.py'), entry('since', 'Since', '2w'), entry('until', 'Until', '2026-01-31'))));
  element.addEventListener('change', (event) => event.target instanceof HTMLSelectElement && element.requestSubmit());
  element.addEventListener('submit', (event) => {
    event.preventDefault();
    go(link('search', Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value) || undefined]))));
  });
  return element;
}

/**
 * @param {Hit[]} hits
 * @param {number} limit
 */
function results(hits, limit) {
  if (hits.length === 0) return [empty('Nothing was found', chosen() ? h('a', { href: here({ project: 'all' }) }, 'Search every project') : 'Try other words, or fewer filters.')];
  const full = hits.length === limit;
  return [
    h('p', { class: 'note', role: 'status' }, full ? `The best ${count(limit, 'hit')}` : count(hits.length, 'hit')),
    h('div', 'hits', hits.map(hit)),
    full && limit < mostHits && h('a', { class: 'button more', href: here({ limit: Math.min(mostHits, limit * 3) }) }, 'More hits'),
  ];
}

/** @type {Record<string, string | undefined>} */
const kinds = { prompt: 'User', reply: 'Reply', call: 'Tool call', result: 'Tool output', state: 'Handoff', episode: 'Episode', memory: 'Memory', doc: 'Solution doc' };

/** @param {Hit} found */
function hit(found) {
  const { kind, ref, layer } = found;
  const href = kind === 'memory' ? see({ memory: ref }) : kind === 'doc' ? see({ doc: ref }) : sessionLink(found, found.seq, found.matching.join(' ') || undefined);
  return h('a', { class: 'entry hit', href, 'data-row': true },
    meta(tag(kinds[kind] ?? kind, layer === 'artifact' ? '' : 'good'), found.agent && agentMark(found.agent), projectMark(found.project), branchMark(found.branch), when(found.time)),
    h('span', found.role === 'tool' ? 'snippet typed-by-tool' : 'snippet', marked(found)));
}

/** @param {Hit} found */
function marked({ snippet, matching }) {
  return snippet.split(/([\p{L}\p{N}_]+)/u).map((part) => (matching.includes(part) ? h('mark', {}, part) : part));
}
