/** @import { Content } from '../lib/dom.js' */
/** @import { Answers } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { agentName, bytes, capital, compact, count, day, when } from '../lib/format.js';
import { here, see } from '../lib/route.js';
import { chosen, viewer } from '../lib/viewer.js';
import { bars, folded, overTime, table, thresholdLegend } from '../parts/charts.js';
import { meta, pageHead, section, tag } from '../parts/marks.js';
import { empty, panel } from '../parts/states.js';
import { measures } from './measures.js';

export async function health() {
  const project = chosen();
  const { local } = viewer.me;
  // Measuring takes the server seconds, which it is spared once nobody is looking.
  const looking = new AbortController();
  const address = here({});
  addEventListener('hashchange', () => here({}) === address || looking.abort(), { signal: looking.signal });
  return [
    pageHead('Health', 'Whether baton works, what it costs, and what it does for you.'),
    section('Measures', panel(() => get('measures', { project }, looking.signal), measures)),
    section('Upkeep', h('div', 'pairs',
      h('div', 'stack',
        local && card('Session sizes', 'The largest on this machine, against their thresholds.', panel(() => get('sizes', { limit: 8 }), sizes)),
        card('Stored', 'Sessions, by agent.', panel(() => get('stats', { project }), stats))),
      local && h('div', 'stack',
        card('Model spend', 'Tokens a day in all projects, for the last 30 days.', panel(() => get('spend'), spend)),
        card('Sync', 'Time since each device was heard from.', panel(() => get('devices'), devices)),
        card('Solution docs', 'What retrospectives have written, by type.', panel(() => get('docs', { project }), docs))))),
  ];
}

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {Content} content
 */
function card(title, subtitle, content) {
  return h('section', { class: 'card', 'aria-label': title }, h('header', {}, h('div', {}, h('h3', {}, title), h('p', 'note', subtitle))), content);
}

/** @param {Answers['stats']} answer */
function stats({ agents }) {
  if (agents.length === 0) return empty('No sessions yet');
  const data = agents.map((a) => ({ label: agentName(a.agent), value: a.sessions })).sort((a, b) => b.value - a.value);
  return [
    bars('Sessions by agent', data, compact),
    folded('Figures', table(['Agent', 'Sessions', 'Events', 'Archive', 'Latest'], agents.map((a) => [agentName(a.agent), a.sessions, compact(a.events), bytes(a.archive_bytes), when(a.latest)]))),
  ];
}

/** @param {Answers['sizes']} answer */
function sizes({ sessions, total, errors }) {
  const problems = errors.map((error) => h('p', 'problem', error));
  if (sessions.length === 0) return [empty('No sessions', 'No agent has a transcript on this machine.'), problems];
  const data = sessions.map((s) => ({ label: `${agentName(s.agent)} · ${s.name || s.key.replace(/^([\da-f]{8}-[\da-f]{4})-[\da-f-]{22}$/, '$1')}`, value: s.bytes, tone: s.level, limits: s.thresholds }));
  return [
    bars('Session sizes', data, bytes, { unit: 1024 * 1024 }), thresholdLegend(), problems,
    folded(`Figures for ${sessions.length} of ${count(total, 'session')}`,
      table(['Session', 'Type', 'Size', 'Level', 'Critical at'], sessions.map((s) => [s.name || s.key, s.type, bytes(s.bytes), s.level, bytes(s.thresholds[2])]))),
  ];
}

/** @param {Answers['spend']} answer */
function spend({ model, daily_tokens: cap, days, uses }) {
  if (days.every((d) => d.tokens === 0)) return empty('Nothing spent', model ? `${model} has not been called.` : 'No model is chosen, and none is needed.');
  const data = days.map((d) => ({ label: day(d.day), value: d.tokens, tone: d.tokens >= cap ? 'critical' : '' }));
  return [
    h('p', 'value', h('b', {}, compact(days[days.length - 1].tokens)), meta(`today, of ${compact(cap)}`, model)),
    overTime('Tokens a day', data, { spell: compact, form: 'columns', height: 170, limit: { value: cap, label: 'daily cap' } }),
    folded('Figures', table(['Model', 'For', 'Calls', 'Failed', 'In', 'Out'],
      uses.map((u) => [u.model, `${u.purpose} ${u.role ?? ''}`, u.calls, u.failed, compact(u.input_tokens), compact(u.output_tokens)]))),
  ];
}

/** @param {Answers['devices']} status */
function devices({ devices: all, ways, hub, waiting_for: inviter, turned_away: refusal }) {
  if (all.length + ways.length === 0 && !hub) return empty('Not paired', h('code', {}, 'baton pair'), ' connects your other machines.');
  const routes = [...ways.map((w) => ({ ...w, url: w.folder ?? w.peer ?? w.ssh })), ...(hub ? [hub] : [])];
  const others = [...all.filter((d) => !d.self && !d.revoked), ...(hub ? [{ name: 'The team’s hub', last_contact: hub.last_sync }] : [])];
  const hours = others.flatMap((d) => (d.last_contact ? [{ label: d.name, value: Math.max(0, Date.now() - Date.parse(d.last_contact)) / 3_600_000 }] : []));
  const spell = (/** @type {number} */ value) => (value < 1 ? `${Math.round(value * 60)} min` : `${compact(value)} h`);
  return [
    refusal && h('p', 'problem', capital(refusal)),
    inviter && h('p', 'caution', `Waiting for ${inviter} to admit this device.`),
    hours.length > 0 && bars('Time since last contact', hours, spell, { unit: 6, most: 24 }),
    others.filter((d) => !d.last_contact).map((d) => h('p', 'note', `${d.name} has not been heard from.`)),
    table(['Through', 'Last sync', 'State'], routes.map((w) => [w.url, when(w.last_sync) ?? 'never', w.problem ? h('span', 'problem', w.problem) : w.last_sync && tag('works', 'good')])),
  ];
}

/** @param {Answers['docs']} answer */
function docs({ docs: all }) {
  if (all.length === 0) return empty('None yet', h('code', {}, 'baton retro'), ' writes them from past sessions.');
  const types = [...new Set(all.map((d) => d.type))].map((type) => ({ label: type === 'none' ? 'Other' : capital(type.replace('-', ' ')), value: all.filter((d) => d.type === type).length }));
  return [
    bars('Solution docs by type', types.sort((a, b) => b.value - a.value), compact),
    folded(`${count(all.length, 'doc')}, ${all.filter((d) => d.generated).length} not yet reviewed`,
      table(['Doc', 'Date', 'Status'], all.map((d) => [h('a', { href: see({ doc: d.path }) }, d.title), d.date, d.generated ? 'generated' : 'reviewed']))),
  ];
}
