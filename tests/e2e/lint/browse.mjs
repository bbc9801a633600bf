// Opens a report in Chromium and runs one of the checks in `page-checks.mjs` on it.
//
//   node browse.mjs NODE_MODULES CHECK FILE...
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

import { checks } from "./page-checks.mjs";

const [modules, check, ...files] = process.argv.slice(2);
const urls = files.map((file) => pathToFileURL(file).href);
const { chromium } = createRequire(`${modules}/`)("playwright-core");
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ locale: "en-US", timezoneId: "UTC", viewport: { width: 1200, height: 800 } });

const trouble = [];
page.on("request", (request) => urls.includes(request.url().split("#")[0]) || trouble.push(request.url()));
page.on("console", (message) => trouble.push(`console: ${message.text()}`));
page.on("pageerror", (error) => trouble.push(`error: ${error.stack}`));
page.on("dialog", (dialog) => (trouble.push(`dialog: ${dialog.message()}`), dialog.dismiss()));

/** What a reader sees of each visible element that a selector finds, on one line. */
async function texts(selector) {
  const found = await page.locator(selector).filter({ visible: true }).allInnerTexts();
  return found.map((text) => text.replace(/\s+/g, " ").trim());
}

const reader = {
  page,
  urls,
  texts,
  /** Asserts the texts of all that a selector finds. */
  sees: async (selector, ...expected) => assert.deepEqual(await texts(selector), expected),
  /** Loads an address afresh, as when it was sent to a colleague. */
  open: async (url) => {
    await page.goto("about:blank");
    await page.goto(url);
  },
};

try {
  await page.goto(urls[0]);
  await checks[check](reader);
} finally {
  await browser.close();
  assert.deepEqual(trouble, []);
}
