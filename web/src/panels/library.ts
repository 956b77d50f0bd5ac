// What there is to open: the user's drafts, and the shipped puzzles.

import { Board } from "#player/board.js";
import { button, byId, html } from "#player/dom.js";
import { type Draft, allDrafts, discard } from "../drafts.ts";
import type { Ask, Example } from "../engine/protocol.ts";

export interface Listener {
  current(): Draft;
  resume(draft: Draft): void;
  openExample(example: Example): void;
}

export class Library {
  private readonly dialog = byId("library") as HTMLDialogElement;
  private isFilled = false;

  constructor(
    private readonly ask: Ask,
    private readonly listener: Listener,
  ) {}

  async open(): Promise<void> {
    this.listDrafts();
    this.dialog.showModal();
    if (this.isFilled) return;
    const examples = await this.ask("examples", null);
    const cards = examples.map((example) => ({ example, board: new Board("") }));
    byId("examples").replaceChildren(...cards.map(({ example, board }) => this.card(example, board)));
    this.isFilled = true;
    for (const { example, board } of cards) await this.draw(example, board);
  }

  private listDrafts(): void {
    const drafts = allDrafts().filter(({ changed }) => changed > 0);
    const row = (draft: Draft): HTMLElement => {
      const when = new Date(draft.changed).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
      const remove = (): void => {
        if (confirm(`Delete “${draft.title}” from this browser?`)) discard(draft);
        this.listDrafts();
      };
      return html(
        "li",
        {},
        button(html("span", {}, html("b", {}, draft.title), html("small", {}, ` ${when}`)), () => this.choose(() => this.listener.resume(draft))),
        draft.id !== this.listener.current().id && button("Delete", remove, { "aria-label": `Delete ${draft.title}` }),
      );
    };
    byId("drafts").replaceChildren(...drafts.map(row));
    byId("own").hidden = drafts.length === 0;
  }

  private choose(action: () => void): void {
    this.dialog.close();
    action();
  }

  private card(example: Example, board: Board): HTMLElement {
    board.element.ariaHidden = "true";
    const face = html("span", {}, html("span", { class: "thumbnail" }, board.element), html("b", {}, example.title), html("small", {}, example.goal));
    return button(face, () => this.choose(() => this.listener.openExample(example)), { "data-name": example.name });
  }

  private async draw({ name, text }: Example, board: Board): Promise<void> {
    const project = { name: `${name}.carom`, text, files: {} };
    const { levels } = await this.ask("check", null, { project });
    const level = levels?.[showpiece(levels)]?.text;
    if (level === undefined) return;
    const { stage, drawings, frame } = await this.ask("easel", null, { project, level });
    board.set({ ...stage, drawings });
    board.show({ drawings, frame });
  }
}

/** Which of an example's levels to show first. The early ones only test a rule, so it is the largest that can be won. */
export function showpiece(levels: { text: string; expected: [string, unknown] | null }[]): number {
  const sizes = levels.map(({ text, expected }) => (expected?.[0] === "unsolvable" ? 0 : text.length));
  return Math.max(0, sizes.lastIndexOf(Math.max(...sizes)));
}
