import { hook } from "../plugin/hook.js";

/** @typedef {{ sessionKey?: string, sessionId?: string, workspaceDir?: string, runId?: string, trigger?: string, channel?: string, messageProvider?: string, senderId?: string }} Context */
/** @typedef {{ sessionKey?: string, sessionId?: string, prompt?: string, messages?: { role?: string }[] }} Event */
/** @typedef {{ on(name: string, handler: (event: Event, context: Context) => unknown): void }} API */

/**
 * What each conversation's session has been told, at whose turn, and whether it is to be asked for again.
 * @type {Map<string | undefined, { session?: string, sender?: string, spoken: boolean, stale: boolean, asked: number, text?: string, guidance?: string }>}
 */
const told = new Map();

/** @type {(moment: "start" | "resume" | "prompt" | "turn" | "end", c: Context, prompt?: string) => ReturnType<typeof hook>} */
const call = (moment, c, prompt) =>
  hook({ moment, prompt, session: c.sessionId ?? "", dir: c.workspaceDir, key: c.sessionKey, channel: c.channel ?? c.messageProvider, sender: c.senderId });

/**
 * Returns a message's last line if that may be a request to the monitor. Metadata may come before it.
 * @param {Event} event
 */
function requestIn(event) {
  const line = event.prompt?.trim().split("\n").pop() ?? "";
  return line.length < 200 && /summari|learn|clean|stat/i.test(line) ? line : undefined;
}

/** @type {(event: Event, c: Context) => Promise<object | undefined>} */
async function beforePrompt(event, c) {
  if (c.trigger === "cron" || c.trigger === "heartbeat") return;
  // Early versions save prepended text with the message. Later ones, which name their runs, forget
  // it after the turn, but take text for the system prompt, where it can be cached and withdrawn.
  const saves = !c.runId;
  const last = told.get(c.sessionKey);
  const spoken = event.messages?.some((m) => m.role === "assistant") ?? last?.session === c.sessionId;
  // Outside a group, another sender may be another audience.
  const sender = /:(group|channel|room):/.test(c.sessionKey ?? "") ? undefined : c.senderId;
  // A reset may keep the id, but empties the history.
  const same = last?.session === c.sessionId && (spoken || !last?.spoken) ? last : undefined;
  const knows = same ? same.sender === sender && !same.stale : saves && spoken;
  const text = knows ? same?.text : (await call(spoken ? "resume" : "start", c)).context;
  const guidance = (await call("prompt", c, requestIn(event))).context;
  // On a busy machine, no answer may mean that baton ran out of time.
  const asked = (same?.asked ?? 0) + 1;
  told.set(c.sessionKey, { session: c.sessionId, sender, spoken, asked, stale: !knows && !text && asked < 3, text: saves ? undefined : text, guidance });
  const context = [text, saves && knows && guidance === same?.guidance ? "" : guidance].filter(Boolean).join("\n");
  if (context) return saves ? { prependContext: context } : { appendSystemContext: context };
}

export default {
  id: "baton",
  name: "baton",
  /** @param {API} api */
  register(api) {
    // Whatever the gateway starts is thereby known to run for a chat, even where it is not told which.
    process.env.BATON_OPENCLAW_KEY ??= "unknown";
    api.on("before_prompt_build", beforePrompt);
    api.on("agent_end", async (_, c) => {
      Object.assign(told.get(c.sessionKey) ?? {}, { spoken: true });
      await call("turn", c);
    });
    api.on("before_reset", (_, c) => void told.delete(c.sessionKey));
    api.on("after_compaction", (_, c) => void Object.assign(told.get(c.sessionKey) ?? {}, { stale: true }));
    api.on("session_end", async (event, c) => {
      const ended = { ...c, sessionKey: event.sessionKey ?? c.sessionKey, sessionId: event.sessionId ?? c.sessionId };
      if (told.get(ended.sessionKey)?.session === ended.sessionId) told.delete(ended.sessionKey);
      await call("end", ended);
    });
    api.on("resolve_exec_env", (event, c) => ({ BATON_OPENCLAW_KEY: event.sessionKey ?? c.sessionKey ?? "unknown" }));
  },
};
