// A tool call and its output, folded to one line. What is inside is built when it is first opened.

/** @import { Key, Message } from '../lib/types.js' */
import { fill, h } from '../lib/dom.js';
import { within } from '../lib/format.js';
import { diff, tally } from './diff.js';
import { tag } from './marks.js';
import { handles, rest } from './message.js';

/** A diff of more lines starts folded. */
const shortDiff = 30;

export class ToolRow {
  element = h('details', { class: 'tool', 'data-row': true });
  #summary = h('summary');
  #inside = h('div', 'inside');
  #session;
  /** @type {Message | undefined} */
  call;
  /** @type {Message | undefined} */
  result;

  /** @param {Key} session */
  constructor(session) {
    this.#session = session;
    this.element.append(this.#summary, this.#inside);
    this.element.addEventListener('toggle', () => this.#inside.hasChildNodes() || this.#drawInside());
  }

  /** @param {Message} event a call, or its result */
  take(event) {
    if (event.kind === 'call') {
      this.call = event;
      this.element.open ||= (event.changes?.reduce((n, change) => n + change.lines.length, 0) ?? Infinity) <= shortDiff;
    } else {
      this.result = event;
    }
    const { call, result } = this;
    const outcome = result?.tool?.outcome ?? 'ok';
    this.element.dataset.seq = [call?.seq, result?.seq].filter(Boolean).join(' ');
    this.element.classList.toggle('edit', Boolean(call?.changes));
    fill(this.#summary,
      h('b', {}, call?.tool?.name || result?.tool?.name || 'Output'),
      h('span', 'gist', gist(call ?? event)),
      call?.changes && tally(call.changes),
      outcome !== 'ok' && tag(outcome, outcome === 'failed' ? 'bad' : 'warn'));
    this.#drawInside();
    return this;
  }

  open() {
    this.element.open = true;
    this.#drawInside();
  }

  #drawInside() {
    if (!this.element.open) return void fill(this.#inside);
    const { call, result } = this;
    // That an edit went through says nothing that its diff does not.
    const plain = call?.changes && result?.tool?.outcome === 'ok' && !this.element.classList.contains('target');
    fill(this.#inside, call && this.#part(call, 'input', input(call)), result && !plain && this.#part(result, 'output', [h('pre', {}, result.text || 'No output.')]));
  }

  /**
   * @param {Message} event
   * @param {string} kind
   * @param {import('../lib/dom.js').Leaf[]} content
   */
  #part(event, kind, content) {
    return h('div', `part ${kind}`, content, rest(event, this.#session, (whole) => this.take(whole)), handles(event, this.#session));
  }
}

/** @param {Message} event */
function gist({ text, tool, root, kind }) {
  const files = kind === 'call' ? tool?.files?.map((file) => within(file, root)).join(', ') : '';
  const words = (tool?.action === 'run' ? text : files || text) || tool?.todos?.map((todo) => todo.text).join('; ') || tool?.args?.[0]?.value || '';
  return words.trim().slice(0, 300);
}

/** @param {Message} call */
function input({ text, tool, changes, root }) {
  if (changes) return changes.map((change) => diff(change, changes.length > 1, root));
  if (tool?.todos?.some((todo) => todo.text)) return [h('ul', 'todos', tool.todos.map((todo) => h('li', {}, tag((todo.status ?? '').replace('_', ' '), todo.status === 'completed' ? 'good' : ''), todo.text)))];
  const args = tool?.args?.map(({ name, value }) => [h('dt', {}, name), h('dd', {}, value)]) ?? [];
  return [text && h('pre', {}, text), args.length > 0 && h('dl', {}, args), !text && args.length === 0 && h('pre', {}, tool?.files?.join('\n') || 'No input.')];
}
