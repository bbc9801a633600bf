// What a reader does with the HTML report, and must then see. `html.rs` makes the reports.
import assert from "node:assert/strict";

const ALL = "9 findings, 8 still open";
const focused = (page) => page.evaluate(() => document.activeElement.innerText.replace(/\s+/g, " "));

export const checks = {
  async address({ page, urls, sees, open }) {
    const state = async (headline, host, text) => {
      await sees("h1", headline);
      assert.deepEqual([await page.inputValue("#host"), await page.inputValue("#text")], [host, text]);
    };
    await page.selectOption("#host", "claude");
    await page.locator("#text").pressSequentially("src/ma");
    assert.equal(new URL(page.url()).hash, "#text=src%2Fma&host=claude");
    await page.reload();
    await state("2 of 9 findings, 2 still open", "claude", "src/ma");
    await page.goBack();
    await state("7 of 9 findings, 6 still open", "claude", "");
    await page.goBack();
    await state(ALL, "", "");
    await page.goForward();
    await state("7 of 9 findings, 6 still open", "claude", "");

    await page.click("article:has-text('src/math.js:18') .permalink");
    await open(page.url());
    await sees("article .place", "written · src/math.js:18");
    await sees("article .advice", "The full advice of no-bad, which says what to do instead.");
    await page.click("text=Clear all");
    await state(ALL, "", "");

    await open(`${urls[0]}#finding=gone`);
    await sees("#findings", "This report has no such finding.");
    await open(`${urls[0]}#host=<b>other&from=never&sort=nothing&cards=-1&sessions=x&%zz`);
    await state("0 of 9 findings, 0 still open", "<b>other", "");
  },

  async filters({ page, sees }) {
    await sees("#tiles p", "8", "1", "0", "5.6");
    await sees("#chips");
    await page.selectOption("#model", "model-2");
    await sees("h1", "2 of 9 findings, 2 still open");
    await sees("#scope", "1 of 4 sessions · claude · Jan 8, 2026 · 2 principles");
    await sees("#chips .chip", "model model-2");
    await sees("#tiles p", "2(8 unfiltered)", "0(1 unfiltered)", "0(0 unfiltered)", "10.0(5.6 unfiltered)");
    await sees("#sessions tfoot tr", "Total of 1 session 2 2 20 10.0 1");

    // A filter on findings leaves all the work in which they could have occurred.
    await page.click("#chips .chip");
    await page.click("#tiles .fixed");
    await sees("#sessions tfoot tr", "Total of 4 sessions 1 0 160 0.6 1");
    await page.click("#tiles .fixed");
    await sees("h1", ALL);

    for (const text of ["src/math.js:18", "sessions/quiet.jsonl:2 SRC/MATH"]) {
      await page.fill("#text", text);
      await sees("article .place", "written · src/math.js:18");
    }
    await page.fill("#text", "no such words");
    await sees("#findings", "No finding matches these filters.");
  },

  async sessions({ page, sees }) {
    await sees("td.session", "busy", "other", "quiet", "clean");
    await sees("#sessions tfoot tr", "Total of 4 sessions 9 8 160 5.6 1");
    await page.focus("th >> text=Per 100");
    await page.keyboard.press("Enter");
    await sees("td.session", "quiet", "other", "busy", "clean");
    await page.keyboard.press("Enter");
    await page.reload();
    await sees("[aria-sort=ascending]", "Per 100");
    await sees("td.session", "busy", "other", "quiet", "clean");
    await page.click("th >> text=Started");
    await sees("td.session", "clean", "other", "quiet", "busy");

    await page.click("tr:has-text('quiet') .host");
    await sees("article .origin a", "session quiet", "session quiet");
    assert.equal(await focused(page), "Findings 2 of 9");
    await page.goBack();
    await page.click("article >> text=session other");
    await sees("td.session", "other");
  },

  async rates({ page, sees }) {
    await sees("#by-host .bars a", "pi 6.7 2 in 30 changes", "claude 5.4 7 in 130 changes");
    await sees(
      "#by-model .bars a",
      "model-2 10.0 2 in 20 changes",
      "model-3 6.7 2 in 30 changes",
      "model-1 4.5 5 in 110 changes",
    );
    const columns = page.locator(".plot a");
    assert.deepEqual(await columns.evaluateAll((all) => all.map((each) => each.title)), [
      "Jan 1: 4 open, 1 fixed in 110 changes, 4.5 per 100",
      "Jan 8: 2 open in 20 changes, 10.0 per 100",
      "Jan 15: 2 open in 30 changes, 6.7 per 100",
    ]);
    const tallest = async () => {
      const heights = await columns.locator(".findings .bar").evaluateAll((all) => all.map((bar) => bar.offsetHeight));
      return heights.indexOf(Math.max(...heights));
    };
    assert.equal(await tallest(), 1);
    await page.click("text=Count");
    assert.equal(await tallest(), 0);
    await columns.nth(1).click();
    await sees("#chips .chip", "time Jan 8, 2026");
    await sees("td.session", "quiet");
  },

  async narrow({ page, sees }) {
    await page.setViewportSize({ width: 390, height: 800 });
    await page.emulateMedia({ colorScheme: "dark" });
    const boxes = (selector) =>
      page.locator(selector).evaluateAll((all) => all.map((each) => each.getBoundingClientRect()));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    for (const { right } of await boxes("td, th, .bars a > *, article *")) assert.ok(right <= 390);
    assert.ok((await boxes("#by-principle .bar"))[0].width > 300);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(15, 17, 21)");
    await page.click("th >> text=Changes");
    await sees("td.session", "busy", "other", "quiet", "clean");
  },

  async empty({ urls: [clean, noSessions, unreadable, noPrinciples], sees, texts, open }) {
    await open(clean);
    await sees("h1", "No findings");
    await sees("#scope", "1 session · claude · Jan 1 – 3, 2026 · 1 principle");
    assert.match((await texts("#caveat"))[0], /^1 of 2 changes went unchecked/);
    assert.match((await texts("#coverage dl"))[0], /^Sessions claude \(1\) Dates Jan 1, 2026.* Unchecked 1 change /);
    await sees(".board li", "no-bad Title of no-bad 0");
    await open(noSessions);
    await sees("h1", "No sessions found");
    for (const url of [unreadable, noPrinciples]) {
      await open(url);
      await sees("h1", "Nothing was checked");
    }
  },

  async long({ page, sees }) {
    const cards = () => page.locator("article").count();
    await sees("#count", "10,000");
    assert.equal(await cards(), 50);
    await page.focus("#more");
    await page.keyboard.press("Enter");
    assert.ok(await page.evaluate(() => document.activeElement === document.querySelectorAll("article")[50]));
    await page.keyboard.press("Tab");
    assert.equal(await focused(page), "Summary of no-bad.");
    await page.reload();
    assert.equal(await cards(), 100);

    await page.focus("a.more");
    await page.keyboard.press("Enter");
    assert.ok(await page.evaluate(() => document.activeElement === document.querySelectorAll("tbody tr")[8]));

    await page.goBack();
    await page.fill("#text", "file-49.ts");
    await sees("#count", "200 of 10,000");
    await page.evaluate(() =>
      addEventListener("beforeprint", () => {
        window.printed = ["article", "tbody tr"].map((each) => document.querySelectorAll(each).length);
      }),
    );
    await page.pdf();
    assert.deepEqual(await page.evaluate(() => window.printed), [200, 10]);
    assert.equal(await cards(), 50);
  },

  async text({ page, sees, texts }) {
    await page.fill("#text", "ONERROR");
    assert.match((await texts(".flagged"))[0], /\ufffd\[2J\ufffd <\/script><img src=x onerror=alert\(1\)> 100%/);
    assert.equal(await page.locator("img").count(), 0);
    await page.fill("#text", "");
    await page.click("#by-principle >> text=commands");
    await sees("article .badge", "open", "deny");
  },

  async history({ page, sees }) {
    await sees("#tiles .open", "Open 2 1 of them silenced by a comment");
    await sees("#tiles .fixed", "Fixed 1 1 of them blocked before the call ran");
    await sees(
      "article:has(.steps) :is(.steps li, .excerpt)",
      "ran npm test | tail <b>2 failed record 1",
      "then at the end of a turn",
      "All tests pass.",
    );
    await page.selectOption("#status", "blocked");
    await sees("article .badge", "blocked", "ask");
    await page.selectOption("#status", "ignored");
    await sees("article .badge", "open, ignored");
    await page.selectOption("#status", "open");
    await sees("#count", "2 of 3");
  },

  async journal({ urls: [, empty], sees, open }) {
    await sees("h1", "2 findings, 1 still open");
    await sees("#scope", "2 sessions · claude · Jan 1 – 2, 2026");
    await sees("article :is(.badge, h3)", "open", "held", "Title of no-bad", "blocked", "denied", "a-colleagues");
    await sees(".flagged[data-line='7']", "<i>BAD", "<i>BAD");
    await sees("#sessions tfoot tr", "Total of 2 sessions 2 1");
    await sees(".switch, #model, #coverage");
    await open(empty);
    await sees("h1", "Nothing in the journal");
  },

  async files({ page, sees }) {
    await sees("h1", "2 findings");
    await sees("#scope", "3 files · 1 principle");
    await sees("#tiles, #by-time, #by-host, #sessions, #status");
    await page.fill("#text", "b.ts:2");
    await sees("article .place", "b.ts:2");
  },
};
