// The user's work, kept in the browser. Opening anything starts another draft, so nothing is written over.

import { recall, remember, strings } from "#player/dom.js";
import type { Project } from "./engine/protocol.ts";

const PREFIX = "carom draft ";
const LAST = "carom last draft";

/** All that a link holds. */
export interface Work extends Project {
  /** Which of the file's levels is open, and the moves made on it. */
  level: number;
  path: string[];
}

export interface Draft extends Work {
  id: string;
  title: string;
  /** When it was last edited or brought in. It is 0 for an example that is as it was shipped. */
  changed: number;
}

/** Whatever was stored or sent, if it has the right form. */
export function asWork(value: unknown): Work | undefined {
  const { name, text, files, level, path } = (value ?? {}) as Record<string, unknown>;
  if (typeof name !== "string" || typeof text !== "string") return undefined;
  const texts = Object.entries(files ?? {}).filter((file): file is [string, string] => typeof file[1] === "string");
  return { name, text, files: Object.fromEntries(texts), level: Number.isInteger(level) ? Number(level) : 0, path: strings(path) };
}

function read(id: string): Draft | undefined {
  const stored = recall(PREFIX + id) as Partial<Draft> | null;
  const work = asWork(stored);
  return work && { ...work, id, title: String(stored?.title ?? work.name), changed: Number(stored?.changed) };
}

/** The latest first. */
export function allDrafts(): Draft[] {
  try {
    const ids = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return ids.flatMap((key) => read(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.changed - a.changed);
  } catch {
    return [];
  }
}

const freshId = (): string => Date.now().toString(36) + Math.random().toString(36).slice(2, 6);

/** One that already holds the same rules is used again. */
export function draftOf(work: Work, isExample: boolean): Draft {
  const same = allDrafts().find(({ name, text }) => name === work.name && text === work.text);
  return { id: freshId(), title: work.name, changed: isExample ? 0 : Date.now(), ...same, ...work };
}

/** That of this tab, or else the last of any. */
export function lastDraft(): Draft | undefined {
  return read(String(history.state)) ?? read(String(recall(LAST)));
}

/** Says whether it was stored. */
export function store(draft: Draft): boolean {
  if (history.state !== draft.id) history.replaceState(draft.id, "");
  return remember(PREFIX + draft.id, draft) && remember(LAST, draft.id);
}

export function discard(draft: Draft): void {
  localStorage.removeItem(PREFIX + draft.id);
}

/** Once another tab has changed a draft's text, this tab goes on in a copy. */
export function forkOnConflict(current: () => Draft): void {
  addEventListener("storage", ({ key }) => {
    const draft = current();
    if (key !== PREFIX + draft.id || read(draft.id)?.text === draft.text) return;
    draft.id = freshId();
    store(draft);
  });
}
