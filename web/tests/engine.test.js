// The engine as WebAssembly, in Node.js, against the native program.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runnerImport } from "vite";
import { program, root } from "./programs.js";

const { Instance, compile } = (await runnerImport(join(root, "web/src/engine/instance.ts"))).module;
const { ask } = new Instance(await compile(readFileSync(join(root, "web/generated/engine.bin"))));

function projects(folder) {
  const names = readdirSync(join(root, folder), { recursive: true }).filter((name) => name.endsWith(".carom"));
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(root, folder, name), "utf8")]));
  const own = names.filter((name) => !name.includes("/"));
  assert.ok(own.length > 0, folder);
  return own.map((name) => [folder, { name, text: files[name], files }]);
}

const paint = (project, level, ...strokes) => ask("paint", strokes, { project, level });
const importing = (name) => ({ name: "p.carom", text: `import "${name}"`, files: {} });

for (const [folder, project] of ["puzzles", "tests/language", "tests/invented"].flatMap(projects)) {
  test(`${folder}/${project.name} passes, with the native answers and solutions`, async () => {
    const results = await ask("test", null, { project });
    assert.deepEqual(results.filter(({ verdict }) => verdict !== "passed"), []);
    const { levels } = await ask("check", null, { project });
    const { stdout } = spawnSync(program, ["solve", join(root, folder, project.name), "--format", "json"], { encoding: "utf8", maxBuffer: 1 << 28 });
    const native = stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
    assert.ok(results.length > 0 && (levels.length === 0 || native.length === levels.length), stdout);
    for (const [index, { text: level, title }] of levels.entries()) {
      const { status, answer, solution, path } = await ask("solve", null, { project, level });
      assert.deepEqual([status, answer, solution], [native[index].status, native[index].answer, native[index].solution ?? null], title);
      if (path) assert.equal((await ask("view", null, { project, level, path })).standing, "won", title);
    }
  });
}

for (const [folder, project] of ["puzzles", "tests/invented"].flatMap(projects)) {
  test(`the painter keeps and resizes the levels of ${folder}/${project.name}`, async () => {
    const easel = (level) => ask("easel", null, { project, level });
    const [{ text }] = (await ask("check", null, { project })).levels;
    const answer = async (level) => (await ask("solve", null, { project, level })).answer;
    assert.equal(await answer(await paint(project, text)), await answer(text));
    for (const level of [text, await ask("blank", null, { project })]) {
      const before = await easel(level);
      const after = await easel(await paint(project, level, { grow: [1, 0] }, { grow: [0, 1] }));
      assert.deepEqual([after.rows > before.rows, after.cols > before.cols], before.can_grow);
    }
  });
}

test("the painter moves what there is one of, and keeps walls and fences whole", async () => {
  const room = "#####\n#@$.#\n#####\n";
  const { brushes } = await ask("easel", null, { project: importing("sokoban"), level: room });
  assert.deepEqual(brushes.map(([name]) => name), ["floor", "wall", "goal", "player", "crate"]);
  assert.equal(await paint(importing("sokoban"), room, { paint: [3, [1, 3]] }), "#####\n# $+#\n#####\n");
  assert.equal(await paint(importing("sokoban"), room, { grow: [1, 1] }), "######\n#@$. #\n#    #\n######\n");
  assert.equal(await paint(importing("sokoban"), room, { grow: [0, -1] }), "####\n#@$#\n####\n");
  assert.equal(await paint(importing("mirrors"), "2\n#.\n.#\n", { grow: [1, 0] }), "3\n#..\n.#.\n...\n");
  const pen = "+-+-+\n|T X|\n+-+-+\n";
  assert.equal(await paint(importing("theseus"), pen, { grow: [1, 0] }, { fence: [[1, 1], 3, true] }), "+-+-+\n|T X|\n+ + +\n|.|.|\n+-+-+\n");
});

test("a search stops at its limits, and says so", async () => {
  const level = "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3";
  for (const [limits, words] of [[{ milliseconds: 50 }, /time/], [{ megabytes: 1 }, /memory/]]) {
    const { status, limit } = await ask("solve", null, { project: importing("fifteen"), level, limits });
    assert.equal(status, "limit");
    assert.match(limit, words);
  }
});
