// The playground as it is built, and the games that it exports.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { preview } from "vite";
import { DESKTOP, PHONE, carom, click, drag, file, folder, followHints, inspect, movers, press, root, says, settled, shipped, shows, tap, withPage } from "./browser.js";

// GitHub Pages serves a project from a folder.
const serve = () => preview({ root: join(root, "web"), base: "/carom/", preview: { host: "127.0.0.1", port: 0 } });
const server = await serve();
const [home] = server.resolvedUrls.local;
after(() => server.close());

const withPlayground = (use, device = DESKTOP) => withPage(home, device, use);
const verdict = (page, pattern) => shows(page, "#verdict", pattern);
const ROOM = "######\n#    #\n#@$ .#\n#    #\n######\n";
const SOKOBAN = `import "sokoban"\n\nlevel "room" expect 2 """\n${ROOM}"""\n`;
const PAINTED = ".painter .board";

async function open(page, files) {
  const before = await page.evaluate(() => JSON.stringify(localStorage));
  await page.setInputFiles("#chooser", Object.entries(files).map(([name, contents]) => file(name, contents)));
  await page.waitForFunction((before) => JSON.stringify(localStorage) !== before, before);
  await settled(page);
}

async function download(page, name) {
  const [saved] = await Promise.all([page.waitForEvent("download"), click(page, name)]);
  await saved.saveAs(join(folder, saved.suggestedFilename()));
  return join(folder, saved.suggestedFilename());
}

const text = async (page) => readFileSync(await download(page, "Save"), "utf8");

async function typeAtEnd(page, typed) {
  await page.click(".cm-content");
  await page.keyboard.press("Control+End");
  await page.keyboard.type(typed);
  await settled(page);
}

async function example(page, name) {
  await click(page, "Puzzles");
  await page.click(`#examples [data-name="${name}"]`);
  await shows(page, "#file-name", new RegExp(`^${name}.carom$`));
  await settled(page);
}

test("the first load is under 1.5 MB compressed", () => {
  const dist = join(root, "web/dist");
  const files = readdirSync(dist, { recursive: true }).filter((name) => name !== "export.mjs" && statSync(join(dist, name)).isFile());
  const bytes = files.reduce((sum, name) => sum + gzipSync(readFileSync(join(dist, name))).length, 0);
  assert.ok(bytes > 500_000 && bytes < 1_500_000, `${bytes} bytes`);
});

for (const device of [DESKTOP, PHONE]) {
  test(`every panel is accessible at ${device.viewport.width} pixels`, () =>
    withPlayground(async (page) => {
      const pane = (name) => device === PHONE && click(page, name, "#panes");
      await shows(page, "#studies", /Solved without/);
      await inspect(page, "play");
      await click(page, "Paint");
      await inspect(page, "paint");
      await pane("Findings");
      await inspect(page, "findings");
      await click(page, "Tutorial");
      await inspect(page, "tutorial");
      for (const name of ["Puzzles", "Share", "Export"]) {
        await click(page, name);
        if (name === "Puzzles") await page.waitForSelector("#examples button:last-child [viewBox]");
        await page.waitForSelector("dialog[open]");
        await inspect(page, name.toLowerCase());
        await click(page, "Close");
      }
      await pane("Rules");
      await typeAtEnd(page, "stop at rok");
      await inspect(page, "mistake");
    }, device));

  test(`painting changes the text and the answer at ${device.viewport.width} pixels`, () =>
    withPlayground(async (page) => {
      await open(page, { "room.carom": SOKOBAN });
      await verdict(page, /^Solvable in 2 moves$/);
      await click(page, "Paint");
      await click(page, "wall");
      await drag(page, [1, 3], [3, 3], PAINTED);
      await verdict(page, /^No solution$/);
      await shows(page, "#answer", /Never met: “all crate at goal”/);
      assert.equal(await text(page), SOKOBAN.replace(ROOM, "######\n#  # #\n#@$#.#\n#  # #\n######\n"));
      await click(page, "goal");
      await tap(page, 2, 3, PAINTED);
      await shows(page, "#trouble", /as many crates as goals, not 1 and 2/);
      await click(page, "floor");
      await tap(page, 2, 4, PAINTED);
      await verdict(page, /^Solvable in 1 move$/);
      await click(page, "Undo", ".painter");
      await shows(page, "#verdict", /^(Not a valid level|No solution)$/);
    }, device));
}

test("the editor colours, completes, mends and formats, and a reload loses nothing", () =>
  withPlayground(async (page) => {
    await open(page, { "room.carom": SOKOBAN });
    const colours = await page.$$eval(".cm-line span", (all) => new Set(all.map((word) => getComputedStyle(word).color)).size);
    assert.ok(colours >= 4, `${colours} colours`);
    await typeAtEnd(page, "lose   when pla");
    await shows(page, ".cm-tooltip-autocomplete li", /^player/);
    await page.click(".cm-tooltip-autocomplete li");
    await typeAtEnd(page, " at gaol ");
    await shows(page, "#problems", /line 10 Nothing is called `gaol`/);
    await shows(page, ".cm-lintRange-error", /^gaol$/);
    await verdict(page, /errors/);
    await click(page, "Fix");
    await click(page, "Format");
    await shows(page, ".cm-content", /lose when player at goal$/);
    await page.focus(".player .table");
    await press(page, "Right");
    await page.reload();
    await settled(page);
    assert.equal(await text(page), `${SOKOBAN}lose when player at goal\n`);
    assert.deepEqual(await movers(page), ["2,2", "2,3"]);
    await example(page, "pegs");
    await click(page, "Puzzles");
    await page.click("#drafts button:has-text('room')");
    await shows(page, ".cm-content", /lose when player at goal$/);
  }));

test("the findings show where a level goes wrong, and a move is stepped through", () =>
  withPlayground(async (page) => {
    await example(page, "sokoban");
    await open(page, { "room.carom": readFileSync(join(root, "puzzles/sokoban.carom"), "utf8").replace(/^level /m, `level "room" """\n${ROOM}"""\nlevel `) });
    await click(page, "Show it");
    await says(page, /^There is no way to win from here/);
    await click(page, "Step through the last move");
    await click(page, "Next", ".ticks");
    await shows(page, ".ticks li", /^player fires room.carom:\d+: player pushes crate$/);
    await shows(page, ".cm-line.fired", /^player pushes crate$/);
    await inspect(page, "stepping");
    await click(page, "Done");
    await press(page, "r", "Left");
    await click(page, "Step through the last move");
    await click(page, "Next", ".ticks");
    await shows(page, ".ticks ul", /stop at wall/);
    await click(page, "Watch the solution");
    await says(page, /the best there is/);
    await click(page, "Tests");
    await click(page, "Run the tests");
    await shows(page, "#test-summary", /^(\d+) of \1 passed$/);
  }));

test("every shipped puzzle opens with its goal, and its hints win", () =>
  withPlayground(async (page) => {
    for (const name of shipped) {
      await example(page, name);
      if (process.env.SCREENSHOTS) await page.locator(".player").screenshot({ path: join(process.env.SCREENSHOTS, `puzzle-${name}.png`) });
      await page.selectOption("#levels", { index: 0 });
      await settled(page);
      await verdict(page, /^Solvable/);
      await page.focus(".player .table");
      await followHints(page);
      await says(page, /the best there is\.$/);
    }
  }));

test("each step of the tutorial opens", () =>
  withPlayground(async (page) => {
    await click(page, "Tutorial");
    const steps = page.getByRole("button", { name: "Try it" });
    for (const [step, pattern] of [[0, /in 1 move$/], [1, /in 4 moves$/], [3, /in 5 moves$/], [4, /Not a valid level/]]) {
      await steps.nth(step).click();
      await verdict(page, pattern);
    }
  }));

test("a link holds the rules, the level and a replay, and its text stays text", () =>
  withPlayground(async (page) => {
    const odd = "</script><img id=odd src=x>";
    await open(page, { "odd.carom": `puzzle "${odd}"\n${SOKOBAN}goal "${odd}"\nlook wall label "<a id=a>"\nlevel "${odd}" "#@ $ .#"\n` });
    await page.selectOption("#levels", { index: 1 });
    await settled(page);
    await page.focus(".player .table");
    await press(page, "Right", "Right");
    await click(page, "Share");
    await page.waitForSelector("dialog[open]");
    const link = await page.inputValue("#link");
    await withPage(link, PHONE, async (other) => {
      await shows(other, ".readings b", /^2$/);
      assert.deepEqual(await movers(other), ["0,3", "0,4"]);
      assert.equal(await other.innerText(".goal"), odd);
      assert.equal(await other.locator("#odd, #a").count(), 0);
    }, home);
    await withPage(link.slice(0, -9), PHONE, (other) => shows(other, "#message", /cut short/), home);
  }));

test("files open however they were saved, with their imports and levels", () =>
  withPlayground(async (page) => {
    const utf16 = (contents) => Buffer.from(`\ufeff${contents.replaceAll("\n", "\r\n")}`, "utf16le");
    await open(page, { "base.carom": utf16('import "sokoban"\n'), "main.carom": utf16('import "./base.carom"\n') });
    await shows(page, "#trouble", /no level yet/);
    await open(page, { "set.xsb": Buffer.from(`; Caf\xe9 "1"\n${ROOM}\n; bad\n#@$$.#\n\n; last\n#@$.#\n`, "latin1") });
    await shows(page, "#message", /added from set.xsb: 2\. Left out: the one at line 9\. There must be as many/);
    assert.deepEqual(await page.locator("#levels option").allInnerTexts(), ['1. Café "1"', "2. last"]);
    await verdict(page, /in 2 moves$/);
    await click(page, "New level");
    assert.ok(await page.isVisible(PAINTED));
  }));

test("a long search shows its progress and can be stopped, and an endless rule hangs nothing", () =>
  withPlayground(async (page) => {
    await open(page, { "long.carom": 'import "fifteen"\nlevel "far" "15 14 0 4 11 1 6 13 7 5 8 9 3 2 10 12"\n' });
    await shows(page, "#progress", /^Searching: [\d,]+ positions/);
    await page.focus(".player .table");
    await press(page, "Left");
    await shows(page, ".readings b", /^1$/);
    await click(page, "Stop");
    await verdict(page, /^Stopped$/);
    await open(page, { "endless.carom": `${SOKOBAN}after move { repeat 1000000 { repeat 1000000 { put player at player } } }\n` });
    await says(page, /can't be worked out/);
    await open(page, { "deep.carom": `${SOKOBAN}lose when ${"(".repeat(50_000)}\n` });
    await shows(page, "#problems", /too deeply/);
    await open(page, { "room.carom": SOKOBAN });
    await verdict(page, /in 2 moves$/);
  }));

test("it works once its server has gone", async () => {
  const own = await serve();
  await withPage(own.resolvedUrls.local[0], DESKTOP, async (page) => {
    await page.evaluate(() => navigator.serviceWorker.ready);
    await own.close();
    await page.reload();
    await verdict(page, /^Solvable/);
    await click(page, "Export");
    assert.ok(statSync(await download(page, "Download")).size > 500_000);
  }).finally(() => own.close());
});

test("an exported game keeps progress, and gives nothing away", () =>
  withPlayground(async (page) => {
    await open(page, { "pack.carom": `puzzle "<Pack>"\n${SOKOBAN}// Go RR.\ntest "secret" "#@$ .#" play "RR" expect win\nlevel "</script>" "#@$.#"\n` });
    await click(page, "Export");
    const game = await download(page, "Download");
    assert.doesNotMatch(/id="pack".*/.exec(readFileSync(game, "utf8"))[0], /expect|RR|secret/);
    for (const device of [DESKTOP, PHONE]) {
      await withPage(pathToFileURL(game).href, device, async (player) => {
        assert.equal(await player.title(), "<Pack>");
        await shows(player, ".goal", /^Push every crate/);
        assert.equal(await player.getByRole("button", { name: "Hint" }).count(), 0);
        await drag(player, [2, 1], [2, 3]);
        await player.reload();
        await settled(player);
        await press(player, "Right");
        await says(player, /^Solved with 2 moves\.$/);
        await inspect(player, "game");
        await click(player, "Next level");
        await player.reload();
        await shows(player, ".heading h2", /^Level 2: <\/script>$/);
        await shows(player, ".tally", /^1 of 2 solved$/);
      });
    }
  }));

test("the script exports a collection, and names what is wrong", async () => {
  const run = (...words) => spawnSync(join(root, "web/export"), words, { cwd: folder, encoding: "utf8" });
  file("base.carom", 'import "sokoban"\n');
  file("main.carom", 'import "./base.carom"\n');
  file("many.txt", carom("generate", "sokoban", "--count", "12", "--seed", "1"));
  assert.equal(run("main.carom", "many.txt", "-o", "many.html", "--hints").stderr, "many.html: 12 levels\n");
  await withPage(pathToFileURL(join(folder, "many.html")).href, DESKTOP, async (page) => {
    await page.locator("nav button").last().click();
    await shows(page, ".heading h2", /^Level 12/);
    assert.ok(await page.getByRole("button", { name: "Hint" }).isVisible());
  });
  for (const [words, pattern] of [
    [["sokoban", file("bad.txt", "#@$$.#\n"), "-o", "x.html"], /bad.txt:1: There must be as many/],
    [["main.carom", "-o", "x.html"], /no levels/],
    [["main.carom", "many.txt", "-o", "base.carom"], /also an input/],
    [["sokobam", "-o", "x.html"], /No shipped puzzle/],
  ]) {
    const { status, stderr } = run(...words);
    assert.equal(status, 2);
    assert.match(stderr, pattern);
  }
});
