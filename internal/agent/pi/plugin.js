import { hook } from "../plugin/hook.js";

/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {{ getSessionId(): string, getSessionFile(): string | undefined, getEntries(): { message?: { role: string } }[] }} sessionManager
 * @property {{ notify(message: string, level: "info"): void }} ui
 */

/** @typedef {{ customType: string, content: string, display: boolean }} Message */
/** @typedef {{ toolName: string, input: { command?: string }, content: { type: string, text?: string }[], isError: boolean }} ToolResult */

/**
 * @typedef {object} Pi
 * @property {<E>(event: string, handler: (event: E, ctx: Context) => Promise<object | void>) => void} on
 * @property {(message: Message, options: { triggerTurn: false }) => void} sendMessage
 */

/**
 * Calls baton, and returns what the model is to be told.
 * @param {Context} ctx
 * @param {Omit<Parameters<typeof hook>[0], "session">} payload
 * @returns {Promise<Message | undefined>}
 */
async function tell(ctx, payload) {
  const { sessionManager: log, cwd: dir } = ctx;
  const { context, notice } = await hook({ session: log.getSessionId(), transcript: log.getSessionFile(), dir, ...payload });
  if (notice) ctx.ui.notify(notice, "info");
  return context ? { customType: "baton", content: context, display: false } : undefined;
}

/** @param {Pi} pi */
export default function (pi) {
  /** @type {Pi["on"]} */
  const on = (event, handler) => pi.on(event, (/** @type {Parameters<typeof handler>[0]} */ e, ctx) => handler(e, ctx).catch(() => {}));
  /** @param {Message | undefined} message */
  const send = (message) => message && pi.sendMessage(message, { triggerTurn: false });

  on("session_start", async (_, ctx) => {
    const begun = ctx.sessionManager.getEntries().some((entry) => entry.message?.role === "user");
    send(await tell(ctx, { moment: begun ? "resume" : "start" }));
  });
  on("session_compact", async (_, ctx) => send(await tell(ctx, { moment: "compact" })));
  on("before_agent_start", async (/** @type {{ prompt: string }} */ { prompt }, ctx) => ({ message: await tell(ctx, { moment: "prompt", prompt }) }));
  on("tool_result", async (/** @type {ToolResult} */ { toolName, input, content, isError }, ctx) => {
    if (toolName !== "bash") return;
    const output = content.map((block) => block.text ?? "").join("\n");
    send(await tell(ctx, { moment: "command", command: input.command, output, failed: isError }));
  });
  on("agent_end", async (_, ctx) => void (await tell(ctx, { moment: "turn" })));
  on("session_shutdown", async (_, ctx) => void (await tell(ctx, { moment: "end" })));
}
