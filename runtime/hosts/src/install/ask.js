import { spawn } from "node:child_process";

const PROGRAM = "backseat";
const TIMEOUT_MS = 10_000;

/** @typedef {{ advice?: string, deny?: string, hold?: string, notice?: string }} Answer */

/**
 * Runs the hook. Whatever goes wrong, a missing program included, the answer is empty and the agent carries on.
 * @param {string} host
 * @param {object} payload
 * @returns {Promise<Answer>}
 */
export function ask(host, payload) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(payload);
    const child = spawn(PROGRAM, ["hook", host], { stdio: ["pipe", "pipe", "ignore"] });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      resolve("");
    }, TIMEOUT_MS).unref();
    let output = "";
    child.on("error", reject);
    child.on("close", () => {
      clearTimeout(timer);
      resolve(output);
    });
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.stdin.on("error", reject).end(input);
  })
    .then((output) => ({ ...JSON.parse(output || "{}") }))
    .catch(() => ({}));
}
