// Keeps the parts in step. The text is the one truth: the game, the painter and the findings all follow it.

import { button, byId, html, reason } from "#player/dom.js";
import { Player } from "#player/player.js";
import { type Draft, discard, store } from "./drafts.ts";
import { Editor } from "./editor/editor.ts";
import { Games } from "./engine/game.ts";
import type { Ask, HeldLevel, Problem, Project, Stroke } from "./engine/protocol.ts";
import { levelDeclaration, quotedLevel } from "./files.ts";
import { FindingsPanel } from "./panels/findings.ts";
import { Painter } from "./panels/painter.ts";
import { Stepper } from "./panels/stepper.ts";
import { TestsPanel } from "./panels/tests.ts";

/** How long the typing pauses before the text is checked, in milliseconds. */
const PAUSE = 200;
const MAX_LISTED_PROBLEMS = 20;

export interface Page {
  /** Brings a panel into view. */
  reveal(id: string): void;
  tell(message: string): void;
}

/** The last text that had no errors. */
interface Sound {
  project: Project;
  title: string;
  levels: HeldLevel[];
}

export class Workshop {
  readonly ask: Ask;
  readonly editor: Editor;
  readonly player = new Player();
  /** The text as it is now. Each edit makes a new one. */
  project: Project;
  private sound: Sound | undefined;
  private checked: Project | undefined;
  private readonly games: Games;
  private readonly painter: Painter;
  private readonly findings: FindingsPanel;
  private readonly tests: TestsPanel;
  private readonly stepper: Stepper;
  private readonly menu = byId("levels") as HTMLSelectElement;
  private readonly strokes: Stroke[] = [];
  private queue = Promise.resolve();
  private waiting = 0;
  private pause: ReturnType<typeof setTimeout> | undefined;
  /** The draft and the level whose moves the player holds. */
  private playing: [Draft, number] | undefined;

  constructor(
    module: WebAssembly.Module,
    public draft: Draft,
    private readonly page: Page,
  ) {
    const { player } = this;
    this.games = new Games(module);
    this.ask = this.games.engine.ask;
    this.project = draft;
    this.editor = new Editor(byId("editor"), this.ask, {
      project: () => this.project,
      onedit: (text) => this.edited(text),
      oncursor: (line) => {
        const index = this.current?.levels.findIndex(({ range }) => range.start.line <= line && line <= range.end.line) ?? -1;
        if (index >= 0 && index !== this.draft.level) void this.choose(index);
      },
    });
    this.painter = new Painter({ onstroke: (stroke) => this.paint(stroke), undo: () => this.editor.undo(), redo: () => this.editor.redo() });
    this.findings = new FindingsPanel(module, {
      onsolved: (best) => (player.best = best),
      show: (path) => this.demonstrate(path),
      addLevel: (title, text) => void this.addLevels(async () => [{ title, text }]),
      expect: (text) => this.level?.expected && this.editor.apply({ range: this.level.expected[1], text }),
    });
    this.tests = new TestsPanel(module, () => this.project, (line) => this.goTo({ line: line - 1, character: 0 }));
    this.stepper = new Stepper(player, {
      explain: (path, name) => this.ask("explain", name, { project: this.sound?.project, level: this.sound?.levels[this.draft.level].text, path }),
      mark: (places) => this.editor.mark(places.filter(([file]) => file === this.project.name).map(([, line]) => line)),
    });
    player.onact = () => this.stepper.close();
    player.onchange = () => {
      if (this.playing?.[0] !== this.draft || this.playing[1] !== this.draft.level) return;
      this.draft.path = player.path;
      this.save();
    };
    player.choices.after(this.stepper.element);
    byId("play").append(player.element);
    byId("paint").append(this.painter.element);
    let isByPointer = false;
    this.menu.addEventListener("pointerdown", () => (isByPointer = true));
    this.menu.addEventListener("keydown", () => (isByPointer = false));
    this.menu.addEventListener("change", async () => {
      // Otherwise the arrows would go on choosing levels, and not make moves.
      if (isByPointer) this.menu.blur();
      await this.choose(this.menu.selectedIndex);
      if (this.level) this.editor.reveal(this.level.range.start);
    });
  }

  /** The rules and levels, if the text as it stands has no errors. */
  get current(): Sound | undefined {
    return this.sound?.project === this.project ? this.sound : undefined;
  }

  private get level(): HeldLevel | undefined {
    return this.current?.levels[this.draft.level];
  }

  /** Work on the text goes one thing at a time, each after the text has been checked. */
  enqueue(work: () => Promise<void> | void = () => {}): Promise<void> {
    document.body.dataset.busy = String(++this.waiting > 0);
    const step = async (): Promise<void> => {
      try {
        await this.check();
        await work();
        await this.check();
      } catch (error) {
        this.page.tell(reason(error));
      }
      document.body.dataset.busy = String(--this.waiting > 0 || this.checked !== this.project);
    };
    return (this.queue = this.queue.then(step));
  }

  open(draft: Draft): Promise<void> {
    if (this.draft.changed === 0 && this.draft.id !== draft.id && this.save()) discard(this.draft);
    [this.draft, this.sound] = [draft, undefined];
    this.editor.open(draft.text);
    this.menu.replaceChildren();
    byId("file-name").textContent = draft.name;
    this.take(this.editor.text);
    return this.enqueue();
  }

  private take(text: string): void {
    this.draft.text = text;
    this.project = { name: this.draft.name, text, files: this.draft.files };
    document.body.dataset.busy = "true";
    // The editor takes no change while it tells of one.
    queueMicrotask(() => this.stepper.close());
    this.tests.forget();
    this.save();
  }

  private edited(text: string): void {
    this.draft.changed = Date.now();
    this.take(text);
    clearTimeout(this.pause);
    this.pause = setTimeout(() => void this.enqueue(), PAUSE);
  }

  private save(): boolean {
    const isStored = store(this.draft);
    byId("unsaved").hidden = isStored;
    return isStored;
  }

  private async check(): Promise<void> {
    const { project } = this;
    if (project === this.checked) return;
    const { problems, title, levels } = await this.ask("check", null, { project }).catch((error: unknown) => {
      const start = { line: 0, character: 0 };
      const problem: Problem = { range: { start, end: start }, severity: "error", code: "", message: reason(error), fix: null };
      return { problems: [problem], title: null, levels: null };
    });
    if (project !== this.project) return this.check();
    this.checked = project;
    this.showProblems(problems);
    if (title === null || levels === null) {
      this.findings.rest("The rules have errors", "They are listed under the text.");
      return this.present(this.sound ? "The rules have errors. Play keeps the last version that had none." : "The rules have errors.", Boolean(this.sound), false);
    }
    this.sound = { project, title, levels };
    document.title = `${(this.draft.title = title)} · carom playground`;
    this.menu.replaceChildren(...levels.map((level, index) => html("option", {}, `${index + 1}. ${level.title}`)));
    await this.showLevel(this.sound);
  }

  private showProblems(problems: Problem[]): void {
    const row = ({ range, severity, message, fix }: Problem): HTMLElement => {
      const text = html("span", {}, html("span", { class: `tag ${severity}` }, `line ${range.start.line + 1}`), ` ${message}`);
      return html("li", {}, button(text, () => this.goTo(range.start)), fix && button("Fix", () => this.checked === this.project && this.editor.apply(fix[1]), { title: fix[0] }));
    };
    byId("problems").replaceChildren(...problems.slice(0, MAX_LISTED_PROBLEMS).map(row));
    this.editor.showProblems(problems);
  }

  private goTo(position: Problem["range"]["start"]): void {
    this.page.reveal("rules");
    this.editor.goTo(position);
  }

  private present(trouble: string, canPlay: boolean, canPaint: boolean): void {
    byId("trouble").textContent = trouble;
    this.player.element.hidden = !canPlay;
    this.painter.element.hidden = !canPaint;
  }

  private async showLevel({ project, levels }: Sound): Promise<void> {
    const { draft, player } = this;
    this.menu.selectedIndex = draft.level = Math.max(0, Math.min(draft.level, levels.length - 1));
    this.stepper.close();
    this.save();
    const [index, level] = [draft.level, levels.at(draft.level)];
    if (!level) {
      this.findings.rest("No level", "The rule file has no level to solve.");
      return this.present("The rule file has no level yet. Choose New level to draw one.", false, false);
    }
    const easel = await this.ask("easel", null, { project, level: level.text }).catch(() => null);
    if (easel) this.painter.show(easel);
    try {
      const game = await this.games.open(project, level.text, true);
      player.best = undefined;
      this.present("", true, easel !== null);
      await player.open(game, draft.path, () => (this.playing = [draft, index]));
      this.findings.study({ project, level, measure: game.stage.measure });
    } catch (error) {
      this.findings.rest("Not a valid level", reason(error));
      this.present(reason(error), false, easel !== null);
    }
  }

  choose(index: number): Promise<void> {
    return this.enqueue(async () => {
      [this.draft.level, this.draft.path] = [index, []];
      if (this.current) await this.showLevel(this.current);
    });
  }

  demonstrate(path: string[]): void {
    this.page.reveal("play");
    this.player.table.focus();
    this.player.demonstrate(path);
  }

  /** Strokes that come while the engine is busy go to it together. */
  private paint(stroke: Stroke): void {
    if (this.strokes.push(stroke) > 1) return;
    void this.enqueue(async () => {
      const [{ project, level }, strokes] = [this, this.strokes.splice(0)];
      if (!level) return;
      const text = await this.ask("paint", strokes, { project, level: level.text });
      if (project !== this.project) return;
      this.draft.path = [];
      this.editor.apply({ range: level.range, text: quotedLevel(text) });
      this.editor.reveal(level.range.start);
    });
  }

  /** Adds levels at the end of the text, and opens the first of them. */
  addLevels(make: (project: Project, count: number) => Promise<{ title: string; text: string }[]>): Promise<void> {
    return this.enqueue(async () => {
      const { current } = this;
      if (!current) throw new Error("Mend the rules' errors first.");
      const levels = await make(current.project, current.levels.length);
      if (levels.length === 0) return;
      [this.draft.level, this.draft.path] = [current.levels.length, []];
      this.editor.append(levels.map(({ title, text }) => levelDeclaration(title, text)).join("\n"));
      await this.check();
      if (this.level) this.editor.reveal(this.level.range.start);
    });
  }
}
