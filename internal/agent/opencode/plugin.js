import { hook } from "../plugin/hook.js";

/** @typedef {Parameters<typeof hook>[0]} Payload */
/** @typedef {Awaited<ReturnType<typeof hook>>} Reply */

/**
 * What both versions do. No method rejects, and a subagent is told only of its commands.
 * @param {string} dir
 * @param {(session: string) => Promise<{ subagent: boolean, begun: boolean }>} describe
 */
function relay(dir, describe) {
  /** @type {Map<string, boolean>} whether each session that has had a prompt here is the user's own */
  const own = new Map();
  /** @type {Map<string, Promise<Reply>>} */
  const restored = new Map();
  /** @type {(session: string, payload: Omit<Payload, "session">) => Promise<Reply>} */
  const tell = async (session, payload) => (own.get(session) ? hook({ session, dir, ...payload }) : {});
  return {
    /** @type {(session: string, prompt: string) => Promise<Reply>} */
    async prompt(session, prompt) {
      const replies = [];
      if (!own.has(session)) {
        const { subagent, begun } = await describe(session).catch(() => ({ subagent: false, begun: false }));
        own.set(session, !subagent);
        replies.push(await tell(session, { moment: begun ? "resume" : "start" }));
      }
      replies.push(await tell(session, { moment: "prompt", prompt }));
      return { context: replies.flatMap((reply) => reply.context ?? []).join("\n\n"), notice: replies.find((reply) => reply.notice)?.notice };
    },
    /** @type {(session: string, command: unknown, output: string, exit: unknown) => Promise<string | undefined>} */
    recall: async (session, command, output, exit) =>
      (await hook({ moment: "command", session, dir, command: String(command), output, failed: exit !== 0 })).context,
    /** @param {string} session */
    turn: (session) => tell(session, { moment: "turn" }),
    /** @param {string} session */
    compacted: (session) => restored.set(session, tell(session, { moment: "compact" })),
    /**
     * What a session got back after its last compaction. The turn goes on with no
     * prompt to bring that, so it joins the system prompt.
     * @param {string} session
     */
    state: async (session) => (await restored.get(session))?.context,
    end: () => Promise.all([...own.keys()].map((session) => tell(session, { moment: "end" }))),
  };
}

/** @typedef {{ id: string, sessionID: string, messageID: string, type: string, text?: string, synthetic?: boolean, ignored?: boolean, metadata?: { baton?: boolean } }} Part */

/**
 * @typedef {object} Opencode1
 * @property {string} directory
 * @property {{
 *   session: { get(request: object): Promise<{ data?: { parentID?: string } }>, messages(request: object): Promise<{ data?: unknown[] }> },
 *   tui?: { showToast(request: object): Promise<unknown> },
 * }} client
 */

/** @param {Opencode1} opencode */
async function server({ directory, client }) {
  const baton = relay(directory, async (id) => ({
    subagent: Boolean((await client.session.get({ path: { id } })).data?.parentID),
    begun: Boolean((await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.length),
  }));
  return {
    /** @type {(input: { sessionID: string }, output: { parts: Part[] }) => Promise<void>} */
    "chat.message": async ({ sessionID }, { parts }) => {
      const { context: text, notice } = await baton.prompt(sessionID, parts.map((part) => (part.synthetic ? "" : (part.text ?? ""))).join("\n"));
      if (notice) client.tui?.showToast({ body: { message: notice, variant: "info" } }).catch(() => {});
      const last = parts.at(-1);
      // It is saved as ignored, so that the session's title is not made from it.
      if (text && last) parts.push({ id: last.id + "b", sessionID, messageID: last.messageID, type: "text", text, synthetic: true, ignored: true, metadata: { baton: true } });
    },
    /** @type {(input: unknown, output: { messages: { parts: Part[] }[] }) => Promise<void>} */
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const [i, message] of messages.entries()) {
        if (!message.parts.some((part) => part.metadata?.baton)) continue;
        messages[i] = { ...message, parts: message.parts.map((part) => (part.metadata?.baton ? { ...part, ignored: false } : part)) };
      }
    },
    /** @type {(input: { sessionID?: string }, output: { system: string[] }) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await baton.state(sessionID));
      if (text) system.push(text);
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
      if (event.type === "session.idle") await baton.turn(event.properties.sessionID);
      if (event.type === "session.compacted") baton.compacted(event.properties.sessionID);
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
 *   hook(name: "context" | "compaction", run: (request: { sessionID: string, system: { type: "text", text: string }[] }) => Promise<void>): Promise<unknown>,
 *   get(request: object): Promise<{ parentID?: string }>,
 *   context(request: object): Promise<{ type: string }[]>,
 *   synthetic(request: object): Promise<unknown>,
 * }} session
 */

/** @param {Opencode2} opencode */
async function setup({ location, session, tool, event }) {
  const baton = relay(location.directory, async (sessionID) => ({
    subagent: Boolean((await session.get({ sessionID })).parentID),
    begun: (await session.context({ sessionID })).some(({ type }) => type === "user" || type === "compaction"),
  }));
  await session.hook("prompt", async ({ sessionID, prompt }) => {
    const { context: text, notice } = await baton.prompt(sessionID, prompt.text);
    // The description is what the user sees.
    if (text || notice) await session.synthetic({ sessionID, text: text || notice, description: notice ?? "baton", resume: false }).catch(() => {});
  });
  // The event that ends a compaction comes too late for the request after it.
  await session.hook("compaction", async ({ sessionID }) => void baton.compacted(sessionID));
  await session.hook("context", async ({ sessionID, system }) => {
    const text = await baton.state(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await tool.hook("execute.after", async (call) => {
    const content = call.result?.content;
    if (call.tool !== "shell" || !Array.isArray(content)) return;
    const text = await baton.recall(call.sessionID, call.input?.command, content.map((block) => block.text ?? "").join("\n"), call.result?.metadata?.exit);
    if (text) call.result = { ...call.result, content: [...content, { type: "text", text }] };
  });
  const stop = new AbortController();
  (async () => {
    for await (const { type, data } of event.subscribe({ signal: stop.signal })) {
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) baton.turn(data.sessionID);
    }
  })().catch(() => {});
  return () => {
    stop.abort();
    return baton.end();
  };
}

export default { id: "baton", server, setup };
