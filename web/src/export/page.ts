// An exported game: one HTML file that holds the rules, the levels, the player and the engine.

import type { Ask, Project } from "../engine/protocol.ts";

export interface Pack {
  title: string;
  project: Project;
  levels: { title: string; text: string }[];
  hasHints: boolean;
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text);
  return new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
}

/** `script` is the build of game.ts, and `engine` the packed module. It fails if a level can't be played. */
export async function gamePage(ask: Ask, pack: Pack, script: string, engine: Uint8Array): Promise<string> {
  if (pack.levels.length === 0) throw new Error("There are no levels to export.");
  const project = await ask("without_spoilers", null, { project: pack.project });
  for (const [index, { title, text }] of pack.levels.entries()) {
    await ask("stage", null, { project, level: text }).catch((error: Error) => {
      throw new Error(`Level ${index + 1}${title && ` (${title})`} can't be played. ${error.message}`);
    });
  }
  const levels = pack.levels.map(({ title, text }) => ({ title, text }));
  // With no `<` in it, no text in the data can end its element.
  const data = JSON.stringify({ ...pack, project, levels }).replaceAll("<", "\\u003c");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob: data:">
<title>${pack.title.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</title>
</head>
<body>
<noscript>This game needs JavaScript.</noscript>
<script id="pack" type="application/json">${data}</script>
<script id="engine" type="application/x-xz">${toBase64(engine)}</script>
<script type="module">${script.replace(/<(?=\/script|!--)/gi, "\\x3c")}</script>
</body>
</html>
`;
}
