// A level to play, with undo and hints. The report, the playground and an exported game all use it.

/** @import {Choice, Game, Hint, Point, View} from "./types.js" */
/** @import {Response} from "./controls.js" */
import { Board, outline } from "./board.js";
import { minus } from "./choosing.js";
import { Controls, moveMarks } from "./controls.js";
import { amount, button, html, reason } from "./dom.js";
import { arrowPad, instructions, legend } from "./help.js";
import { followPointer } from "./pointer.js";

/** @type {Record<string, Point | undefined>} */
const WAYS = {
  arrowup: [0, -1], arrowright: [1, 0], arrowdown: [0, 1], arrowleft: [-1, 0],
  w: [0, -1], d: [1, 0], s: [0, 1], a: [-1, 0],
  8: [0, -1], 6: [1, 0], 2: [0, 1], 4: [-1, 0], 7: [-1, -1], 9: [1, -1], 1: [-1, 1], 3: [1, 1],
};
const MAX_BUTTONS = 200;

export class Player {
  board = new Board("The board");
  controls = new Controls();
  /** @type {Game | undefined} */
  game;
  /** @type {View | undefined} */
  view;
  /** The names of the moves made. @type {string[]} */
  path = [];
  /** Those undone, the next first. @type {string[]} */
  undone = [];
  /** The game that a restart put aside, which an undo brings back. @type {string[]} */
  restarted = [];
  /** @type {Hint | undefined} */
  hint;
  wantsHint = false;
  notice = "";
  /** The least total that wins, if it is known and may be told. @type {number | undefined} */
  best;
  /** Called after each change of position. @type {(view: View) => void} */
  onchange = () => {};
  /** Called when the player does anything. */
  onact = () => {};
  /** Keys may come faster than positions do, so each action waits for the last. */
  queue = Promise.resolve();
  waiting = 0;
  /** The moves that are playing by themselves. @type {string[] | undefined} */
  demonstration;

  goal = html("p", { class: "goal" });
  headline = html("strong");
  /** The page may add a button to it. */
  banner = html("div", { class: "banner", hidden: true }, this.headline);
  table = html("div", { class: "table", tabindex: 0, role: "application", "aria-label": "The game. Arrow keys move." }, this.board.element, this.banner);
  readings = html("p", { class: "readings" });
  status = html("p", { class: "status", role: "status" });
  buttons = {
    undo: this.button("Undo", () => this.undo()),
    redo: this.button("Redo", () => this.redo()),
    restart: this.button("Restart", () => this.restart()),
    hint: this.button("Hint", () => this.askHint()),
  };
  pad = html("div", { class: "pad" });
  choices = html("div", { class: "choices" });
  legend = html("ul", { class: "pieces", "aria-label": "The pieces" });
  help = html("div", { class: "help" });
  allMoves = html("div", { class: "choices" });
  more = html("details", { class: "all-moves" }, html("summary", {}, "All moves"), this.allMoves);
  element = html(
    "div",
    { class: "player" },
    ...[this.goal, this.table, html("div", { class: "state" }, this.readings, this.status)],
    html("div", { class: "controls" }, ...Object.values(this.buttons)),
    ...[this.pad, this.choices, this.legend, this.help, this.more],
  );

  constructor() {
    document.addEventListener("keydown", (event) => this.press(event));
    this.more.addEventListener("toggle", () => this.draw());
    followPointer(this.board, {
      tap: (at) => this.act(() => this.respond(this.controls.tap(at), false)),
      drag: (from, to) => this.drag(from, to),
      drop: (from, to) => this.act(() => this.respond(to ? this.controls.drop(from, to) : undefined, false)),
    });
  }

  /** Opens a level, and makes as many of some moves as are legal. @param {Game} game @param {string[]} path @param {() => void} [onopen] */
  open(game, path = [], onopen) {
    return this.enqueue(() => this.load(game, path, onopen));
  }

  /** The same, for work that is in the queue already. @param {Game} game @param {string[]} path @param {() => void} [onopen] */
  async load(game, path, onopen) {
    this.demonstration = undefined;
    const first = await game.view([]);
    const start = first.standing === "starting" && first.choices.find((choice) => !choice.refusal);
    const typical = [...first.choices, ...(start ? (await game.view([start.name])).choices : [])];
    const view = path.length ? await game.view(path) : first;
    [this.game, this.undone, this.restarted, this.notice] = [game, [], [], ""];
    this.board.set(game.stage);
    this.goal.textContent = game.stage.goal;
    this.legend.replaceChildren(...legend(game.stage));
    this.help.replaceChildren(...instructions(game.stage, typical, Boolean(game.hint)));
    this.pad.replaceChildren(...arrowPad(typical, (way) => this.act(() => this.respond(this.controls.arrow(way)))));
    this.buttons.hint.hidden = !game.hint;
    onopen?.();
    this.arrive(view, path, [], false);
  }

  /** Plays some moves from the start, until the player does anything. @param {string[]} path */
  demonstrate(path) {
    const pause = path.length > 30 ? 40 : 300;
    const next = async () => {
      if (this.demonstration !== path) return;
      const time = await this.redo();
      if (this.undone.length) setTimeout(() => this.enqueue(next), time + pause);
    };
    this.act(async () => {
      this.restarted = this.path.length ? this.path : this.restarted;
      await this.go([]);
      this.undone = path;
      setTimeout(() => this.enqueue(next), 300);
    });
    this.demonstration = path = [...path];
  }

  /** @param {() => unknown} action */
  enqueue(action) {
    this.element.ariaBusy = String(++this.waiting > 0);
    return (this.queue = this.queue.then(async () => {
      try {
        await action();
      } catch (error) {
        this.notice = reason(error);
      }
      this.draw();
      this.element.ariaBusy = String(--this.waiting > 0);
    }));
  }

  /** @param {() => unknown} action */
  act(action) {
    this.demonstration = undefined;
    this.onact();
    void this.enqueue(() => {
      this.notice = "";
      return this.view && action();
    });
  }

  /** A click leaves the keys to the board. @param {string} label @param {() => unknown} action */
  button(label, action) {
    return button(label, (event) => {
      if (event.detail > 0) this.table.focus({ preventScroll: true });
      this.act(action);
    });
  }

  /** Returns how many milliseconds it takes to show. @param {string[]} path @param {Point[]} picked */
  async go(path, picked = []) {
    const isOnward = path.length === this.path.length + 1;
    return this.game ? this.arrive(await this.game.view(path), path, picked, isOnward) : 0;
  }

  /** @param {View} view @param {string[]} path @param {Point[]} picked @param {boolean} isAnimated */
  arrive(view, path, picked, isAnimated) {
    [this.view, this.path, this.hint, this.wantsHint] = [view, path.slice(0, view.made), undefined, false];
    this.controls.refresh(view.choices, picked);
    const time = this.board.show(view, isAnimated);
    this.banner.style.animationDelay = `${time}ms`;
    this.consult(false);
    this.onchange(view);
    return time;
  }

  /** @param {Response} response */
  async respond(response, keepsPiece = true) {
    if (typeof response === "string") this.notice = response;
    if (typeof response !== "object") return;
    const { name, to, from } = response;
    [this.undone, this.restarted] = [name === this.undone[0] ? this.undone.slice(1) : [], []];
    await this.go([...this.path, name], keepsPiece && this.controls.picked.length ? (to.length ? to : from) : []);
  }

  async undo() {
    if (this.path.length) {
      this.undone = [...this.path.slice(-1), ...this.undone];
      await this.go(this.path.slice(0, -1));
    } else if (this.restarted.length) {
      this.undone = [];
      await this.go(this.restarted.splice(0));
    }
  }

  async redo() {
    const [next, ...rest] = this.undone;
    this.undone = rest;
    const made = this.path.length;
    const time = next === undefined ? 0 : await this.go([...this.path, next]);
    // A replay from elsewhere may hold a move that is not legal here.
    if (this.path.length === made) this.undone = [];
    return time;
  }

  async restart() {
    if (!this.path.length) return;
    [this.restarted, this.undone] = [this.path, [...this.path, ...this.undone]];
    await this.go([]);
    this.notice = "Restarted. Undo brings the game back.";
  }

  /** The search runs while the game goes on. @param {boolean} isAsked */
  consult(isAsked) {
    const { view, game } = this;
    if (!game?.hint || !this.controls.legal.length) return;
    const listen = (/** @type {Hint} */ hint) => {
      if (view !== this.view || (hint.verdict === "unknown" && !isAsked)) return;
      this.hint = hint;
      this.draw();
    };
    game.hint(this.path, isAsked).then(listen, (error) => listen({ verdict: "unknown", why: reason(error) }));
  }

  hinted() {
    const { hint } = this;
    return this.wantsHint && hint?.verdict === "play" ? this.controls.legal.find(({ name }) => name === hint.name) : undefined;
  }

  async askHint() {
    if (this.hinted()) return this.respond(this.hinted(), false);
    if (!this.hint && !this.wantsHint) this.consult(true);
    this.wantsHint = Boolean(this.game?.hint);
    this.controls.pick([]);
  }

  /** @param {Point} from @param {Point} to */
  drag(from, to) {
    const { held, fitting } = this.controls.follow(from, to);
    this.board.marks.replaceChildren(
      ...fitting.slice(0, 1).flatMap((choice) => moveMarks(choice, "aimed")),
      ...(held ? [outline(held, "picked"), this.board.ghost(held[0], minus(to, from))] : []),
    );
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { target, shiftKey } = event;
    const key = event.key === " " ? "space" : event.key.toLowerCase();
    // A button has no use for these keys, and keeps the focus after a click.
    const isIdle = target === document.body || (target instanceof HTMLButtonElement && !target.closest("dialog, details"));
    const isOurs = isIdle || (target instanceof Node && this.element.contains(target));
    const pressesButton = (key === "space" || key === "enter") && target !== document.body && target !== this.table;
    if (!isOurs || pressesButton || event.ctrlKey || event.metaKey || event.altKey || !this.element.offsetParent) return;
    const [{ controls }, way] = [this, WAYS[key]];
    const confirm = () => (this.hinted() ? this.askHint() : this.respond(controls.confirm()));
    /** @type {Record<string, (() => unknown) | undefined>} */
    const usual = {
      u: () => this.undo(), z: () => this.undo(), backspace: () => this.undo(), y: () => this.redo(),
      r: () => this.restart(), h: () => this.askHint(), escape: () => controls.pick([]), enter: confirm, space: confirm,
    };
    const action = this.game?.stage.keys.some(([named]) => named === key)
      ? () => this.respond(controls.namedKey(key))
      : way ? () => this.respond(shiftKey ? controls.pickToward(way) : controls.arrow(way)) : usual[key];
    if (!action) return;
    event.preventDefault();
    this.act(action);
  }

  /** How the game has ended, if it has. @param {View} view @param {string} measure */
  ending({ standing, spent, trouble }, measure) {
    if (standing === "won") {
      const praise = this.best === undefined ? "" : spent <= this.best ? ", the best there is" : `. The best is ${this.best}`;
      return ["Solved!", `Solved with ${amount(spent, measure)}${praise}.`];
    }
    if (standing === "lost") return ["Lost", "Lost. Undo, or restart."];
    if (trouble) return ["Stuck", `The moves can't be worked out: ${trouble}.`];
    if (!this.controls.legal.length) return ["No move is left", "No move is left. Undo, or restart."];
    if (this.hint?.verdict !== "hopeless") return [];
    return this.path.length ? ["Dead end", "There is no way to win from here. Undo, or restart."] : ["", "This level can't be won."];
  }

  /** @param {View} view @param {string} measure */
  advice({ standing }, measure) {
    const [{ hint }, { aimed }, hinted] = [this, this.controls, this.hinted()];
    if (aimed) return `Arrows choose and Enter plays: ${aimed.words}.`;
    if (hinted && hint?.verdict === "play") return `Hint: ${hinted.words}. A win takes ${amount(hint.to_go, measure)} from here.`;
    if (this.wantsHint) return hint?.verdict === "unknown" ? `No hint was found: ${hint.why}.` : "Looking for a hint…";
    return standing === "starting" ? "Choose how to start." : "";
  }

  /** Lists some moves, and keeps the focus among them. @param {HTMLElement} list @param {Choice[]} choices */
  list(list, choices) {
    const hadFocus = list.contains(document.activeElement);
    const buttons = choices.slice(0, MAX_BUTTONS).map((choice) => this.button(choice.words, () => this.respond(choice, false)));
    list.replaceChildren(...buttons);
    if (hadFocus) (buttons[0] ?? this.table).focus({ preventScroll: true });
  }

  draw() {
    const { view, game, controls, buttons } = this;
    if (!view || !game) return void (this.status.textContent = this.notice);
    const [[headline = "", ending = ""], hinted] = [this.ending(view, game.stage.measure), this.hinted()];
    this.status.textContent = ending || this.notice || this.advice(view, game.stage.measure);
    this.element.dataset.mood = view.standing === "won" ? "good" : ending ? "bad" : "";
    this.headline.textContent = headline;
    this.banner.hidden = !headline;
    this.readings.replaceChildren(
      ...view.readings.map(({ name, value, limit }) => html("span", {}, `${name} `, html("b", {}, limit === null ? value : `${value} of ${limit}`))),
    );
    this.board.marks.replaceChildren(...controls.marks(), ...(hinted ? moveMarks(hinted, "hinted") : []));
    // A button that is switched off would drop the focus, and with it the keys.
    buttons.undo.ariaDisabled = String(!this.path.length && !this.restarted.length);
    buttons.redo.ariaDisabled = String(!this.undone.length);
    buttons.restart.ariaDisabled = String(!this.path.length);
    buttons.hint.ariaDisabled = String(Boolean(ending));
    buttons.hint.textContent = hinted ? "Play it" : "Hint";
    this.list(this.choices, view.standing === "starting" ? controls.legal : controls.buttons());
    this.list(this.allMoves, this.more.open ? controls.legal : []);
  }
}
