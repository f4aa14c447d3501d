// What baton eval measures, each with its course and the cases behind it.

/** @import { Answers, Case, Measure } from '../lib/types.js' */
import { h } from '../lib/dom.js';
import { compact, count, day, when } from '../lib/format.js';
import { link } from '../lib/route.js';
import { overTime } from '../parts/charts.js';
import { openDialog } from '../parts/dialog.js';
import { meta, tag } from '../parts/marks.js';
import { empty, firstOf } from '../parts/states.js';

/** @param {Answers['measures']} report */
export function measures(report) {
  if (report.sessions === 0) return empty('Nothing to measure yet', 'The measures are taken on the sessions of coding agents.');
  const measured = report.measures.filter((m) => m.value !== null);
  const idle = report.measures.filter((m) => m.value === null).map((m) => m.title);
  const casesOf = (/** @type {Measure} */ { id }) =>
    report.projects.flatMap((p) => p.measures.find((m) => m.id === id)?.cases ?? []).sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  return [
    h('p', 'note', `On ${report.older > 0 ? 'the latest ' : ''}${count(report.sessions, 'session')}, by ${report.by}. A hollow point rests on too few sessions to tell.`),
    h('div', 'measures', measured.map((m) => tile(m, casesOf(m), report.by))),
    idle.length > 0 && h('p', 'note', `No cases yet: ${idle.join('; ')}.`),
  ];
}

/** @type {Record<string, string | undefined>} */
const bases = { observed: 'From transcripts and snapshots', recorded: 'From what sessions were really given', replay: 'From what sessions would have been given, worked out now' };

/** @param {Measure} measure */
function speller({ unit }) {
  return (/** @type {number} */ value) => (unit === 'share' ? `${Math.round(value * 100)}%` : unit === 'ratio' ? `${compact(value)}×` : compact(value));
}

/**
 * @param {Measure} measure
 * @param {Case[]} cases
 * @param {string} by
 */
function tile(measure, cases, by) {
  const name = (/** @type {string} */ start) => (by === 'month' ? day(start).replace(/ 1\b,?/, '') : day(start));
  const spell = speller(measure);
  const course = measure.periods.map((p) => ({ label: name(p.start), at: Date.parse(p.start), value: p.value ?? 0, tone: p.too_few ? 'few' : '' }));
  return h('section', 'card measure',
    h('h3', { title: bases[measure.basis] }, measure.title),
    h('p', measure.too_few ? 'value unsure' : 'value', h('b', {}, spell(measure.value ?? 0)), measure.too_few ? tag('too few sessions to tell') : meta(`${measure.better} is better`)),
    overTime(measure.title, course, { spell, form: 'line', height: 104, most: measure.unit === 'share' ? 1 : 0 }),
    h('button', { class: 'quiet', onclick: () => showCases(measure, cases) }, `${count(measure.count, 'case')} in ${count(measure.sessions, 'session')}`));
}

/**
 * @param {Measure} measure
 * @param {Case[]} cases
 */
function showCases(measure, cases) {
  const entry = (/** @type {Case} */ c) => h('a', { class: 'entry hit', href: link('session', { session: c.ref }), onclick: () => sheet.close() },
    meta(c.verdict && tag(c.verdict), measure.unit !== 'share' && speller(measure)(c.value), when(c.time)), h('span', 'snippet', c.text || c.ref));
  const sheet = openDialog('sheet', measure.title, firstOf(cases, 100, 'cases', entry));
}
