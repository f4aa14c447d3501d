// The side sheet: the messages behind a line or a memory, or a solution doc.

/** @import { Evidence } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { agentName, capital, when } from '../lib/format.js';
import { markdown, verbatim } from '../lib/markdown.js';
import { markClosest } from '../lib/point.js';
import { here, route, sessionLink } from '../lib/route.js';
import { chosen } from '../lib/viewer.js';
import { openDialog } from '../parts/dialog.js';
import { clicked, wording } from '../parts/lines.js';
import { agentMark, branchMark, meta } from '../parts/marks.js';
import { empty, panel } from '../parts/states.js';
import { Thread } from '../parts/thread.js';

/** @type {HTMLDialogElement | undefined} */
let sheet;

/**
 * Opens or closes the sheet, as the address says.
 * @param {boolean} stepped whether the entry before in the browser's history is this view without it
 */
export function followAddress(stepped) {
  const before = sheet;
  sheet = undefined;
  before?.close();
  const what = Object.fromEntries(new URLSearchParams(route().params.see));
  if (Object.keys(what).length === 0) return;
  const own = what.doc
    ? openDialog('sheet', 'Solution doc', panel(() => get('doc', { project: chosen(), ref: what.doc }), (doc) => [meta(doc.ref), markdown(doc.text)]))
    : openDialog('sheet', 'Evidence', panel(() => get('evidence', what), evidence));
  sheet = own;
  own.addEventListener('close', () => {
    if (sheet !== own) return;
    if (stepped) history.back();
    else location.replace(here({}));
  });
}

/** @param {Evidence} found */
function evidence({ line, memory, sources }) {
  const claim = line
    ? h('div', 'claim', meta(line.section), h('p', {}, ...wording(clicked.get(line.id) ?? line)))
    : memory && h('div', 'claim', meta(capital(memory.kind), memory.status, `by ${memory.author}`, when(memory.proposed)), h('p', {}, verbatim(memory.text)));
  if (sources.length === 0) return [claim, empty('No messages are behind this', 'It was written directly, or its sessions are not here.')];
  const witnesses = h('div', {}, sources.map((source) => witness(source, line?.by)));
  const closest = markClosest(witnesses, line?.text ?? memory?.text ?? '');
  requestAnimationFrame(() => closest?.scrollIntoView({ block: 'center' }));
  return [claim, witnesses];
}

/**
 * @param {Evidence['sources'][number]} source
 * @param {string} [by] the person who worded the line
 */
function witness(source, by) {
  if (source.file) return h('section', 'witness', h('p', {}, `From ${agentName(source.agent)}’s own memory file:`), h('p', {}, h('code', {}, source.file)));
  const thread = new Thread(source);
  const messages = h('div', 'thread', thread.lay(source.events));
  thread.openAll();
  return h('section', 'witness',
    h('header', {},
      meta(agentMark(source.agent), branchMark(source.branch), when(source.ended)),
      h('a', { class: 'button', href: sessionLink(source, source.events[0]?.seq) }, 'Open in the conversation')),
    source.events.length > 0 ? messages : empty('No messages are behind this', whyNone(source, by)));
}

/**
 * @param {Evidence['sources'][number]} source
 * @param {string} [by]
 */
function whyNone({ device }, by) {
  if (by) return `${by} wrote it.`;
  return device ? `The transcript is on ${device}.` : 'It rests on the session as a whole, or on messages that are no longer kept.';
}
