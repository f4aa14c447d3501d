// Charts in SVG, drawn at the width that they have, so that their type stays the size of the page's.
// Each says in words what it shows, and has its figures in a table.

/** @import { Content, Leaf } from '../lib/dom.js' */
import { fill, h, svg } from '../lib/dom.js';
import { clip } from '../lib/format.js';

/** @typedef {(value: number) => string} Spell */
/** @typedef {{label: string, value: number, at?: number, tone?: string, limits?: number[]}} Datum */

/**
 * @param {string[]} head
 * @param {Leaf[][]} rows
 */
export function table(head, rows) {
  return h('div', 'wide', h('table', 'figures',
    h('thead', {}, h('tr', {}, head.map((name) => h('th', { scope: 'col' }, name)))),
    h('tbody', {}, rows.map((cells) => h('tr', {}, cells.map((cell) => h('td', {}, cell)))))));
}

/**
 * @param {string} label
 * @param {Content} content
 */
export function folded(label, content) {
  return h('details', 'figures', h('summary', {}, label), content);
}

/**
 * @param {string} title
 * @param {Datum[]} data
 * @param {Spell} spell
 * @param {number} height
 * @param {(width: number) => Content} draw
 */
function chart(title, data, spell, height, draw) {
  const words = `${title}. ${data.map((d) => `${d.label}: ${spell(d.value)}`).join('; ')}.`;
  const element = svg('svg', { class: 'chart', role: 'img', 'aria-label': words, height, width: '100%' });
  const frame = h('div', 'frame', element);
  new ResizeObserver(([{ contentRect }]) => contentRect.width > 0 && fill(element, draw(contentRect.width))).observe(frame);
  return frame;
}

/**
 * Returns round values from 0 to at least most.
 * @param {number} most
 * @param {number} steps about how many
 * @param {number} [unit] what they are round multiples of
 */
function ticks(most, steps, unit = 1) {
  const rough = (most / unit || 1) / steps;
  const power = 10 ** Math.floor(Math.log10(rough));
  const round = ([1, 2, 5].find((n) => n * power >= rough) ?? 10) * power;
  const step = (Number.isInteger(most) && most > 1 && unit === 1 ? Math.max(1, round) : round) * unit;
  return Array.from({ length: Math.ceil((most || unit) / step - 1e-9) + 1 }, (_, i) => i * step);
}

/**
 * @param {number} x
 * @param {number} y
 * @param {string} words
 * @param {'start' | 'middle' | 'end'} anchor
 * @param {string} [kind]
 */
function text(x, y, words, anchor, kind) {
  return svg('text', { x, y, 'text-anchor': anchor, class: kind }, words);
}

/**
 * Values over time, as columns or as a line. They are evenly spaced, unless they say when they are at.
 * @param {string} title
 * @param {Datum[]} data
 * @param {{spell: Spell, form: 'columns' | 'line', height: number, most?: number, limit?: {value: number, label: string}}} terms
 */
export function overTime(title, data, { spell, form, height, most = 0, limit }) {
  const [left, top, bottom] = [40, 12, height - 22];
  const scale = ticks(Math.max(most, limit?.value ?? 0, ...data.map((d) => d.value)), height > 140 ? 4 : 2);
  const y = (/** @type {number} */ value) => bottom - (value / scale[scale.length - 1]) * (bottom - top);
  return chart(title, data, spell, height, (width) => {
    const slot = (width - left) / data.length;
    const times = data.map((d, i) => (d.at ?? i) - (data[0].at ?? 0));
    const margin = Math.min(slot / 2, 18);
    const x = (/** @type {number} */ i) => left + margin + (width - left - 2 * margin) * (data.length > 1 ? times[i] / times[data.length - 1] : 0.5);
    // The last is named, and before it those that there is room for.
    let taken = Infinity;
    const dated = (/** @type {number} */ i) => {
      if (taken - x(i) < 76) return undefined;
      taken = x(i);
      return text(Math.min(x(i), width + 8 - 3 * data[i].label.length), height - 4, data[i].label, 'middle');
    };
    const mark = (/** @type {Datum} */ d, /** @type {number} */ i) => {
      const hint = svg('title', {}, `${d.label}: ${spell(d.value)}`);
      if (form === 'line') return svg('circle', { cx: x(i), cy: y(d.value), r: 3.5, class: `point ${d.tone ?? ''}` }, hint);
      return svg('rect', { x: x(i) - slot * 0.35, y: y(d.value), width: slot * 0.7, height: bottom - y(d.value), rx: 1.5, class: `bar ${d.tone ?? ''}` }, hint);
    };
    return [
      scale.flatMap((value) => [svg('line', { x1: left, x2: width, y1: y(value), y2: y(value), class: value ? 'grid' : 'axis' }), text(left - 8, y(value) + 4, spell(value), 'end')]),
      form === 'line' && svg('polyline', { points: data.map((d, i) => `${x(i)},${y(d.value)}`).join(' '), class: 'course' }),
      data.map(mark),
      data.map((_, i) => dated(data.length - 1 - i)),
      limit && [svg('line', { x1: left, x2: width, y1: y(limit.value), y2: y(limit.value), class: 'limit critical' }), text(left + 4, y(limit.value) + 14, limit.label, 'start')],
    ];
  });
}

const levels = ['notice', 'warning', 'critical'];

/**
 * Values side by side, each against its limits if it has any.
 * @param {string} title
 * @param {Datum[]} data
 * @param {Spell} spell
 * @param {{unit?: number, most?: number}} [axis] what its ticks are multiples of, and how far it goes at least
 */
export function bars(title, data, spell, { unit, most = 0 } = {}) {
  const pitch = 38;
  const bottom = data.length * pitch;
  const scale = ticks(Math.max(most, ...data.flatMap((d) => [d.value, ...(d.limits ?? [])])), 4, unit);
  return chart(title, data, spell, bottom + 20, (width) => {
    const x = (/** @type {number} */ value) => (value / scale[scale.length - 1]) * (width - 1);
    const room = Math.floor((width - 70) / 7);
    const bar = (/** @type {Datum} */ d, /** @type {number} */ i) => {
      const y = i * pitch + 20;
      return [
        text(0, y - 6, clip(d.label, room), 'start', 'name'),
        text(width, y - 6, spell(d.value), 'end', 'name'),
        svg('rect', { x: 0, y, width, height: 8, rx: 4, class: 'track' }),
        svg('rect', { x: 0, y, width: Math.max(4, x(d.value)), height: 8, rx: 4, class: `bar ${d.tone ?? ''}` }),
        ...(d.limits ?? []).map((limit, n) => svg('line', { x1: x(limit), x2: x(limit), y1: y - 2, y2: y + 10, class: `threshold ${levels[n]}` }, svg('title', {}, `${levels[n]} at ${spell(limit)}`))),
      ];
    };
    const tick = (/** @type {number} */ value, /** @type {number} */ i) => [
      svg('line', { x1: x(value) + 0.5, x2: x(value) + 0.5, y1: bottom, y2: bottom + 4, class: 'axis' }),
      text(x(value), bottom + 17, value ? spell(value) : '0', i === 0 ? 'start' : i === scale.length - 1 ? 'end' : 'middle'),
    ];
    return [data.flatMap(bar), svg('line', { x1: 0, x2: width, y1: bottom, y2: bottom, class: 'axis' }), scale.flatMap(tick)];
  });
}

export function thresholdLegend() {
  return h('p', 'legend', levels.map((level) => h('span', level, level)));
}
