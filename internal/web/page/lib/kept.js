// The little that the browser keeps: the token and the theme. Where it may keep nothing, they last as long as the page.

/** @type {Map<string, string>} */
const fallback = new Map();

/** @param {'token' | 'theme'} name */
export function recall(name) {
  try {
    return fallback.get(name) ?? localStorage.getItem(`baton.${name}`) ?? '';
  } catch {
    return '';
  }
}

/**
 * @param {'token' | 'theme'} name
 * @param {string} value
 */
export function keep(name, value) {
  try {
    localStorage.setItem(`baton.${name}`, value);
    fallback.delete(name);
  } catch {
    fallback.set(name, value);
  }
}
