// The last move, or the last that was refused, tick by tick with the rules that fired.

import { button, html, reason } from "#player/dom.js";
import type { Player } from "#player/player.js";
import type { Explanation } from "../engine/protocol.ts";

export interface Listener {
  explain(path: string[], name: string): Promise<Explanation | null>;
  /** Each is a file and a line. */
  mark(places: [string, number][]): void;
}

export class Stepper {
  private readonly opener = button("Step through the last move", () => void this.open());
  private readonly title = html("h2");
  private readonly notes = html("ul", { "aria-live": "polite" });
  private readonly next = button("Next", () => this.show(this.at + 1), { class: "main" });
  private readonly panel = html(
    "div",
    { class: "ticks", hidden: true },
    html("div", { class: "actions" }, this.title, button("Back", () => this.show(this.at - 1)), this.next, button("Done", () => this.finish())),
    this.notes,
  );
  readonly element = html("div", { class: "stepping" }, this.opener, this.panel);
  private explanation: Explanation | null = null;
  private at = 0;

  constructor(
    private readonly player: Player,
    private readonly listener: Listener,
  ) {}

  private async open(): Promise<void> {
    const { player } = this;
    await player.queue;
    const [{ path, view }, refused] = [player, player.controls.refused?.name];
    const name = refused ?? path.at(-1);
    try {
      if (name === undefined) throw new Error("Make a move first, or try one that the rules refuse.");
      const explanation = await this.listener.explain(refused === undefined ? path.slice(0, -1) : path, name);
      if (view !== player.view || !explanation) return;
      this.explanation = explanation;
      this.setOpen(true);
      this.show(0);
      this.next.focus();
    } catch (error) {
      player.notice = reason(error);
      player.draw();
    }
  }

  private setOpen(isOpen: boolean): void {
    [this.panel.hidden, this.opener.hidden] = [!isOpen, isOpen];
    this.player.element.classList.toggle("is-stepping", isOpen);
  }

  private show(at: number): void {
    const { explanation } = this;
    const tick = explanation?.ticks[at];
    if (!explanation || !tick) return;
    this.at = at;
    this.title.textContent = at === 0 ? "Before the move" : `Tick ${at} of ${explanation.ticks.length - 1}`;
    this.next.ariaDisabled = String(at + 1 === explanation.ticks.length);
    this.notes.replaceChildren(...tick.notes.map(({ text, place }) => html("li", { class: place ? "fired" : undefined }, text)));
    this.player.board.show({ drawings: explanation.drawings, frame: tick.frame });
    this.listener.mark(tick.notes.flatMap(({ place }) => (place ? [place] : [])));
  }

  private finish(): void {
    this.close();
    this.player.table.focus();
  }

  close(): void {
    if (!this.explanation) return;
    this.explanation = null;
    this.setOpen(false);
    this.listener.mark([]);
    if (this.player.view) this.player.board.show(this.player.view);
  }
}
