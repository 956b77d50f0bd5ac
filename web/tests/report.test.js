// The page of `carom report`, and with it the player that all pages share.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { DESKTOP, PHONE, carom, click, drag, file, folder, followHints, inspect, movers, press, says, settled, shipped, shows, tap, withPage } from "./browser.js";

function withReport(words, use, device = DESKTOP) {
  carom("report", ...words, "-o", "page.html");
  return withPage(pathToFileURL(join(folder, "page.html")).href, device, use);
}

const ROOM = file("room.txt", "######\n#    #\n#@$ .#\n#    #\n######\n");
const JAM = file("jam.txt", "ooooooooooBoAAooBooooooooooooooooooo\n");
const made = (page) => page.textContent(".readings b");

for (const device of [DESKTOP, PHONE]) {
  test(`a report states the goal and hides the solution, at ${device.viewport.width} pixels`, () =>
    withReport(["sokoban", ROOM], async (page) => {
      await shows(page, ".goal", /^Push every crate onto a goal/);
      await shows(page, "#verdict", /^The best solution takes 2 moves$/);
      assert.deepEqual(await page.locator(".pieces li").allInnerTexts(), ["player", "crate", "wall", "goal"]);
      assert.equal(await page.isVisible("#solution"), false);
      await inspect(page, "report");
      await page.click("#spoilers > summary");
      await page.locator(".dot").first().click();
      await inspect(page, "report-open");
    }, device));

  test(`a piece is dragged, or tapped and then sent, at ${device.viewport.width} pixels`, () =>
    withReport(["rush-hour", JAM], async (page) => {
      const undo = await page.getByRole("button", { name: "Undo" }).boundingBox();
      await tap(page, 1, 4);
      assert.equal(await made(page), "0");
      await tap(page, 5, 4);
      assert.deepEqual([await made(page), await movers(page)], ["1", ["A2,0", "B4,4"]]);
      await drag(page, [2, 0], [2.2, 4.2]);
      await says(page, /^Solved with 2 moves, the best there is\.$/);
      assert.ok(await page.isVisible(".banner"));
      assert.deepEqual(await page.getByRole("button", { name: "Undo" }).boundingBox(), undo);
      await inspect(page, "report-won");
    }, device));
}

test("a tap on a piece with one move, and then on the gap, is one move", () =>
  withReport(["pegs", file("pegs.txt", "oo.o\n")], async (page) => {
    await tap(page, 0, 0);
    await tap(page, 0, 2);
    assert.deepEqual([await made(page), await movers(page)], ["1", ["0,2", "0,3"]]);
  }, PHONE));

test("swipes, taps and the pad move a player", () =>
  withReport(["sokoban", ROOM], async (page) => {
    await drag(page, [3, 3], [1, 3]);
    await tap(page, 1, 4);
    assert.deepEqual(await movers(page), ["1,2", "2,2"]);
    await click(page, "Left");
    assert.deepEqual(await movers(page), ["1,1", "2,2"]);
  }, PHONE));

test("keys reach a long slide as one move", () =>
  withReport(["rush-hour", JAM], async (page) => {
    await press(page, "Up", "Right", "Right", "Right", "Right");
    await says(page, /Enter plays: drive A right 4/);
    await press(page, "Enter");
    await says(page, /the best there is/);
  }));

test("a dead end is announced, a hint is on the board, and a restart and a reload lose nothing", () =>
  withReport(["sokoban", ROOM], async (page) => {
    await press(page, "Up", "Right", "Down");
    await says(page, /^There is no way to win from here/);
    await press(page, "u", "h");
    await says(page, /^Hint: walk left\. A win takes 4 moves from here\.$/);
    assert.equal(await page.locator(".player .arrow.hinted").count(), 1);
    await press(page, "r");
    assert.equal(await made(page), "0");
    await press(page, "u");
    await page.reload();
    await settled(page);
    assert.deepEqual(await movers(page), ["1,2", "2,2"]);
    await press(page, "Left", "Down", "Right", "Right");
    await says(page, /^Solved with 6 moves\. The best is 2\.$/);
  }));

test("a game can be lost, and a limit refuses a move", async () => {
  await withReport(["marbles", "--level", "2"], async (page) => {
    await press(page, "Left");
    await says(page, /^Lost/);
  });
  await withReport(["marbles", "--level", "1", "--set", "tilts=2"], async (page) => {
    await press(page, "Right", "Left", "Right");
    await says(page, /^No move is left/);
    assert.equal(await made(page), "2 of 2");
  });
});

test("a beam stays on the board", () =>
  withReport(["mirrors", "--level", "1"], async (page) => {
    await press(page, "Right", "Right", "Down", "Down");
    assert.equal(await page.locator(".player .trails .line").count(), 3);
    assert.equal(await page.locator(".player .trails .mirror").count(), 1);
  }));

test("a mover is animated round a corner, and a named key makes its move", () =>
  withReport(["theseus", file("maze.txt", "+-+-+-+\n|M .|X|\n+-+ + +\n|.|.|.|\n+ + + +\n|. . T|\n+-+-+-+\n")], async (page) => {
    await page.evaluate(() => {
      const { animate } = Element.prototype;
      Element.prototype.animate = function (frames, timing) {
        window.stops = [...new Set(frames.map((frame) => frame.transform))];
        return animate.call(this, frames, timing);
      };
    });
    await press(page, "Space");
    assert.deepEqual(await page.evaluate(() => window.stops), ["translate(24px, 24px)", "translate(64px, 24px)", "translate(64px, 64px)"]);
  }, { ...DESKTOP, reducedMotion: "no-preference" }));

test("the solution steps, scrubs and runs, and a dot opens its board", () =>
  withReport(["marbles", "--level", "1"], async (page) => {
    await page.click("#spoilers > summary");
    await click(page, "Next");
    await shows(page, ".watcher .status", /^Move 1 of 2: tilt right$/);
    assert.deepEqual(await movers(page, ".watcher .board"), ["1,2", "1,4"]);
    await page.fill(".watcher input", "0");
    await click(page, "Run");
    await shows(page, ".watcher .status", /^Move 2 of 2/);
    assert.equal(await page.getAttribute(".dot.here", "class"), "dot won here");
    await page.click(".dot.won");
    assert.deepEqual(await movers(page, "#dot .board"), ["2,4"]);
    await click(page, "Play from here");
    await says(page, /^Solved/);
  }));

test("the graph's caption promises only what is drawn", () =>
  withReport(["sokoban", file("hall.txt", "#######\n#@    #\n# $$  #\n#   ..#\n#######\n")], async (page) => {
    await page.click("#spoilers > summary");
    await shows(page, "#graph .note", /Larger dots hold more\. An arrow is a move with no move straight back\. Choose/);
    const radii = await page.$$eval(".dot circle + circle", (all) => all.map((dot) => dot.r.baseVal.value));
    assert.ok(Math.max(...radii) > 1.5 * Math.min(...radii));
    assert.ok(await page.$$eval(".scroll path", (all) => all.every((path) => getComputedStyle(path).markerEnd !== "none")));
  }));

test("a level that is too large says so", () =>
  withReport(["eight", "--level", "1", "--quick"], (page) => shows(page, ".notice", /more than the 30,000 positions.*playground/)));

test("interchangeable movers keep their names when they change places", () => {
  const rules = `tile floor '.'; mover red 'R'; movers helper 'a' 'b'
    move go(h: helper, d: direction) { step h toward d }
    win when red is gone
    level "swap" """\nab\n..\nR.\n"""`;
  return withReport([file("swap.carom", rules)], async (page) => {
    await drag(page, [0, 0], [1, 0]);
    await drag(page, [0, 1], [0, 0]);
    await drag(page, [1, 0], [1, 1]);
    await drag(page, [1, 1], [0, 1]);
    assert.deepEqual(await movers(page), ["R2,0", "a0,1", "b0,0"]);
    await page.click(".all-moves summary");
    await shows(page, ".all-moves .choices", /^go b downgo a down$/);
  });
});

test("a user's text stays text", async () => {
  const title = "</script></title><b id=bold>&amp; <!--";
  const rules = `puzzle "${title}"; goal "${title}"; tile floor '.'; tile goal '<'; movers piece '&' '"'
    move go(p: piece) { say "${title}{p.name}"; step p toward right }
    win when some piece at goal
    look goal label "<b id=b>"
    level "${title}" """\n&<\n".\n"""`;
  carom("solve", file("odd.carom", rules), "--svg", "odd.svg");
  await withReport(["odd.carom"], async (page) => {
    assert.deepEqual([await page.innerText("h1"), await page.innerText(".goal")], [title, title]);
    await followHints(page);
    assert.equal(await page.locator("#bold, #b").count(), 0);
    for (const xml of [readFileSync(join(folder, "odd.svg"), "utf8"), carom("graph", "odd.carom", "--format", "graphml")]) {
      const text = await page.evaluate((xml) => {
        const parsed = new DOMParser().parseFromString(xml, "application/xml");
        return parsed.querySelector("parsererror") ? "" : parsed.documentElement.textContent;
      }, xml);
      assert.ok(text.includes(title), xml);
    }
  });
});

for (const puzzle of shipped) {
  test(`the report of ${puzzle} fits a phone, and its hints win`, () =>
    withReport([puzzle, "--level", "1", "--quick"], async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      if (await page.isVisible(".notice")) return shows(page, ".notice", /playground/);
      await followHints(page);
      await says(page, /the best there is\.$/);
    }, PHONE));
}
