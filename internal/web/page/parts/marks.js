// The small labels that many views share.

/** @import { Content } from '../lib/dom.js' */
import { h } from '../lib/dom.js';
import { agentName, agents } from '../lib/format.js';
import { icon } from '../lib/icons.js';
import { chosen, projectName } from '../lib/viewer.js';

/** @param {string} agent */
export function agentMark(agent) {
  return h('span', { class: 'agent', 'data-hue': Math.max(0, Object.keys(agents).indexOf(agent)) % 5 }, agentName(agent));
}

/** @param {string | undefined} branch */
export function branchMark(branch) {
  return branch ? h('span', 'branch', icon('branch'), h('span', {}, branch)) : undefined;
}

/**
 * Names a project, where several are shown.
 * @param {string} key
 */
export function projectMark(key) {
  return chosen() ? undefined : projectName(key);
}

/**
 * @param {string} text
 * @param {'' | 'good' | 'warn' | 'bad'} [tone]
 */
export function tag(text, tone = '') {
  return h('span', `tag ${tone}`, text);
}

/**
 * Returns a row of particulars.
 * @param {import('../lib/dom.js').Leaf[]} facts
 */
export function meta(...facts) {
  return h('span', 'meta', facts.filter(Boolean).map((fact) => (typeof fact === 'string' ? h('span', {}, fact) : fact)));
}

/**
 * @param {Content} title
 * @param {Content} subtitle
 * @param {Content[]} controls
 */
export function pageHead(title, subtitle, ...controls) {
  return h('header', 'page-head', h('div', {}, h('h1', { tabindex: -1 }, title), subtitle && h('p', 'subtitle', subtitle)), controls.some(Boolean) && h('div', 'controls', ...controls));
}

/**
 * @param {string} title
 * @param {Content[]} content
 */
export function section(title, ...content) {
  return h('section', { class: 'section', 'aria-label': title }, h('h2', {}, title), ...content);
}

/**
 * Returns links to the forms of one view.
 * @param {[name: string, href: string, current: boolean][]} choices
 */
export function tabs(choices) {
  return h('div', 'tabs', choices.map(([name, href, current]) => h('a', { href, 'aria-current': current && 'true' }, name)));
}
