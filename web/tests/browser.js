// What the tests of pages share. SCREENSHOTS may name a folder to put pictures in.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import axe from "axe-core";
import { launch, program, root } from "./programs.js";

export { program, root };
export const folder = mkdtempSync(join(tmpdir(), "carom-"));
export const shipped = readdirSync(join(root, "puzzles")).filter((name) => name.endsWith(".carom")).map((name) => name.slice(0, -6));

export const DESKTOP = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };

export const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const carom = (...words) => execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });

export function file(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

/** Opens an address, and fails if the page raises an error, logs anything, or asks for anything outside `home`. */
export async function withPage(address, device, use, home = address) {
  const context = await browser.newContext({ reducedMotion: "reduce", ...device });
  const troubles = [];
  context.on("weberror", (error) => troubles.push(error.error().stack));
  context.on("console", (message) => troubles.push(message.text()));
  context.on("request", (request) => request.url().startsWith(home) || request.url().startsWith("blob:") || troubles.push(request.url()));
  try {
    const page = await context.newPage();
    await page.goto(address);
    await settled(page);
    await use(page);
  } finally {
    await context.close();
    assert.deepEqual(troubles, []);
  }
}

export const settled = (page) => page.waitForFunction(() => !document.querySelector('[aria-busy="true"], [data-busy="true"]'));

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key.replace(/^(?=Up|Down|Left|Right)/, "Arrow"));
  await settled(page);
}

export async function click(page, name, within = "body") {
  await page.locator(within).getByRole("button", { name, exact: true }).click();
  await settled(page);
}

/** Waits for an element to have some text, and says what it has if it never does. */
export async function shows(page, selector, pattern) {
  const element = page.locator(selector).first();
  await element.filter({ hasText: pattern }).waitFor({ state: "attached" }).catch(() => {});
  assert.match(await element.textContent(), pattern);
}

export const says = (page, pattern) => shows(page, ".player .status", pattern);

/** Where on the screen a cell's centre is. It may be between cells. */
export const cellAt = (page, row, col, board = ".player .board") =>
  page.$eval(
    board,
    (element, [row, col]) => {
      const corner = (element.viewBox.baseVal.width % 40) / 2 + 20;
      const { x, y } = new DOMPoint(corner + 40 * col, corner + 40 * row).matrixTransform(element.getScreenCTM());
      return [x, y];
    },
    [row, col],
  );

const hasTouch = (page) => page.evaluate(() => navigator.maxTouchPoints > 0);

export async function tap(page, row, col, board) {
  const at = await cellAt(page, row, col, board);
  await ((await hasTouch(page)) ? page.touchscreen.tap(...at) : page.mouse.click(...at));
  await settled(page);
}

/** With a finger where the page has touch, and otherwise with the mouse. */
export async function drag(page, from, to, board) {
  const [start, end] = [await cellAt(page, ...from, board), await cellAt(page, ...to, board)];
  if (await hasTouch(page)) {
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...points) => session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y]) => ({ x, y })) });
    await touch("touchStart", start);
    await touch("touchMove", end);
    await touch("touchEnd");
  } else {
    await page.mouse.move(...start);
    await page.mouse.down();
    await page.mouse.move(...end, { steps: 2 });
    await page.mouse.up();
  }
  await settled(page);
}

/** Each mover's label, row and column. */
export const movers = (page, board = ".player .board") =>
  page.$eval(board, (element) => {
    const corner = (element.viewBox.baseVal.width % 40) / 2 + 20;
    const describe = (mover) => {
      const { e: x, f: y } = new DOMMatrix(mover.style.transform);
      return `${document.querySelector(mover.getAttribute("href")).textContent}${(y - corner) / 40},${(x - corner) / 40}`;
    };
    return [...element.querySelectorAll(".movers > *")].map(describe).sort();
  });

/** Follows the hints to the end of the game. */
export async function followHints(page) {
  for (let moves = 0; moves < 300 && !(await page.isVisible(".banner")); moves++) {
    await press(page, "h");
    await says(page, /^Hint: /);
    await press(page, "h");
  }
}

/** In light and in dark: axe finds nothing, nothing spills over the side, and no button is too small for a finger. */
export async function inspect(page, name) {
  await page.evaluate(axe.source);
  const { width } = page.viewportSize();
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${width}-${colorScheme}.png`), fullPage: true });
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${name}, ${colorScheme}: ${id}: ${node.html} ${node.failureSummary}`)), []);
  }
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  const small = await page.$$eval("button", (all) => all.filter((each) => each.offsetParent && Math.min(each.offsetWidth, each.offsetHeight) < 40).map((each) => each.outerHTML));
  assert.deepEqual(small, []);
}
