import { h } from './dom.js';

/** @type {Record<string, string>} */
export const agents = {
  'claude-code': 'Claude Code',
  codex: 'Codex',
  'gemini-cli': 'Gemini CLI',
  opencode: 'opencode',
  'copilot-cli': 'Copilot CLI',
  cursor: 'Cursor',
  pi: 'pi',
  openclaw: 'OpenClaw',
  hermes: 'Hermes',
  generic: 'Generic',
};

/** @param {string} agent */
export function agentName(agent) {
  return Object.hasOwn(agents, agent) ? agents[agent] : agent;
}

/**
 * @param {number} n
 * @param {string} one
 * @param {string} [many]
 */
export function count(n, one, many = `${one}s`) {
  return `${n.toLocaleString('en')} ${n === 1 ? one : many}`;
}

/** @param {number} n */
export function compact(n) {
  return n.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 });
}

/** @param {number} n */
export function bytes(n) {
  const kilo = n / 1024;
  if (kilo < 1) return `${Math.round(n)} B`;
  return kilo < 1000 ? `${Math.round(kilo)} KB` : `${Number((kilo / 1024).toFixed(1))} MB`;
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * @param {string} text
 * @param {number} length with the ellipsis
 */
export function clip(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** @param {string} time an instant, or a date in local time */
export function day(time) {
  const date = new Date(time.includes('T') ? time : `${time}T00:00`);
  return date.toLocaleDateString('en', { month: 'short', day: 'numeric', year: date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric' });
}

/** @param {string} time */
export function clock(time) {
  return new Date(time).toLocaleTimeString(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
}

/** @param {string} time */
export function dayAndClock(time) {
  return `${day(time)}, ${clock(time)}`;
}

/** @param {string} time */
function ago(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < -1 || minutes >= 7 * 24 * 60) return day(time);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${count(Math.floor(minutes / 60), 'hour')} ago` : `${Math.floor(minutes / (24 * 60))} days ago`;
}

/**
 * @param {string | undefined} time
 * @param {(time: string) => string} [spell]
 */
export function when(time, spell = ago) {
  return time ? h('time', { datetime: time, title: new Date(time).toLocaleString() }, spell(time)) : undefined;
}

/**
 * Returns a path from the top of its worktree, if it is inside.
 * @param {string} path
 * @param {string} [root]
 */
export function within(path, root) {
  return root && path.startsWith(root) && /[\\/]/.test(path.charAt(root.length)) ? path.slice(root.length + 1) : path;
}
