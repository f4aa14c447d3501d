// The bar at the top: the project, the views, and the viewer's own switches.

import { get } from '../lib/api.js';
import { all, fill, h, select } from '../lib/dom.js';
import { icon } from '../lib/icons.js';
import { keep, recall } from '../lib/kept.js';
import { go, link, route } from '../lib/route.js';
import { chosen, projectName, viewer } from '../lib/viewer.js';
import { sizeOf } from '../views/review.js';
import { showShortcuts } from './keys.js';

/** @type {[import('../lib/icons.js').Icon, string][]} */
const views = [['now', 'Now'], ['history', 'History'], ['search', 'Search'], ['review', 'Review'], ['health', 'Health']];

const badge = h('span', 'badge');
const picker = h('div', 'picker');
const nav = h('nav', { 'aria-label': 'Views' }, views.map(([view, name]) => h('a', { 'data-view': view }, icon(view), h('span', {}, name), view === 'review' && badge)));

export function wordmark() {
  return h('span', 'wordmark', h('img', { src: 'icon.svg', alt: '', width: 22, height: 22 }), h('span', {}, 'baton'));
}

export function bar() {
  const button = (/** @type {import('../lib/icons.js').Icon} */ name, /** @type {string} */ label, /** @type {() => unknown} */ onclick) =>
    h('button', { class: `plain ${name}`, 'aria-label': label, title: label, onclick }, icon(name));
  return h('header', 'bar', h('div', 'inside', wordmark(), picker, nav, h('div', 'switches',
    !viewer.me.local && h('span', 'who', viewer.me.name),
    button('keys', 'Keyboard shortcuts', showShortcuts),
    button('light', 'Switch between light and dark', switchTheme),
    !viewer.me.local && button('leave', 'Sign out', () => {
      keep('token', '');
      location.reload();
    }))));
}

/** Brings the bar into line with the address. */
export function updateBar() {
  const { view, params } = route();
  const tab = view === 'session' || view === 'snapshots' ? 'history' : view;
  for (const a of all(nav, 'a')) {
    a.setAttribute('href', link(a.dataset.view ?? ''));
    a.ariaCurrent = a.dataset.view === tab ? 'page' : null;
  }
  const options = [['all', 'All projects'], ...viewer.projects.map((p) => [p.project, projectName(p.project)])];
  const choice = select('Project', options, chosen() ?? 'all', (project) => go(link(view === 'session' ? tab : view, { project, q: params.q })));
  const focused = picker.contains(document.activeElement);
  fill(picker, viewer.projects.length > 0 && choice);
  if (focused) choice.focus();
  // The view itself says what is wrong, if the server has failed.
  get('review', { project: chosen() }).then(sizeOf, () => 0).then((waiting) => fill(badge, waiting > 0 && [waiting, h('span', 'unseen', ' waiting')]));
}

export function applyTheme() {
  document.documentElement.dataset.theme = recall('theme');
}

/** Switching to what the system has goes back to following it. */
function switchTheme() {
  const other = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  keep('theme', recall('theme') === other ? '' : other);
  applyTheme();
}
