// Opens a report in Chromium, takes the steps given on stdin, and prints what the page showed after each.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [modules, file] = process.argv.slice(2);
const { chromium } = createRequire(`${modules}/`)("playwright-core");
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
const url = pathToFileURL(file).href;

const trouble = [];
page.on("request", (request) => request.url() === url || trouble.push(`request: ${request.url()}`));
page.on("console", (message) => trouble.push(`console: ${message.text()}`));
page.on("pageerror", (error) => trouble.push(`error: ${error.message}`));
page.on("dialog", (dialog) => (trouble.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
await page.goto(url);

const look = () => ({
  headline: document.querySelector("#headline").textContent,
  count: document.querySelector("#count").textContent,
  cards: document.querySelectorAll("article").length,
  first: document.querySelector("article")?.textContent,
  principleBars: document.querySelectorAll("#by-principle .bar:not(:empty)").length,
  timeBars: document.querySelectorAll("#by-time .bar:not(:empty)").length,
  images: document.images.length,
});

const views = [];
for (const step of await json(process.stdin)) {
  for (const [name, value] of Object.entries(step)) {
    if (name === "click") await page.click(value);
    else if (name === "text") await page.fill("#text", value);
    else await page.selectOption(`#${name}`, value);
  }
  views.push(await page.evaluate(look));
}
await browser.close();
console.log(JSON.stringify({ trouble, views }));
