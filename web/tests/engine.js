// The built engine in Node.js, whose WebAssembly is Chromium's.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const { Instance, compile } = (await runnerImport(path("../src/engine/instance.ts"))).module;

export const { ask } = new Instance(await compile(readFileSync(path("../generated/engine.bin"))));
