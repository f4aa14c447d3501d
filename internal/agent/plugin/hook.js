import { spawn } from "node:child_process";

const command = ["baton", "hook"];

/**
 * @typedef {object} Payload
 * @property {"start" | "resume" | "compact" | "prompt" | "command" | "turn" | "end"} moment
 * @property {string} session
 * @property {string} [transcript]
 * @property {string} [dir]
 * @property {string} [prompt]
 * @property {string} [command]
 * @property {string} [output]
 * @property {boolean} [failed]
 */

/** @typedef {{ context?: string, notice?: string }} Reply */

/**
 * Calls baton. Whatever goes wrong, it answers within three seconds and never rejects.
 * @template {Payload} P
 * @param {P} payload
 * @returns {Promise<Reply>}
 */
export async function hook(payload) {
  try {
    const child = spawn(command[0], command.slice(1), { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const output = await new Promise((resolve) => {
      let text = "";
      const finish = () => {
        clearTimeout(timer);
        child.kill("SIGKILL");
        child.stdout?.destroy();
        resolve(text);
      };
      const timer = setTimeout(finish, 3000);
      child.on("error", finish).on("close", finish);
      child.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    });
    return JSON.parse(output) ?? {};
  } catch {
    return {};
  }
}
