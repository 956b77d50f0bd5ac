// Drives the pages of `carom report` in headless Chromium. CAROM and CHROMIUM name other programs to use.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const program = process.env.CAROM ?? fileURLToPath(new URL("../../target/debug/carom", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "carom-"));
const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? process.env.PATH?.split(delimiter).map((path) => join(path, "chromium")).find(existsSync),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {string[]} words */
const carom = (...words) => execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });

/**
 * Opens a report, and fails if it raises an error or asks for any other file.
 * @param {string[]} words @param {(page: Page) => Promise<void>} use @param {number} width
 */
async function withReport(words, use, width = 1200) {
  carom("report", ...words, "--quick", "-o", "page.html");
  const page = await browser.newPage({ viewport: { width, height: 900 }, reducedMotion: "reduce" });
  const address = pathToFileURL(join(folder, "page.html")).href;
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("request", (request) => request.url() === address || troubles.push(request.url()));
  await page.goto(address);
  await use(page);
  await page.close();
  assert.deepEqual(troubles, []);
}

/** @param {Page} page */
const status = (page) => page.innerText("#status");

/** @param {Page} page @param {string[]} keys */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Each mover's label, row and column. @param {Page} page */
const movers = (page) =>
  page.$$eval("#movers > g:not([style*=opacity])", (all) =>
    all.map((mover) => {
      const { e: x, f: y } = new DOMMatrix(mover.style.transform);
      const label = document.querySelector(mover.firstElementChild?.getAttribute("href") ?? "")?.textContent;
      return `${label}${(y - 24) / 40},${(x - 24) / 40}`;
    }).sort(),
  );

/** @param {Page} page @param {number} row @param {number} col */
async function clickCell(page, row, col) {
  const [x, y] = await page.$eval(
    "#board",
    (board, cell) => {
      const at = new DOMPoint(24 + 40 * cell[1], 24 + 40 * cell[0]);
      const { x, y } = at.matrixTransform(/** @type {SVGSVGElement} */ (board).getScreenCTM() ?? undefined);
      return [x, y];
    },
    [row, col],
  );
  await page.mouse.click(x, y);
}

test("the solution steps, scrubs and runs", () =>
  withReport(["marbles", "--level", "1"], async (page) => {
    assert.deepEqual(await movers(page), ["1,1", "1,4"]);
    await page.click("#next");
    assert.equal(await status(page), "Move 1 of 2: tilt(right)");
    assert.deepEqual(await movers(page), ["1,2", "1,4"]);
    await press(page, "End");
    assert.deepEqual(await movers(page), ["2,4"]);
    assert.equal(await page.getAttribute("#graph .here", "class"), "won here");
    await press(page, "ArrowLeft", "ArrowLeft", "ArrowRight");
    assert.equal(await page.inputValue("#scrub"), "1");
    await page.click("#back");
    assert.equal(await status(page), "Start, 2 moves to go");
    await page.fill("#scrub", "2");
    assert.equal(await status(page), "Move 2 of 2: tilt(down)");
    await page.click("#run");
    await page.waitForSelector("#run:text('Run')");
    assert.deepEqual(await movers(page), ["2,4"]);
  }));

test("arrows play, and the hint knows a dead end", () => {
  writeFileSync(join(folder, "level.txt"), "######\n#    #\n#@$ .#\n#    #\n######\n");
  return withReport(["sokoban", "level.txt"], async (page) => {
    await page.click("#play");
    await press(page, "ArrowUp", "ArrowRight", "ArrowDown", "h");
    assert.deepEqual(await movers(page), ["2,2", "3,2"]);
    assert.equal(await status(page), "No win is possible from here. Undo a move.");
    await press(page, "u", "h");
    assert.equal(await status(page), "Try l (moves: 4 to go)");
    await press(page, "Enter", "ArrowDown", "ArrowRight", "ArrowRight");
    assert.equal(await status(page), "Won! moves: 6; the best is 2");
    await page.click("#restart");
    await clickCell(page, 2, 2);
    await page.click("#moves button:text-is('R')");
    assert.equal(await status(page), "Won! moves: 2, the best there is");
  });
});

test("a game can be lost, or run over its limit", async () => {
  await withReport(["marbles", "--level", "2"], async (page) => {
    await press(page, "ArrowLeft");
    assert.equal(await status(page), "Lost. moves: 1 of 10");
  });
  await withReport(["marbles", "--level", "1", "--set", "tilts=2"], async (page) => {
    await page.click("#play");
    await press(page, "ArrowRight", "ArrowLeft", "ArrowRight");
    assert.equal(await status(page), "Over the limit. moves: 3 of 2");
  });
});

test("interchangeable movers keep their names when they change places", () => {
  const rules = `tile floor '.'; mover red 'R'; movers helper 'a' 'b'
    move go(h: helper, d: direction) { step h toward d }
    win when red is gone
    minimize moves
    level "swap" """\nab\n..\nR.\n"""`;
  writeFileSync(join(folder, "swap.carom"), rules);
  return withReport(["swap.carom"], async (page) => {
    await press(page, "ArrowDown");
    assert.equal(await status(page), "Several pieces can go that way. Click one first.");
    await page.click("#moves button:text-is('go(a, down)')");
    await clickCell(page, 0, 1);
    await clickCell(page, 0, 0);
    await page.click("#hint");
    await clickCell(page, 1, 0);
    await press(page, "ArrowUp");
    assert.deepEqual(await movers(page), ["R2,0", "a0,1", "b0,0"]);
    assert.deepEqual((await page.locator("#moves button").allInnerTexts()).sort(), ["go(a, down)", "go(b, down)"]);
  });
});

test("a user's text stays text", async () => {
  const title = "</script></title><b id=bold>&amp; <!--";
  const rules = `puzzle "${title}"; tile floor '.'; tile goal '<'; movers piece '&' '"'
    move go(p: piece) { say "${title}{p.name}"; step p toward right }
    win when some piece at goal
    minimize moves
    level "${title}" """\n&<\n".\n"""`;
  writeFileSync(join(folder, "odd.carom"), rules);
  carom("solve", "odd.carom", "--svg", "odd.svg");
  await withReport(["odd.carom"], async (page) => {
    assert.equal(await page.innerText("h1"), title);
    await press(page, "End");
    assert.equal(await status(page), `Move 1 of 1: ${title}&`);
    await page.click("#play");
    assert.deepEqual((await page.locator("#moves button").allInnerTexts()).sort(), [`${title}"`, `${title}&`]);
    assert.equal(await page.locator("#bold").count(), 0);
    for (const xml of [readFileSync(join(folder, "odd.svg"), "utf8"), carom("graph", "odd.carom", "--format", "graphml")]) {
      const text = await page.evaluate((xml) => {
        const parsed = new DOMParser().parseFromString(xml, "application/xml");
        return parsed.querySelector("parsererror") ? "" : parsed.documentElement.textContent;
      }, xml);
      assert.ok(text?.includes(title), xml);
    }
  });
});

for (const [puzzle] of carom("list").trim().split("\n").map((line) => line.split(" "))) {
  test(`${puzzle} fits a phone, and its hints win`, () =>
    withReport(
      [puzzle, "--level", "1"],
      async (page) => {
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
        await press(page, "End");
        assert.match(await status(page), /^Move (\d+) of \1:/);
        if (await page.isHidden("#play")) return assert.match(await page.innerText("#player"), /too many states/);
        await page.click("#play");
        for (let moves = 0; moves < 200 && !(await status(page)).startsWith("Won"); moves++) await press(page, "h", "Enter");
        assert.match(await status(page), /the best there is$/);
      },
      360,
    ));
}
