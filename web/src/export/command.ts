// `web/export`: writes a game for players, as the playground's Export does.

import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import { reason } from "#player/dom.js";
import engineUrl from "../../generated/engine.bin?inline";
import script from "../../generated/game.js?raw";
import { Instance, compile } from "../engine/instance.ts";
import type { Ask, Checked, Project } from "../engine/protocol.ts";
import { type Pack, fromBase64, gamePage } from "./page.ts";

const USAGE = `Usage: web/export PUZZLE [LEVELS...] -o FILE [--title TEXT] [--hints]

Writes one HTML file in which people play some levels. PUZZLE is a rule file or
the name of a shipped puzzle. Without LEVELS, the rule file's own are taken.`;

class Exporter {
  /** The files that were read. */
  readonly inputs: string[] = [];

  constructor(private readonly ask: Ask) {}

  async read(path: string): Promise<string> {
    if (!existsSync(path) || statSync(path).isDirectory()) throw new Error(`\`${path}\` can't be read: there is no such file.`);
    this.inputs.push(path);
    return this.ask("decode", [...readFileSync(path)]);
  }

  async rules(puzzle: string): Promise<Project> {
    if (/[./\\]/.test(puzzle)) return { name: basename(puzzle), text: await this.read(puzzle), files: {} };
    const shipped = (await this.ask("examples", null)).find(({ name }) => name === puzzle);
    if (!shipped) throw new Error(`No shipped puzzle is called \`${puzzle}\`. \`carom list\` names them all.`);
    return { name: `${puzzle}.carom`, text: shipped.text, files: {} };
  }

  /** Adds the files that the rules import, which may import more. */
  async check(project: Project, folder: string): Promise<Checked> {
    const checked = await this.ask("check", null, { project });
    const missing = checked.imports.filter((path) => !(path in project.files) && existsSync(resolve(folder, path)));
    for (const path of missing) project.files[path] = await this.read(resolve(folder, path));
    return missing.length > 0 ? this.check(project, folder) : checked;
  }

  async levels(project: Project, path: string): Promise<Pack["levels"]> {
    const { levels, warnings } = await this.ask("split", await this.read(path), { project });
    for (const { line, message } of warnings) console.error(`${path}:${line ?? 1}: warning: ${message}`);
    return levels.map((level) => {
      if ("error" in level) throw new Error(`${path}:${level.line}: ${level.error}`);
      return { title: level.title ?? "", text: level.text };
    });
  }
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      output: { type: "string", short: "o" },
      title: { type: "string" },
      hints: { type: "boolean", default: false },
      help: { type: "boolean", short: "h" },
    },
  });
  const [[puzzle, ...collections], { output }] = [positionals, values];
  if (values.help) return console.log(USAGE);
  if (!puzzle || !output) throw new Error(USAGE);
  const engine = fromBase64(engineUrl.slice(engineUrl.indexOf(",") + 1));
  const { ask } = new Instance(await compile(engine));
  const exporter = new Exporter(ask);
  const project = await exporter.rules(puzzle);
  const { problems, title, levels: own } = await exporter.check(project, dirname(puzzle));
  if (title === null || own === null) {
    const errors = problems.filter(({ severity }) => severity === "error");
    throw new Error(errors.map(({ range, message }) => `${puzzle}:${range.start.line + 1}: ${message}`).join("\n"));
  }
  const levels: Pack["levels"] = collections.length > 0 ? [] : own;
  for (const path of collections) levels.push(...(await exporter.levels(project, path)));
  const page = await gamePage(ask, { title: values.title ?? title, project, levels, hasHints: values.hints }, script, engine);
  const identity = (path: string): string => `${statSync(path).dev} ${statSync(path).ino}`;
  if (existsSync(output) && exporter.inputs.map(identity).includes(identity(output))) {
    throw new Error(`\`${output}\` is also an input, so it was not written over.`);
  }
  writeFileSync(output, page);
  console.error(`${output}: ${levels.length} ${levels.length === 1 ? "level" : "levels"}`);
}

main().catch((error: unknown) => {
  console.error(reason(error));
  process.exitCode = 2;
});
