// What the API sends, as far as the page reads it. docs/api.md has the whole.

/** @typedef {{agent: string, source?: string, session: string}} Key */
/** @typedef {{name: string, agent: boolean, local: boolean, grants: {project: string, right: Right}[], version: string}} Me */
/** @typedef {'read' | 'write' | 'review'} Right */
/** @typedef {{project: string, name: string, aliases: string[], sessions: number, latest?: string, chat: boolean, here: boolean, right: Right}} Project */
/** @typedef {{branch: string, dir?: string, agent?: string, ended?: string, objective?: string}} Branch */

/**
 * @typedef {{id: string, section: string, role?: string, text: string, quote?: string, origin: string, events: string[],
 *   generated?: boolean, by?: string, from?: Key}} Item
 */
/** @typedef {Key & {project: string, branch?: string, ended?: string, objective: string, reviewer?: string, items: Item[]}} Work */
/** @typedef {{text: string, kind: 'fence' | 'heading' | 'line', items?: Item[], memory?: string, session?: Key}} Passage */
/** @typedef {{branch: string, text: string, exact: boolean, dir: string, off?: string, lead?: Work, passages: Passage[]}} Preview */
/** @typedef {Key & {branch: string, ended?: string, objective: string, state: string, next: string}} Unfinished */
/** @typedef {Work & {added: Item[], removed: Item[], text: string}} Snapshot */

/**
 * @typedef {Key & {ref: string, project: string, branch: string, title?: string, name?: string, objective: string, outcome: string, files: string[],
 *   began?: string, ended?: string, parent?: string, fork_of?: string, device?: string, reviewer?: string, runs?: number, dropped?: boolean}} Line
 */
/** @typedef {Line & {events: number, open: boolean, subagents: Line[], version?: string}} Heading */
/** @typedef {Line & {notes?: {items: Item[], updated?: string, warning?: string}}} Running */

/** @typedef {{file: string, note?: string, added: number, removed: number, lines: string[]}} Change */
/**
 * @typedef {{call_id?: string, name?: string, action?: string, args?: {name: string, value: string}[], files?: string[],
 *   todos?: {text?: string, status?: string}[], outcome?: string}} Tool
 */
/**
 * @typedef {{id: string, seq: number, time?: string, kind: string, origin: string, author?: string, text?: string, interim?: boolean,
 *   root?: string, tool?: Tool, note?: {section: string}, changes?: Change[], clipped?: boolean}} Message
 */
/** @typedef {{events: Message[], from: number, to: number, last: number, at?: number, damaged?: boolean}} Page */

/**
 * @typedef {Key & {ref: string, kind: string, layer: string, role: string, time?: string, branch: string, project: string,
 *   snippet: string, seq?: number, matching: string[]}} Hit
 */

/**
 * @typedef {{id: string, status: string, kind: string, text: string, project: string, audience: string, author: string, reviewer?: string,
 *   proposed: string, reviewed?: string, device?: string}} Memory
 */
/** @typedef {{ref?: string, file?: string, agent: string, origin: string, text?: string, unrelated?: boolean}} Excerpt */
/** @typedef {Memory & {evidence: Excerpt[], replaces: Memory[]}} Proposal */
/** @typedef {{id: string, project: string, line: Item, by: string, time: string, instead?: string}} Strike */
/** @typedef {{first: Memory, second: Memory}} Conflict */
/** @typedef {{proposals: Proposal[], hidden: Strike[], conflicts: Conflict[], cautions: Record<string, string>}} Docket */
/** @typedef {{line?: Item, memory?: Memory, sources: (Line & {file?: string, events: Message[]})[]}} Evidence */
/**
 * @typedef {{sessions: {ref: string, agent: string, whole: boolean, erased: number, redacted: number}[], memories: {ref: string}[], strikes: number,
 *   repeats: string[], docs: string[], still_in: string[], unchecked: string[], erased: boolean, pending: boolean, paired: boolean}} Erasure
 */

/** @typedef {{key: string, agent: string, session: string, name?: string, type: string, bytes: number, level: string, thresholds: number[]}} Gauge */
/** @typedef {{model: string, purpose: string, role?: string, calls: number, failed: number, input_tokens: number, output_tokens: number}} Use */
/** @typedef {{value: number | null, count: number, sessions: number, too_few: boolean}} Figure */
/** @typedef {{ref: string, other?: string, time: string, value: number, verdict: string, text: string}} Case */
/**
 * @typedef {Figure & {id: string, title: string, unit: string, better: string, basis: string, beside?: string,
 *   periods: (Figure & {start: string})[], cases: Case[]}} Measure
 */

/**
 * @typedef {object} Answers
 * @property {Me} me
 * @property {{projects: Project[]}} projects
 * @property {{branches: Branch[]}} branches
 * @property {Preview} handoff
 * @property {{work: Unfinished[], shared: {file: string, by: string[]}[], notes: string[]}} wip
 * @property {{sessions: Running[]}} running
 * @property {{sessions: Line[], more: boolean}} sessions
 * @property {Heading} session
 * @property {Page} events
 * @property {{compressor: string, items: Item[], story: Item[], more: boolean}} episode
 * @property {{injections: {time: string, occasion: string, text: string}[]}} told
 * @property {{snapshots: Snapshot[], more: boolean}} snapshots
 * @property {{hits: Hit[], notes: string[]}} search
 * @property {Evidence} evidence
 * @property {Docket} review
 * @property {{memories: Memory[], retired: Memory[], corrections: Strike[]}} memories
 * @property {{agents: {agent: string, sessions: number, events: number, archive_bytes: number, latest?: string}[]}} stats
 * @property {{by: string, sessions: number, older: number, measures: Measure[], projects: {measures: Measure[]}[]}} measures
 * @property {{sessions: Gauge[], total: number, errors: string[]}} sizes
 * @property {{model: string, daily_tokens: number, days: {day: string, tokens: number}[], uses: Use[]}} spend
 * @property {{devices: {name: string, self: boolean, revoked: boolean, last_contact?: string}[], waiting_for?: string, turned_away?: string,
 *   ways: {folder?: string, peer?: string, ssh?: string, last_sync?: string, problem?: string}[],
 *   hub?: {url: string, last_sync?: string, problem?: string}}} devices
 * @property {{docs: {path: string, title: string, date: string, type: string, generated: boolean}[]}} docs
 * @property {{ref: string, text: string}} doc
 */

/**
 * @typedef {object} Outcomes
 * @property {Memory} remember
 * @property {Memory} promote
 * @property {Memory} reject
 * @property {object} settle
 * @property {Strike} correct
 * @property {Strike} confirm
 * @property {Strike} restore
 * @property {object} approve
 * @property {object} collect
 * @property {object} drop
 * @property {Erasure} forget
 */

export {};
