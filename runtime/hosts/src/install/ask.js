import { spawn } from "node:child_process";

const PROGRAM = "backseat";
/** The path to try where the host's `PATH` lacks the program. */
const FALLBACK = "";
const TIMEOUT_MS = 10_000;

/** @typedef {{ advice?: string, deny?: string, ask?: string, hold?: string, notice?: string }} Answer */

/**
 * @param {string} program
 * @param {string} host
 * @param {object} payload
 * @returns {Promise<string>} What the hook printed.
 */
function run(program, host, payload) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(payload);
    const child = spawn(program, ["hook", host], { stdio: ["pipe", "pipe", "ignore"] });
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
  });
}

/**
 * Runs the hook. Whatever goes wrong, a missing program included, the answer is empty and the agent carries on.
 * @param {string} host
 * @param {object} payload
 * @returns {Promise<Answer>}
 */
export function ask(host, payload) {
  return run(PROGRAM, host, payload)
    .catch((error) => (error.code === "ENOENT" && FALLBACK ? run(FALLBACK, host, payload) : ""))
    .then((output) => ({ ...JSON.parse(output || "{}") }))
    .catch(() => ({}));
}
