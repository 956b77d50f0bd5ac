// Steps through the report's solution.

/** @import {Picture, Stage} from "../player/types.js" */
import { Board } from "../player/board.js";
import { button, html } from "../player/dom.js";

export class Watcher {
  board = new Board("The solution's board");
  at = 0;
  /** Set while it runs. @type {ReturnType<typeof setTimeout> | undefined} */
  timer;
  status = html("p", { class: "status", role: "status" });
  run = button("Run", () => this.toggle(), { class: "main" });
  scrub = html("input", { type: "range", min: 0, "aria-label": "Move" });
  element = html(
    "div",
    { class: "watcher" },
    ...[this.board.element, this.status],
    html("div", { class: "controls" }, button("Back", () => this.stopAt(this.at - 1)), this.run, button("Next", () => this.stopAt(this.at + 1))),
    this.scrub,
  );

  /** @param {Stage} stage @param {(Picture & {words: string, state: number | null})[]} shots @param {(state: number | null) => void} locate */
  constructor(stage, shots, locate) {
    this.shots = shots;
    this.last = shots.length - 1;
    this.locate = locate;
    this.board.set(stage);
    this.scrub.max = String(this.last);
    this.scrub.addEventListener("input", () => this.stopAt(Number(this.scrub.value)));
    this.show(0);
  }

  /** Returns how many milliseconds it takes. @param {number} move */
  show(move) {
    const [isOnward, shot] = [move === this.at + 1, this.shots[move]];
    [this.at, this.scrub.value] = [move, String(move)];
    this.status.textContent = move > 0 ? `Move ${move} of ${this.last}: ${shot.words}` : "The start";
    this.locate(shot.state);
    return this.board.show(shot, isOnward);
  }

  /** @param {number} move */
  stopAt(move) {
    clearTimeout(this.timer);
    [this.timer, this.run.textContent] = [undefined, "Run"];
    if (move !== this.at && move >= 0 && move <= this.last) this.show(move);
  }

  toggle() {
    if (this.timer) return this.stopAt(this.at);
    const advance = () => {
      if (this.at === this.last) return this.stopAt(this.at);
      this.timer = setTimeout(advance, this.show(this.at + 1) + (this.last > 30 ? 40 : 260));
    };
    if (this.at === this.last) this.show(0);
    [this.timer, this.run.textContent] = [setTimeout(advance, 200), "Pause"];
  }
}
