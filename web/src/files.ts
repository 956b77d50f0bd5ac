// Files on the user's disk.

import { html } from "#player/dom.js";
import type { Ask, Project } from "./engine/protocol.ts";

/** As much as a rule file may have, with its levels. */
const MAX_BYTES = 16 << 20;

export interface TextFile {
  name: string;
  text: string;
}

/** The engine decodes it, so that it reads as it does on the command line. */
export async function readText(ask: Ask, file: File): Promise<TextFile> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is too large: a file may have 16 MiB.`);
  const text = await ask("decode", [...new Uint8Array(await file.arrayBuffer())]);
  return { name: file.name, text: text.replaceAll("\r\n", "\n") };
}

export const isRuleFile = ({ name }: TextFile): boolean => /\.carom(\.txt)?$/i.test(name);

/** Of several rule files, the one to open is the first that no other names. */
export function projectOf(files: TextFile[]): Project {
  const main = files.find((file) => files.every((other) => other === file || !other.text.includes(`${file.name}"`))) ?? files[0];
  return { ...main, files: Object.fromEntries(files.filter((file) => file !== main).map(({ name, text }) => [name, text])) };
}

export const quotedLevel = (text: string): string => `"""\n${text}"""`;

export const levelDeclaration = (title: string, text: string): string =>
  `level "${title.replace(/["\\]/g, "\\$&").replace(/\s/g, " ")}" ${quotedLevel(text)}\n`;

export function download(name: string, text: string, type: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
