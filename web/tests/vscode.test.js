// The packaged extension in a real VS Code: code-server, which CODE_SERVER names if it is not on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { on } from "node:events";
import { mkdirSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { test } from "node:test";
import { DESKTOP, browser, file, folder, program, root, shows } from "./browser.js";

test("the extension colours a rule file and shows its mistakes", async (context) => {
  const codeServer = process.env.CODE_SERVER ?? "code-server";
  mkdirSync(join(folder, "data/Machine"), { recursive: true });
  file("data/Machine/settings.json", JSON.stringify({ "carom.path": program }));
  mkdirSync(join(folder, "work"));
  file("work/p.carom", 'import "sokoban"\nlose when player at gaol\n');
  const common = ["--config", file("config.yaml", "auth: none\n"), "--user-data-dir", join(folder, "data"), "--extensions-dir", join(folder, "extensions")];
  // conda-forge's code-server needs the Node.js that is installed beside it.
  const PATH = [...(isAbsolute(codeServer) ? [dirname(codeServer)] : []), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: folder };
  execFileSync(codeServer, [...common, "--install-extension", join(root, "editors/vscode/carom.vsix")], { env });
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy"];
  const server = spawn(codeServer, [...common, ...quiet, "--bind-addr", "127.0.0.1:0"], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  context.after(() => process.kill(-server.pid));
  let address;
  for await (const [output] of on(server.stdout, "data", { signal: AbortSignal.timeout(60_000) })) {
    if ((address = /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0])) break;
  }
  const page = await browser.newPage(DESKTOP);
  page.setDefaultTimeout(120_000);
  await page.route((url) => url.protocol.startsWith("http") && url.origin !== address, (route) => route.abort());
  await page.goto(`${address}/?folder=${encodeURIComponent(join(folder, "work"))}`);
  await page.getByRole("treeitem", { name: "p.carom" }).click();
  await page.waitForSelector(".squiggly-error");
  await page.waitForFunction(() => new Set([...document.querySelectorAll(".view-line span span")].map((word) => word.className)).size >= 3);
  await page.click(".view-lines");
  await page.keyboard.press("F8");
  await shows(page, ".marker-widget", /Nothing is called `gaol`/);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "vscode.png") });
  assert.equal(await page.innerText("#status\\.editor\\.mode"), "carom");
});
