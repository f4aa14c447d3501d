// Starts the page, and shows the view that the address names.

/** @import { Content } from './lib/dom.js' */
import { all, fill, h } from './lib/dom.js';
import { keep, recall } from './lib/kept.js';
import { here, link, notePlace, route } from './lib/route.js';
import { identify, listProjects } from './lib/viewer.js';
import { applyTheme, bar, updateBar } from './parts/bar.js';
import { currentRow, focusRow, onKey, rows } from './parts/keys.js';
import { empty, failure, loading, toasts } from './parts/states.js';
import { followAddress } from './views/evidence.js';
import { health } from './views/health.js';
import { timeline } from './views/history.js';
import { now } from './views/now.js';
import { review } from './views/review.js';
import { search } from './views/search.js';
import { session } from './views/session.js';
import { signIn, tokenIn } from './views/signin.js';
import { snapshots } from './views/snapshots.js';

/** @type {Map<string, () => Promise<Content>>} */
const views = new Map(Object.entries({ now, history: timeline, snapshots, session, search, review, health }));

const main = h('main');
/** The address of the view that is shown or on its way, without the side sheet. */
let shown = '';
let visits = 0;

async function start() {
  const [, token] = /^#token=(.*)/.exec(location.hash) ?? [];
  if (token) {
    keep('token', tokenIn(token));
    history.replaceState(null, '', '#/now');
  }
  if (!recall('token')) return askForToken(false);
  try {
    await identify();
  } catch (error) {
    if (recall('token')) fill(document.body, h('main', {}, failure(error, start)));
    return;
  }
  const skip = h('button', { class: 'skip', onclick: () => all(main, 'h1')[0]?.focus() }, 'Skip to the content');
  fill(document.body, skip, bar(), fill(main, loading()), toasts);
  await show(false);
  followAddress(false);
}

/** @param {boolean} refused */
function askForToken(refused) {
  keep('token', '');
  document.title = 'baton';
  all(fill(document.body, signIn(refused, start)), '[data-start]')[0].focus();
}

/** @param {boolean} again whether the reader is to stay where they are */
async function show(again) {
  const visit = ++visits;
  const { view } = route();
  const stays = again || shown.split('?')[0] === here({}).split('?')[0];
  shown = here({});
  updateBar();
  main.ariaBusy = 'true';
  const draw = views.get(view) ?? (async () => empty('There is no such page', h('a', { href: link('now') }, 'Go to Now')));
  const content = await draw().catch((error) => failure(error, () => show(true)));
  if (visit !== visits) return;

  const focus = whereIsFocus();
  const scroll = history.state?.scroll ?? (again || (stays && view === 'search') ? scrollY : 0);
  fill(main, content).ariaBusy = null;
  document.title = `${view === 'session' ? 'Session' : all(main, 'h1')[0]?.textContent ?? 'Not found'} · baton`;
  if (!stays || !focus(again)) all(main, '[data-start], h1').at(-1)?.focus({ preventScroll: true });
  const [placed] = all(main, '[data-placed]');
  if (placed) placed.dispatchEvent(new Event('shown'));
  else scrollTo(0, scroll);
}

/** Returns a function that puts the focus where it was, once the view has been drawn anew, and reports whether it could. */
function whereIsFocus() {
  const active = document.activeElement;
  const row = rows().findIndex((stop) => stop === currentRow());
  const label = active?.getAttribute('aria-label');
  return (/** @type {boolean} */ again) => {
    if (active !== document.body && active?.isConnected) return true;
    if (again && row >= 0) focusRow(rows()[row] ?? rows().at(-1));
    else all(main, 'input, select').find((control) => label && control.getAttribute('aria-label') === label)?.focus({ preventScroll: true });
    return document.activeElement !== document.body;
  };
}

addEventListener('hashchange', async ({ oldURL }) => {
  if (location.hash.startsWith('#token=')) return start();
  if (!main.isConnected) return;
  const sameView = here({}) === shown;
  if (sameView) return followAddress(!/[?&]see=/.test(oldURL));
  followAddress(false);
  await show(false);
});
addEventListener('changed', () => listProjects().catch(() => undefined).then(() => show(true)));
addEventListener('refused', () => recall('token') && askForToken(true));
addEventListener('scrollend', () => main.ariaBusy || notePlace({ scroll: scrollY }));
addEventListener('keydown', onKey);

history.scrollRestoration = 'manual';
applyTheme();
start();
