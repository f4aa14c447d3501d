// Builds elements. A string is only ever a text node or an attribute's value, so no data can become markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Content */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} [attributes] a string is the class
 * @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  return dress(document.createElement(tag), attributes, content);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function svg(tag, attributes, ...content) {
  return dress(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, content);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes | string} attributes
 * @param {Content[]} content
 */
function dress(element, attributes, content) {
  for (const [name, value] of Object.entries(typeof attributes === 'string' ? { class: attributes || undefined } : attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  return fill(element, ...content);
}

/**
 * Replaces an element's content. What is false, null, undefined or empty is left out.
 * @template {Element} E
 * @param {E} element
 * @param {Content[]} content
 */
export function fill(element, ...content) {
  element.replaceChildren();
  for (const leaf of content.flat(2)) {
    if (leaf || leaf === 0) element.append(typeof leaf === 'number' ? String(leaf) : leaf);
  }
  return element;
}

/**
 * @param {ParentNode} within
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
export function all(within, selector) {
  return [...within.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/**
 * Returns a select that calls choose with the value picked.
 * @param {string} label
 * @param {string[][]} options each a value and its name
 * @param {string} value
 * @param {(value: string) => unknown} [choose]
 */
export function select(label, options, value, choose) {
  const offered = options.some(([own]) => own === value) ? options : [...options, [value, value]];
  const element = h('select', { 'aria-label': label }, offered.map(([own, name]) => h('option', { value: own, selected: own === value }, name)));
  element.addEventListener('change', () => choose?.(element.value));
  return element;
}
