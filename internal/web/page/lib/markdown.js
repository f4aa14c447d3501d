// Renders the Markdown that agents write. HTML in it stays text, and an image is only a link.

/** @import { Leaf } from './dom.js' */
import { h } from './dom.js';

const deepest = 8;
const fence = /^(\s*)(`{3,}|~{3,}(?!~))[^`]*$/;
const title = /^ {0,3}(#{1,6})\s+(.*)$/;
const rule = /^ {0,3}([-*_])( *\1){2,} *$/;
const quote = /^ {0,3}> ?/;
const bullet = /^(\s*)([-*+]|\d{1,9}[.)])\s+/;
const tableRule = /^[\s|:-]+$/;

/** @param {string} text */
export function markdown(text) {
  return h('div', 'prose', blocks(text.split(/\r?\n/), 0));
}

/**
 * @param {string[]} lines
 * @param {number} depth
 * @returns {HTMLElement[]}
 */
function blocks(lines, depth) {
  if (depth > deepest) return [h('p', {}, lines.join('\n'))];
  const found = [];
  for (let at = 0; at < lines.length; ) {
    if (lines[at].trim()) {
      const [element, end] = block(lines, at, depth);
      found.push(element);
      at = end;
    } else {
      at++;
    }
  }
  return found;
}

/**
 * Returns the block that starts at a line, and the line after it.
 * @param {string[]} lines
 * @param {number} at
 * @param {number} depth
 * @returns {[HTMLElement, number]}
 */
function block(lines, at, depth) {
  const until = (/** @type {(line: string, i: number) => boolean} */ ends) => {
    let end = at + 1;
    while (end < lines.length && !ends(lines[end], end)) end++;
    return end;
  };
  const line = lines[at];
  const [, indent, ticks] = fence.exec(line) ?? [];
  if (ticks) {
    const end = until((other) => other.trim().startsWith(ticks) && !other.trim().replaceAll(ticks[0], ''));
    const code = lines.slice(at + 1, end).map((own) => (own.startsWith(indent) ? own.slice(indent.length) : own));
    return [h('pre', {}, h('code', {}, code.join('\n'))), end + 1];
  }
  const [, marks, words] = title.exec(line) ?? [];
  if (marks) return [h(marks.length < 3 ? 'h3' : 'h4', {}, inline(words)), at + 1];
  if (rule.test(line)) return [h('hr'), at + 1];
  if (quote.test(line)) {
    const end = until((other) => !quote.test(other));
    return [h('blockquote', {}, blocks(lines.slice(at, end).map((own) => own.replace(quote, '')), depth + 1)), end];
  }
  if (bullet.test(line)) return list(lines, at, depth);
  if (opensTable(lines, at)) {
    const end = until((other) => !other.includes('|'));
    return [table(lines.slice(at, end)), end];
  }
  const end = until((other, i) => !other.trim() || [fence, title, rule, quote, bullet].some((kind) => kind.test(other)) || opensTable(lines, i));
  return [h('p', {}, inline(lines.slice(at, end).join('\n'))), end];
}

/**
 * @param {string[]} lines
 * @param {number} at
 * @param {number} depth
 * @returns {[HTMLElement, number]}
 */
function list(lines, at, depth) {
  const [, indent, first] = bullet.exec(lines[at]) ?? [];
  const numbered = (/** @type {string} */ marker) => marker.length > 1;
  /** @type {string[][]} */
  const items = [];
  let width = 0;
  for (; at < lines.length; at++) {
    const line = lines[at];
    const [opening, own, marker] = bullet.exec(line) ?? [];
    const blanks = line.search(/\S/);
    if (opening && own.length <= indent.length && numbered(marker) === numbered(first)) {
      width = opening.length;
      items.push([line.slice(width)]);
    } else if (blanks < 0 || blanks > indent.length) {
      items.at(-1)?.push(line.slice(Math.min(Math.max(blanks, 0), width)));
    } else {
      break;
    }
  }
  const entries = items.map((item) => h('li', {}, blocks(item, depth + 1)));
  return [numbered(first) ? h('ol', { start: parseInt(first) }, entries) : h('ul', {}, entries), at];
}

/**
 * @param {string[]} lines
 * @param {number} at
 */
function opensTable(lines, at) {
  const next = lines[at + 1] ?? '';
  return lines[at].includes('|') && next.includes('|') && next.includes('-') && tableRule.test(next);
}

/** @param {string[]} lines */
function table([head, , ...body]) {
  const row = (/** @type {string} */ line, /** @type {'th' | 'td'} */ tag) =>
    h('tr', {}, line.trim().replace(/^\||\|$/g, '').split(/(?<!\\)\|/).map((cell) => h(tag, {}, inline(cell.trim().replaceAll('\\|', '|')))));
  return h('div', 'wide', h('table', {}, h('thead', {}, row(head, 'th')), h('tbody', {}, body.map((line) => row(line, 'td')))));
}

// Each span has a greatest length, so that no text takes more than linear time.
const codeSpan = /(?<!`)(?<ticks>`{1,3})(?!`)(?<code>.{1,1000}?)\k<ticks>(?!`)/g;
// None opens within a word or a path: the stars of a glob and the brackets of calls[0](x) are no markup.
const span = new RegExp(
  [
    codeSpan,
    /(?<![\w/])\*\*(?!\/\*)(?<strong>\S.{0,1000}?)(?<!\s)\*\*/,
    /(?<![\w/*])\*(?<em>[^\s*.][^*\n]{0,300})(?<!\s)\*(?![\w*])/,
    /(?<!\w)_(?<stress>[^\s_][^_\n]{0,300})(?<!\s)_(?!\w)/,
    /~~(?<del>\S.{0,300}?)~~/,
    /(?<![\w\])])!?\[(?<label>[^[\]\n]{1,300})\]\((?<target>[^\s()]{1,1000})\)/,
  ].map((kind) => kind.source).join('|'),
  'g',
);

/**
 * Returns a title, a line or a memory with its code set apart. Nothing else in it is markup, since an agent is told every character.
 * @param {string} text
 */
export function verbatim(text) {
  return inline(text, codeSpan);
}

/**
 * Returns one line's spans.
 * @param {string} text
 * @param {RegExp} [kinds]
 * @returns {Leaf[]}
 */
function inline(text, kinds = span) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(kinds)) {
    const { code, strong, em, stress, del, label, target } = match.groups ?? {};
    parts.push(text.slice(done, match.index));
    done = match.index + match[0].length;
    if (code) parts.push(h('code', {}, code));
    else if (!label) parts.push(h(strong ? 'strong' : del ? 'del' : 'em', {}, inline(strong ?? del ?? em ?? stress)));
    else if (/^https?:\/\//i.test(target)) parts.push(h('a', { href: target, title: target, target: '_blank', rel: 'noreferrer' }, inline(label)));
    else parts.push(h('span', { class: 'unlinked', title: target }, inline(label)));
  }
  return [...parts, text.slice(done)];
}
