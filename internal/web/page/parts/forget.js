// Erasure: what would go is shown first, and afterwards what is out of baton's reach.

/** @import { Erasure, Key } from '../lib/types.js' */
import { post } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { agentName, clip, count } from '../lib/format.js';
import { refresh } from '../lib/route.js';
import { openDialog } from './dialog.js';
import { action, reasonOf } from './states.js';

/**
 * @param {string} name what it is, as "this memory"
 * @param {string} words how it starts
 * @param {{memory: string} | Key & {seq?: number}} what
 * @param {() => void} [afterwards]
 */
export async function forget(name, words, what, afterwards = refresh) {
  const plan = await post('forget', what);
  const cancel = h('button', { autofocus: true, onclick: () => dialog.close() }, 'Cancel');
  const problem = h('p', { class: 'problem', role: 'alert' });
  const erase = action({ class: 'danger' }, 'Erase for good', async () => {
    try {
      const result = await post('forget', { ...what, confirm: true });
      cancel.textContent = 'Done';
      fill(body, ...outcome(result), h('div', 'buttons', cancel));
      cancel.focus();
      if (dialog.open) dialog.addEventListener('close', afterwards);
      else afterwards();
    } catch (error) {
      problem.textContent = reasonOf(error);
    }
  });
  const body = h('div', 'stack',
    words && h('p', 'quote', clip(words, 200)),
    listed('This goes, with all that was made of it. It cannot be undone, and no import brings it back.', losses(plan)),
    listed('These messages repeat some of it, and stay:', plan.repeats),
    problem,
    h('div', 'buttons', erase, cancel));
  const dialog = openDialog('box', `Forget ${name}?`, body);
}

/** @param {Erasure} plan */
function losses({ memories, sessions, strikes }) {
  return [
    ...memories.map((m) => `The memory ${m.ref}`),
    ...sessions.map((s) => `${s.whole ? 'All' : s.erased ? count(s.erased, 'event') : `Its text in ${count(s.redacted, 'event')}`} of ${agentName(s.agent)} session ${s.ref}`),
    ...(strikes ? [count(strikes, 'correction')] : []),
  ];
}

/** @param {Erasure} result */
function outcome(result) {
  return [
    h('p', {}, result.erased ? 'Erased. No file of baton’s holds it.' : 'It is out of the history, but another program is reading the store. The next baton command will clear it from the files.'),
    result.paired && h('p', {}, 'Whatever this machine has synced it to still has it until the next sync.'),
    listed('The agents’ own files still hold it, and baton does not change those:', result.still_in),
    listed('These files could not be read, and may hold it:', result.unchecked),
    listed('These solution docs still hold it:', result.docs),
  ];
}

/**
 * @param {string} heading
 * @param {string[]} entries
 */
function listed(heading, entries) {
  return entries.length > 0 && h('div', 'prose', h('p', {}, heading), h('ul', {}, entries.map((entry) => h('li', {}, entry))));
}
