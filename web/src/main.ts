// The playground: starts the engine, opens a link or the last draft, and works the page's buttons.

import tutorial from "virtual:tutorial";
import { byId, reason } from "#player/dom.js";
import template from "../../src/bin/carom/template.carom?raw";
import engineUrl from "../generated/engine.bin?url";
import { type Draft, draftOf, forkOnConflict, lastDraft } from "./drafts.ts";
import { compile } from "./engine/instance.ts";
import type { Project } from "./engine/protocol.ts";
import { gamePage } from "./export/page.ts";
import { type TextFile, download, isRuleFile, projectOf, readText } from "./files.ts";
import { isLink, linkTo, readLink } from "./links.ts";
import { Library, showpiece } from "./panels/library.ts";
import { tabs } from "./panels/tabs.ts";
import welcome from "./welcome.carom?raw";
import { Workshop } from "./workshop.ts";

const rows = ["panes", "modes", "guides"].map((id) => ({ list: byId(id), show: tabs(byId(id)) }));
const dialog = (id: string): HTMLDialogElement => byId(id) as HTMLDialogElement;
const input = (id: string): HTMLInputElement => byId(id) as HTMLInputElement;

function reveal(id: string): void {
  for (const panel of [id, byId(id).closest(".pane")?.id]) {
    rows.find(({ list }) => list.querySelector(`[aria-controls="${panel}"]`))?.show(String(panel));
  }
}

function tell(message: string): void {
  byId("message").textContent = message;
  byId("toast").hidden = !message;
}

function onClick(id: string, action: () => unknown): void {
  byId(id).addEventListener("click", () => {
    tell("");
    (async () => action())().catch((error: unknown) => tell(reason(error)));
  });
}

const fresh = (project: Project, isExample: boolean): Draft => draftOf({ ...project, level: 0, path: [] }, isExample);

async function openLink(workshop: Workshop): Promise<void> {
  const fragment = location.hash;
  // Otherwise a reload would open the link again, and not what has been made of it since.
  history.replaceState(history.state, "", location.pathname);
  try {
    const work = await readLink(fragment);
    await workshop.open(draftOf({ ...work, path: [] }, false));
    if (workshop.current && work.path.length > 0) workshop.demonstrate(work.path);
  } catch (error) {
    tell(reason(error));
  }
}

function addCollection(workshop: Workshop, { name, text }: TextFile): Promise<void> {
  return workshop.addLevels(async (project) => {
    const { levels: all, warnings } = await workshop.ask("split", text, { project });
    const levels = all.flatMap((level, index) => ("text" in level ? [{ title: level.title ?? String(index + 1), text: level.text }] : []));
    const [first, ...others] = all.filter((level) => "error" in level);
    const fault = first ? ` Left out: the one at line ${first.line}${others.length > 0 ? ` and ${others.length} more` : ""}. ${first.error}` : "";
    tell(`Levels added from ${name}: ${levels.length}.${fault} ${warnings[0]?.message ?? ""}`);
    return levels;
  });
}

async function openFiles(workshop: Workshop, chosen: File[]): Promise<void> {
  const files = await Promise.all(chosen.map((file) => readText(workshop.ask, file)));
  if (files.some(isRuleFile)) await workshop.open(fresh(projectOf(files.filter(isRuleFile)), false));
  for (const file of files.filter((each) => !isRuleFile(each))) await addCollection(workshop, file);
}

function workFiles(workshop: Workshop, engine: Uint8Array): void {
  const open = (files: FileList | null | undefined): void => {
    openFiles(workshop, [...(files ?? [])]).catch((error: unknown) => tell(reason(error)));
    input("chooser").value = "";
  };
  onClick("open", () => input("chooser").click());
  input("chooser").addEventListener("change", () => open(input("chooser").files));
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  const drop = (event: DragEvent): void => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    open(event.dataTransfer.files);
  };
  addEventListener("drop", drop, { capture: true });
  onClick("save", () => download(workshop.draft.name, workshop.draft.text, "application/octet-stream"));
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    byId("save").click();
  });
  onClick("share", async () => {
    input("link").value = await linkTo(workshop.draft);
    byId("copy").textContent = "Copy";
    dialog("sharing").showModal();
    input("link").select();
  });
  onClick("copy", async () => {
    const isCopied = await (async () => navigator.clipboard.writeText(input("link").value))().then(() => true, () => false);
    byId("copy").textContent = isCopied ? "Copied" : "Copy it by hand";
  });
  onClick("export", async () => {
    await workshop.enqueue();
    if (!workshop.current) throw new Error("Mend the rules' errors first.");
    input("game-title").value = workshop.current.title;
    byId("level-count").textContent = String(workshop.current.levels.length);
    dialog("exporting").showModal();
  });
  onClick("download", async () => {
    dialog("exporting").close();
    const [{ default: script }, { current }] = [await import("../generated/game.js?raw"), workshop];
    if (!current) return;
    const pack = { ...current, title: input("game-title").value, hasHints: input("game-hints").checked };
    download(`${current.project.name.replace(/\.carom.*/i, "")}.html`, await gamePage(workshop.ask, pack, script, engine), "text/html");
  });
}

function workGuides(workshop: Workshop): void {
  const library = new Library(workshop.ask, {
    current: () => workshop.draft,
    resume: (draft) => void workshop.open(draft),
    openExample: async ({ name, text }) => {
      const project = { name: `${name}.carom`, text, files: {} };
      const { levels } = await workshop.ask("check", null, { project });
      await workshop.open({ ...fresh(project, true), level: showpiece(levels ?? []) });
      reveal("play");
    },
  });
  onClick("puzzles", () => library.open());
  onClick("new", () => {
    dialog("library").close();
    reveal("rules");
    return workshop.open(fresh({ name: "my-puzzle.carom", text: template, files: {} }, true));
  });
  // It is made from the project's own manual, when the site is built.
  byId("tutorial").innerHTML = tutorial.html;
  byId("tutorial").querySelectorAll("button").forEach((step, index) => {
    step.addEventListener("click", () => {
      reveal("play");
      void workshop.open(fresh({ ...tutorial.steps[index], files: {} }, true));
    });
  });
}

async function start(): Promise<void> {
  const engine = new Uint8Array(await (await fetch(engineUrl)).arrayBuffer());
  const draft = lastDraft() ?? fresh({ name: "penguin.carom", text: welcome, files: {} }, true);
  const workshop = new Workshop(await compile(engine), draft, { reveal, tell });
  forkOnConflict(() => workshop.draft);
  workFiles(workshop, engine);
  workGuides(workshop);
  onClick("dismiss", () => {});
  onClick("format", async () => (await workshop.editor.format()) || tell("The text can't be formatted until it parses."));
  onClick("new-level", async () => {
    await workshop.addLevels(async (project, count) => [{ title: `level ${count + 1}`, text: await workshop.ask("blank", null, { project }) }]);
    reveal("paint");
  });
  addEventListener("beforeunload", (event) => byId("unsaved").hidden || workshop.draft.changed === 0 || event.preventDefault());
  addEventListener("hashchange", () => isLink(location.hash) && void openLink(workshop));
  const opening = workshop.open(draft);
  await (isLink(location.hash) ? openLink(workshop) : opening);
  if (import.meta.env.PROD && "serviceWorker" in navigator) await navigator.serviceWorker.register("offline.js").catch(() => {});
}

start().catch((error: unknown) => (byId("trouble").textContent = `The playground can't start: ${reason(error)}`));
