// Four builds, which `web/build` runs in this order: `game`, the site, `offline` and `command`.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Plugin, type UserConfig, defineConfig } from "vite";
import { tutorial } from "./tutorial.ts";

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

const tutorialModule: Plugin = {
  name: "tutorial",
  resolveId: (id) => (id === "virtual:tutorial" ? `\0${id}` : null),
  load: (id) =>
    id === "\0virtual:tutorial" ? `export default ${JSON.stringify(tutorial(readFileSync(path("../docs/tutorial.md"), "utf8")))}` : null,
};

function script(input: string, outDir: string, entryFileNames: string): UserConfig["build"] {
  return { outDir, emptyOutDir: false, rolldownOptions: { input, output: { entryFileNames } } };
}

function offline(): UserConfig {
  const files = ["./", ...readdirSync(path("dist/assets")).map((name) => `assets/${name}`)];
  const version = createHash("sha256").update(readFileSync(path("dist/index.html"))).update(files.join()).digest("hex");
  return { define: { FILES: JSON.stringify(files), VERSION: JSON.stringify(version) }, build: script("src/offline.ts", "dist", "offline.js") };
}

const builds: Record<string, (() => UserConfig) | undefined> = {
  game: () => ({ build: script("src/export/game.ts", "generated", "game.js") }),
  offline,
  command: () => ({ build: { ...script("src/export/command.ts", "dist", "export.mjs"), ssr: true, target: "node20" } }),
};

export default defineConfig(({ mode }) => ({
  base: "./",
  logLevel: "warn",
  assetsInclude: ["**/*.bin"],
  resolve: { alias: { "#player": path("../src/render/player") } },
  server: { fs: { allow: [".."] } },
  plugins: [tutorialModule],
  ...builds[mode]?.(),
}));
