// Lays runs of a session's events out as a conversation.

/** @import { Key, Message } from '../lib/types.js' */
import { h } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { tag } from './marks.js';
import { message } from './message.js';
import { ToolRow } from './tool.js';

/** So many calls in a row are folded into one line. */
const longRun = 4;

export class Thread {
  #session;
  /** @type {ToolRow[]} */
  #rows = [];

  /** @param {Key} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * Returns the elements of a run of events, which may come before or after those that it has had.
   * @param {Message[]} events
   */
  lay(events) {
    /** @type {HTMLElement[]} */
    const elements = [];
    /** @type {ToolRow[]} */
    let run = [];
    const endRun = () => {
      elements.push(...folded(run));
      run = [];
    };
    /** @type {(HTMLElement | ToolRow | undefined)[]} */
    const parts = events.map((event) => (event.kind === 'call' || event.kind === 'result' ? this.#file(event) : message(event, this.#session)));
    for (const part of parts) {
      if (part instanceof ToolRow && !part.call?.changes) {
        run.push(part);
      } else if (part) {
        endRun();
        elements.push(part instanceof ToolRow ? part.element : part);
      }
    }
    endRun();
    return elements;
  }

  /**
   * Puts a call and its result into one row, though a page ends between them. It returns the row if that is to be placed.
   * @param {Message} event
   */
  #file(event) {
    const id = event.tool?.call_id;
    const partner = this.#rows.findLast(({ call, result }) => {
      const [other, taken] = event.kind === 'call' ? [result, call] : [call, result];
      return id && !taken && other?.tool?.call_id === id && other.seq > event.seq === (event.kind === 'call');
    });
    const row = (partner ?? new ToolRow(this.#session)).take(event);
    if (!partner) this.#rows.push(row);
    return partner && event.kind === 'result' ? undefined : row;
  }

  /**
   * Opens whatever hides an event, and returns its element.
   * @param {ParentNode} within
   * @param {number} seq
   */
  reveal(within, seq) {
    const element = within.querySelector(`[data-seq~="${seq}"]`);
    element?.classList.add('target');
    this.#rows.find((row) => row.element === element)?.open();
    element?.closest('.run')?.setAttribute('open', '');
    element?.querySelector(':scope > details')?.setAttribute('open', '');
    element?.querySelector('.unfold')?.dispatchEvent(new Event('click'));
    return element;
  }

  openAll() {
    for (const row of this.#rows) {
      row.open();
      row.element.closest('.run')?.setAttribute('open', '');
    }
  }
}

/** @param {ToolRow[]} run */
function folded(run) {
  const elements = run.map((row) => row.element);
  if (run.length < longRun) return elements;
  const failed = run.filter((row) => row.result?.tool?.outcome === 'failed').length;
  const names = new Set(run.flatMap((row) => row.call?.tool?.name ?? []));
  const summary = h('summary', {}, h('b', {}, count(run.length, 'tool call')), h('span', 'gist', [...names].join(', ')), failed > 0 && tag(`${failed} failed`, 'bad'));
  return [h('details', { class: 'run', 'data-row': true }, summary, elements)];
}
