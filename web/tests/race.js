// Times the engine in Chromium against the native program, on one thread each: `node web/tests/race.js PUZZLE LEVELS`.
// CAROM should name a release build. The levels that it can't solve in ten seconds each are left out.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { launch, program, root } from "./programs.js";

const [puzzle, collection] = process.argv.slice(2);
const lib = { entry: join(root, "web/src/engine/instance.ts"), formats: ["es"] };
const [{ output: [{ code }] }] = await build({ configFile: false, logLevel: "warn", build: { lib, write: false } });
const browser = await launch();
const page = await browser.newPage();
const { levels } = await page.evaluate(
  async ([code, engine, puzzle, text]) => {
    const { Instance, compile } = await import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));
    window.engine = new Instance(await compile(Uint8Array.fromBase64(engine)));
    return window.engine.ask("split", text, { project: { name: "race.carom", text: `import "${puzzle}"`, files: {} } });
  },
  [code, readFileSync(join(root, "web/generated/engine.bin"), "base64"), puzzle, readFileSync(collection, "utf8")],
);

// Both are timed in processor seconds, which other work on the machine does not add to.
const session = await page.context().newCDPSession(page);
await session.send("Performance.enable");
const threadTime = async () => (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value;
const times = [];
for (const { text: level, title } of levels) {
  const words = ["solve", puzzle, "-", "--threads", "1", "--timeout", "10", "--max-memory", "2G", "--format", "json"];
  const { stdout, stderr } = spawnSync("bash", ["-c", 'TIMEFORMAT="%U %S"; time "$@" 2> /dev/null', "-", program, ...words], { input: level, encoding: "utf8" });
  const [native, [user, system]] = [JSON.parse(stdout), stderr.split(" ").map(Number)];
  if (native.status === "limit") continue;
  const began = await threadTime();
  const { answer } = await page.evaluate((level) => window.engine.ask("solve", null, { level, limits: { megabytes: 2048 } }), level);
  times.push([user + system, (await threadTime()) - began]);
  assert.equal(answer, native.answer, title);
}
await browser.close();

const [native, wasm] = [0, 1].map((side) => times.reduce((sum, pair) => sum + pair[side], 0));
const ratios = times.map(([native, wasm]) => wasm / native).sort((a, b) => a - b);
console.log(`${times.length} of ${levels.length} levels, with the same answers`);
console.log(`native ${native.toFixed(1)} s, WebAssembly ${wasm.toFixed(1)} s: ${(wasm / native).toFixed(2)} times as long`);
console.log(`the median level takes ${ratios[ratios.length >> 1].toFixed(2)} times as long, and the worst ${ratios.at(-1).toFixed(2)}`);
