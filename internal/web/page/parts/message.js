// One event of a session. What people wrote and what tools printed is shown as it is, and what agents wrote as Markdown.

/** @import { Key, Message } from '../lib/types.js' */
import { get, keyOf } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { agentName, capital, clock, when } from '../lib/format.js';
import { icon } from '../lib/icons.js';
import { markdown } from '../lib/markdown.js';
import { refresh, sessionLink } from '../lib/route.js';
import { viewer } from '../lib/viewer.js';
import { forget } from './forget.js';
import { action } from './states.js';

/**
 * Returns an event's link and its buttons.
 * @param {Message} event
 * @param {Key} session
 * @returns {HTMLElement}
 */
export function handles(event, session) {
  const erase = () => forget('this message', event.text ?? '', { ...keyOf(session), seq: event.seq }, () => {
    // The side sheet is not drawn anew, and would go on showing it.
    element.closest('dialog')?.close();
    refresh();
  });
  const element = h('span', 'handles',
    viewer.me.local && action({ class: 'plain', 'aria-label': `Forget message ${event.seq}`, title: 'Forget this message' }, icon('erase'), erase),
    h('a', { href: sessionLink(session, event.seq), title: 'Link to this place in the conversation' }, `#${event.seq}`));
  return element;
}

/**
 * Returns a button that has the rest of a clipped event fetched.
 * @param {Message} event
 * @param {Key} session
 * @param {(whole: Message) => void} show
 */
export function rest(event, session, show) {
  const fetchWhole = async () => (await get('events', { ...keyOf(session), at: event.seq, limit: 1 })).events.forEach(show);
  return event.clipped && action({ class: 'quiet' }, 'Show all of it', fetchWhole);
}

/** @type {Record<string, string | undefined>} */
const asides = {
  summary: 'The context was compacted to this summary',
  recap: 'Recap for a user who was away',
  interrupt: 'The user stopped the turn',
  failure: 'The model’s service failed',
  rewind: 'The user took back the last turn',
  reset: 'The context was emptied',
  expired: 'Messages here have passed the time for which they are kept',
  lost: 'Messages here were lost to damage',
};

/**
 * @param {Message} event
 * @param {Key} session
 * @returns {HTMLElement}
 */
export function message(event, session) {
  const text = event.text ?? '';
  const more = rest(event, session, (whole) => element.replaceWith(message(whole, session)));
  const element = h('article', { class: `message ${event.kind}`, 'data-seq': event.seq, 'data-row': true, tabindex: -1 });
  const aside = asides[event.kind];
  if (aside) {
    const brief = text.length < 160;
    element.classList.add('aside');
    element.append(brief ? h('p', {}, aside, text && h('span', {}, text)) : h('details', {}, h('summary', {}, aside), markdown(text), more), handles(event, session));
    return element;
  }
  const byPerson = event.origin === 'owner' || event.origin === 'person';
  const question = event.kind === 'answer' && event.tool?.args?.find((arg) => arg.name === 'question')?.value;
  element.classList.toggle('asked', byPerson);
  element.classList.toggle('interim', Boolean(event.interim));
  element.append(
    h('header', {}, h('b', {}, speaker(event, session)), kindOf(event), when(event.time, clock), handles(event, session)),
    h('div', 'body', question && h('p', 'question', question), event.origin === 'assistant' ? markdown(text) : typed(text), more),
  );
  return element;
}

/**
 * @param {Message} event
 * @param {Key} session
 */
function speaker({ author, origin }, session) {
  if (author) return author;
  if (origin === 'assistant') return agentName(session.agent);
  return origin === 'tool' ? 'A program' : origin === 'person' ? 'Another person' : 'User';
}

/** @param {Message} event */
function kindOf({ kind, note }) {
  return kind !== 'prompt' && kind !== 'reply' && h('span', {}, note ? `Put on record under ${note.section}` : capital(kind));
}

/**
 * Folds all but the start of a long paste.
 * @param {string} text
 */
function typed(text) {
  const element = h('div', 'typed', text);
  if (text.length < 1600 && text.split('\n').length < 20) return element;
  element.classList.add('folded');
  const unfold = h('button', 'quiet unfold', 'Unfold');
  unfold.addEventListener('click', () => (unfold.textContent = element.classList.toggle('folded') ? 'Unfold' : 'Fold'));
  return [element, unfold];
}
