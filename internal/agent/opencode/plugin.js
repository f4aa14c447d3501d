import { hook } from "../plugin/hook.js";

/** @typedef {Parameters<typeof hook>[0]} Payload */
/** @typedef {Awaited<ReturnType<typeof hook>>} Reply */

/**
 * What both versions do. No method rejects, and a subagent is told only of its commands.
 * @param {string} dir
 * @param {(session: string) => Promise<{ subagent: boolean, begun: boolean }>} describe
 * @param {(session: string, reply: Reply) => Promise<unknown>} deliver
 */
function relay(dir, describe, deliver) {
  /** @type {Map<string, boolean>} whether each session that has had a prompt here is the user's own */
  const own = new Map();
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  /** @type {(session: string, payload: Omit<Payload, "session">) => Promise<unknown>} */
  const tell = (session, payload) => {
    const told = own.get(session) && hook({ session, dir, ...payload }).then((reply) => (reply.context || reply.notice) && deliver(session, reply));
    return (last = Promise.allSettled([last, told]).then(() => {}));
  };
  return {
    tell,
    settled: () => last,
    /** @type {(session: string, prompt: string) => Promise<unknown>} */
    async prompt(session, prompt) {
      if (!own.has(session)) {
        const { subagent, begun } = await describe(session).catch(() => ({ subagent: false, begun: false }));
        own.set(session, !subagent);
        await tell(session, { moment: begun ? "resume" : "start" });
      }
      return tell(session, { moment: "prompt", prompt });
    },
    /** @type {(session: string, command: unknown, output: string, exit: unknown) => Promise<string>} */
    async recall(session, command, output, exit) {
      const { context } = await hook({ moment: "command", session, dir, command: String(command), output, failed: exit !== 0 });
      return context ?? "";
    },
    async end() {
      await last;
      await Promise.all([...own.keys()].map((session) => tell(session, { moment: "end" })));
    },
  };
}

/** @typedef {{ id: string, sessionID: string, messageID: string, type: string, text?: string, synthetic?: boolean, ignored?: boolean, metadata?: { baton?: boolean } }} Part */
/** @typedef {{ id: string, sessionID: string, role: string }} Message */

/**
 * @typedef {object} Opencode1
 * @property {string} directory
 * @property {{
 *   session: { get(request: object): Promise<{ data?: { parentID?: string } }>, messages(request: object): Promise<{ data?: unknown[] }> },
 *   tui: { showToast(request: object): Promise<unknown> },
 * }} client
 */

/** @param {Opencode1} opencode */
async function server({ directory, client }) {
  /** @type {Map<string, string>} what each session is to be told with its next prompt */
  const waiting = new Map();
  const baton = relay(
    directory,
    async (id) => ({
      subagent: Boolean((await client.session.get({ path: { id } })).data?.parentID),
      begun: Boolean((await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.length),
    }),
    async (session, { context, notice }) => {
      if (context) waiting.set(session, [waiting.get(session), context].filter(Boolean).join("\n\n"));
      if (notice) await client.tui.showToast({ body: { message: notice, variant: "info" } });
    },
  );
  /**
   * The part is saved as ignored, so that no title is made from it, and shown to the model alone.
   * @type {(message: Message, parts: Part[]) => Part[]}
   */
  const news = ({ id, sessionID }, parts) => {
    const text = waiting.get(sessionID);
    if (!text || !parts.length) return [];
    return [{ id: parts[parts.length - 1].id + "b", sessionID, messageID: id, type: "text", text, synthetic: true, ignored: true, metadata: { baton: true } }];
  };
  return {
    /** @type {(input: { sessionID: string }, output: { message: Message, parts: Part[] }) => Promise<void>} */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await baton.prompt(sessionID, parts.map((part) => (part.synthetic ? "" : (part.text ?? ""))).join("\n"));
      parts.push(...news(message, parts));
      waiting.delete(sessionID);
    },
    /** @type {(input: unknown, output: { messages: { info: Message, parts: Part[] }[] }) => Promise<void>} */
    "experimental.chat.messages.transform": async (_, { messages }) => {
      await baton.settled();
      // After a compaction, a turn goes on with no prompt to save the news with.
      const asked = messages.filter(({ info }) => info.role === "user").pop();
      messages.forEach((message, i) => {
        const parts = message === asked ? [...message.parts, ...news(message.info, message.parts)] : message.parts;
        if (parts.some((part) => part.metadata?.baton)) messages[i] = { ...message, parts: parts.map((part) => (part.metadata?.baton ? { ...part, ignored: false } : part)) };
      });
    },
    /** @type {(input: { tool: string, sessionID: string, args?: { command?: string } }, result: { output: string, metadata?: { exit?: number } }) => Promise<void>} */
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const recalled = tool === "bash" && (await baton.recall(sessionID, args?.command, result.output, result.metadata?.exit));
      if (recalled) result.output += "\n" + recalled;
    },
    /** @type {(input: { sessionID?: string }, output: { env: Record<string, string> }) => Promise<void>} */
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },
    /** @type {(input: { event: { type: string, properties: { sessionID: string } } }) => Promise<void>} */
    event: async ({ event }) => {
      if (event.type === "session.idle") await baton.tell(event.properties.sessionID, { moment: "turn" });
      if (event.type === "session.compacted") await baton.tell(event.properties.sessionID, { moment: "compact" });
    },
    dispose: baton.end,
  };
}

/** @typedef {{ content?: string | { type: string, text?: string }[], metadata?: { exit?: number } }} Result */

/**
 * @typedef {object} Opencode2
 * @property {{ directory: string }} location
 * @property {{ subscribe(options: { signal: AbortSignal }): AsyncIterable<{ type: string, data: { sessionID: string } }> }} event
 * @property {{ hook(name: "execute.after", run: (call: { tool: string, sessionID: string, input?: { command?: string }, result?: Result }) => Promise<void>): Promise<unknown> }} tool
 * @property {{
 *   hook(name: "prompt", run: (event: { sessionID: string, prompt: { text: string } }) => Promise<void>): Promise<unknown>,
 *   get(request: object): Promise<{ parentID?: string }>,
 *   context(request: object): Promise<{ type: string }[]>,
 *   synthetic(request: object): Promise<unknown>,
 * }} session
 */

/** @param {Opencode2} opencode */
async function setup({ location, session, tool, event }) {
  if (!session?.hook) return; // opencode 1 calls this too, with less
  const baton = relay(
    location.directory,
    async (sessionID) => ({
      subagent: Boolean((await session.get({ sessionID })).parentID),
      begun: (await session.context({ sessionID })).some(({ type }) => type === "user" || type === "compaction"),
    }),
    (sessionID, { context, notice }) => session.synthetic({ sessionID, text: context ?? notice, description: notice ?? "baton", resume: false }),
  );
  await session.hook("prompt", async ({ sessionID, prompt }) => void (await baton.prompt(sessionID, prompt.text)));
  await tool.hook("execute.after", async (call) => {
    const content = call.result?.content;
    if (call.tool !== "shell" || !Array.isArray(content)) return;
    const text = await baton.recall(call.sessionID, call.input?.command, content.map((block) => block.text ?? "").join("\n"), call.result?.metadata?.exit);
    if (text) call.result = { ...call.result, content: [...content, { type: "text", text }] };
  });
  const stop = new AbortController();
  (async () => {
    for await (const { type, data } of event.subscribe({ signal: stop.signal })) {
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) baton.tell(data.sessionID, { moment: "turn" });
      if (type === "session.compaction.ended") baton.tell(data.sessionID, { moment: "compact" });
    }
  })().catch(() => {});
  return () => {
    stop.abort();
    return baton.end();
  };
}

export default { id: "baton", server, setup };
