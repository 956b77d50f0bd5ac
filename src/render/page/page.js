// Works the report's board: steps through the solution, and lets the reader play. film.rs writes the data.

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {[drawing: string | Record<string, string>, x: number, y: number]} Place
 *   The id of a drawing, or one for each glyph that the mover may have.
 * @typedef {[movers: number[], painted: number[], note: number]} Frame
 *   Indexes into `places` and `notes`.
 * @typedef {[order: (number | null)[], exits: [slot: number, at: Point][]]} Change
 *   Each mover's slot in the frame before, and where those that leave were last.
 * @typedef {{say: string, state: number | null, shots: [Frame, Change][]}} Scene
 * @typedef {[say: string, cost: number, change: Change, way: [x: number, y: number, strides: number],
 *   from: Point[], to: Point[]]} Move
 *   `from` is what the player picks, if anything, and `to` is where that ends.
 * @typedef {[move: number, target: number]} Way
 * @typedef {[frame: Frame, toWin: number | null, best: number | null, ways: Way[]]} State
 * @typedef {(string | null)[]} Names
 * @typedef {{say: string, state: number, names: Names}} Start
 * @typedef {{measure: string, limit: number | null, starts: Start[], firstLoss: number,
 *   moves: Move[], states: State[]}} Game
 * @typedef {{state: number, names: Names, spent: number}} Turn
 */

const FIRST_PLACEHOLDER = 0x100000;
const HALF_CELL = 20;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{places: Place[], notes: string[], solution: Scene[], keepsTrails: boolean, game: Game | null}} */
const data = JSON.parse(element("data").textContent ?? "");

/** @param {string} name @param {Record<string, string | number>} attributes */
function shape(name, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  return made;
}

/** The movers on the board, in the order of the frame that is shown. @type {SVGElement[]} */
let actors = [];

/** @param {SVGElement} actor @param {Point} at */
function moveTo(actor, [x, y]) {
  actor.style.transform = `translate(${x}px, ${y}px)`;
}

/**
 * Shows a frame. With a change from the last one, the movers glide there in `pace` milliseconds.
 * @param {Frame} frame @param {Change | null} change @param {number} pace @param {Names} names
 */
function show([movers, painted, note], change, pace, names = []) {
  const [layer, before] = [element("movers"), actors];
  const [order, exits] = change ?? [[], []];
  layer.style.setProperty("--pace", `${pace}ms`);
  actors = movers.map((_, slot) => before[order[slot] ?? -1] ?? shape("g", {}));
  const leaving = new Map(exits.map(([slot, at]) => [before[slot], at]));
  const kept = new Set([...actors, ...leaving.keys()]);
  for (const old of [...layer.children]) if (!kept.has(/** @type {SVGElement} */ (old))) old.remove();
  for (const [actor, at] of leaving) {
    moveTo(actor, at);
    actor.style.opacity = "0";
  }
  actors.forEach((actor, slot) => {
    const [drawing, x, y] = data.places[movers[slot]];
    const id = typeof drawing === "string" ? drawing : (drawing[names[slot] ?? ""] ?? Object.values(drawing)[0]);
    actor.replaceChildren(shape("use", { href: `#${id}` }));
    moveTo(actor, [x, y]);
    if (!actor.isConnected) layer.append(actor);
  });
  const paint = painted.map((place) => data.places[place]);
  element("painted").replaceChildren(...paint.map(([id, x, y]) => shape("use", { href: `#${id}`, x, y })));
  element("variables").textContent = data.notes[note];
}

/** Rings a state in the drawing of the graph. @param {number | null} state */
function locate(state) {
  document.querySelector("#graph .here")?.classList.remove("here");
  document.getElementById(`state-${state}`)?.classList.add("here");
}

/** @param {(move: number) => boolean} isShown */
function showTrails(isShown) {
  [...element("trails").children].forEach((trail, index) => trail.classList.toggle("shown", isShown(index + 1)));
}

class Watcher {
  at = 0;
  last = data.solution.length - 1;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  timer;
  isRunning = false;
  scrub = /** @type {HTMLInputElement} */ (element("scrub"));

  constructor() {
    this.scrub.max = String(this.last);
    this.scrub.oninput = () => this.jump(Number(this.scrub.value));
    element("back").onclick = () => this.jump(this.at - 1);
    element("next").onclick = () => this.step();
    element("run").onclick = () => this.toggle();
  }

  /** @param {boolean} isRunning */
  setRunning(isRunning) {
    clearTimeout(this.timer);
    this.isRunning = isRunning;
    element("run").textContent = isRunning ? "Pause" : "Run";
  }

  describe() {
    const { say, state } = data.solution[this.at];
    const start = this.last > 0 ? `Start, ${this.last} ${this.last === 1 ? "move" : "moves"} to go` : "";
    element("status").textContent = this.at > 0 ? `Move ${this.at} of ${this.last}: ${say}` : start;
    this.scrub.value = String(this.at);
    locate(state);
  }

  /** @param {number} upTo */
  trail(upTo) {
    showTrails((move) => (data.keepsTrails ? move <= upTo : move === upTo && move === this.at));
  }

  /** @param {number} move */
  jump(move) {
    this.setRunning(false);
    this.at = Math.max(0, Math.min(move, this.last));
    const { shots } = data.solution[this.at];
    show(shots[shots.length - 1][0], null, 0);
    this.trail(this.at);
    this.describe();
  }

  step() {
    this.jump(this.at);
    // Reading the layout settles the movers where they are, so that they glide from there.
    element("movers").getBoundingClientRect();
    this.advance();
  }

  advance() {
    if (this.at === this.last) return this.setRunning(false);
    const { shots } = data.solution[++this.at];
    const pace = Math.min(shots.length > 1 ? 90 : 160, 2000 / shots.length);
    /** @param {number} index */
    const shoot = (index) => {
      if (index < shots.length) {
        show(...shots[index], pace);
        this.timer = setTimeout(() => shoot(index + 1), pace);
      } else {
        this.trail(this.at);
        if (this.isRunning) this.timer = setTimeout(() => this.advance(), this.last > 30 ? 40 : 260);
      }
    };
    this.trail(this.at - 1);
    this.describe();
    shoot(0);
  }

  toggle() {
    const wasRunning = this.isRunning;
    this.jump(this.at === this.last && !wasRunning ? 0 : this.at);
    if (wasRunning) return;
    this.setRunning(true);
    this.timer = setTimeout(() => this.advance(), 60);
  }

  /** @type {Record<string, (() => void) | undefined>} */
  keys = {
    ArrowLeft: () => this.jump(this.at - 1),
    ArrowRight: () => this.step(),
    Home: () => this.jump(0),
    End: () => this.jump(this.last),
    " ": () => this.toggle(),
  };
}

/** @param {Point[]} cells @param {Point} point */
const covers = (cells, [x, y]) => cells.some((cell) => Math.max(Math.abs(cell[0] - x), Math.abs(cell[1] - y)) < HALF_CELL);

class Player {
  /** The game so far. It is empty while a start is still to be chosen. @type {Turn[]} */
  turns = [];
  /** The cells of the mover that the player has picked. @type {Point[]} */
  picked = [];

  /** @param {Game} game */
  constructor(game) {
    this.game = game;
    element("hint").onclick = () => this.hint();
    element("undo").onclick = () => this.undo();
    element("restart").onclick = () => this.restart();
  }

  /** @returns {Turn | undefined} */
  get now() {
    return this.turns[this.turns.length - 1];
  }

  /** @param {number} spent */
  allows(spent) {
    return spent <= (this.game.limit ?? Infinity);
  }

  /** The legal moves, or those of the mover that is picked. */
  ways() {
    const all = this.now && this.allows(this.now.spent) ? this.game.states[this.now.state][3] : [];
    return all.filter(([move]) => this.picked.length === 0 || covers(this.game.moves[move][4], this.picked[0]));
  }

  /** @param {Way} way */
  spell([move]) {
    const name = (/** @type {string} */ letter) => this.now?.names[(letter.codePointAt(0) ?? 0) - FIRST_PLACEHOLDER];
    return [...this.game.moves[move][0]].map((letter) => name(letter) ?? letter).join("") || "move";
  }

  summary() {
    if (!this.now) return "Choose how to start.";
    const [{ state, spent }, { measure, limit, firstLoss, states }] = [this.now, this.game];
    const [, toWin, best, ways] = states[state];
    const score = `${measure}: ${spent}${limit === null ? "" : ` of ${limit}`}`;
    if (!this.allows(spent)) return `Over the limit. ${score}`;
    if (state >= firstLoss) return `Lost. ${score}`;
    if (toWin === 0 && best === null) {
      const least = Math.min(...this.game.starts.map((start) => states[start.state][1] ?? Infinity));
      return `Won! ${score}${spent === least ? ", the best there is" : `; the best is ${least}`}`;
    }
    return ways.length === 0 ? `No move is left. ${score}` : score;
  }

  /** @param {Change | null} change */
  draw(change = null) {
    const { state, names } = this.now ?? this.game.starts[0];
    show(this.game.states[state][0], change, 140, names);
    locate(this.now ? state : null);
    this.offer();
  }

  /** Lists the moves, and marks where the picked mover can go. */
  offer() {
    /** @param {string} text @param {() => void} action */
    const button = (text, action) => Object.assign(document.createElement("button"), { textContent: text, onclick: action });
    const list = element("moves");
    const hadFocus = list.contains(document.activeElement);
    const buttons = this.now
      ? this.ways().map((way) => button(this.spell(way), () => this.make(way)))
      : this.game.starts.map((start) => button(start.say, () => this.begin(start)));
    list.replaceChildren(...buttons);
    if (hadFocus) (buttons[0] ?? element("undo")).focus({ preventScroll: true });
    const ends = this.picked.length > 0 ? this.ways().flatMap(([move]) => this.game.moves[move][5]) : [];
    element("marks").replaceChildren(
      ...this.picked.map(([cx, cy]) => shape("circle", { class: "chosen", cx, cy, r: 16 })),
      ...ends.filter((end) => !covers(this.picked, end)).map(([cx, cy]) => shape("circle", { class: "open", cx, cy, r: 5 })),
    );
    element("status").textContent = this.summary();
  }

  /** @param {Start} start */
  begin({ state, names }) {
    this.turns = [{ state, names, spent: 0 }];
    this.draw();
  }

  restart() {
    [this.turns, this.picked] = [[], []];
    if (this.game.starts.length === 1) this.begin(this.game.starts[0]);
    else this.draw();
  }

  undo() {
    if (this.turns.length <= 1) return this.restart();
    this.turns.pop();
    this.picked = [];
    this.draw();
  }

  /** @param {Way} way */
  make([move, state]) {
    const [, cost, change, , , to] = this.game.moves[move];
    const { names, spent } = /** @type {Turn} */ (this.now);
    this.turns.push({ state, names: change[0].map((slot) => names[slot ?? -1] ?? null), spent: spent + cost });
    this.picked = this.picked.length > 0 ? to : [];
    if (this.ways().length === 0) this.picked = [];
    this.draw(change);
  }

  hint() {
    this.picked = [];
    this.offer();
    const { states, starts, measure } = this.game;
    const costs = (this.now ? [this.now] : starts).map(({ state }) => states[state][1] ?? Infinity);
    const toWin = Math.min(...costs);
    const best = this.now ? states[this.now.state][2] : costs.indexOf(toWin);
    if (toWin === Infinity || !this.allows((this.now?.spent ?? 0) + toWin)) {
      element("status").textContent = `No win is possible from here.${this.turns.length > 1 ? " Undo a move." : ""}`;
    } else if (best !== null) {
      const button = /** @type {HTMLElement} */ (element("moves").children[best]);
      button.classList.add("best");
      button.focus();
      element("status").textContent = `Try ${button.textContent} (${measure}: ${toWin} to go)`;
    }
  }

  /** Makes the shortest move that goes one way. @param {number} x @param {number} y */
  push(x, y) {
    const moves = this.game.moves;
    const ways = this.ways().filter(([move]) => moves[move][3][0] === x && moves[move][3][1] === y);
    ways.sort(([a], [b]) => moves[a][3][2] - moves[b][3][2]);
    if (new Set(ways.map(([move]) => String(moves[move][4]))).size > 1) {
      element("status").textContent = "Several pieces can go that way. Click one first.";
    } else if (ways.length > 0) {
      this.make(ways[0]);
    }
  }

  /** Sends the picked mover to a point, or picks what is there. @param {Point} point */
  click(point) {
    const moves = this.game.moves;
    const wasPicked = covers(this.picked, point);
    const arriving = () => this.ways().filter(([move]) => covers(moves[move][5], point));
    const nearest = arriving().sort(([a], [b]) => moves[a][3][2] - moves[b][3][2])[0];
    if (this.picked.length > 0 && !wasPicked && nearest) return this.make(nearest);
    this.picked = [];
    const leaving = wasPicked ? [] : this.ways().filter(([move]) => covers(moves[move][4], point));
    const meant = leaving.length > 0 || wasPicked ? leaving : arriving();
    if (meant.length === 1) return this.make(meant[0]);
    if (leaving.length > 0) this.picked = moves[leaving[0][0]][4];
    this.offer();
  }

  /** @type {Record<string, (() => void) | undefined>} */
  keys = {
    ArrowUp: () => this.push(0, -1),
    ArrowRight: () => this.push(1, 0),
    ArrowDown: () => this.push(0, 1),
    ArrowLeft: () => this.push(-1, 0),
    h: () => this.hint(),
    u: () => this.undo(),
    r: () => this.restart(),
  };
}

const watcher = new Watcher();
const player = data.game && new Player(data.game);
/** @type {Watcher | Player} */
let mode = watcher;

/** @param {Watcher | Player} next */
function enter(next) {
  mode = next;
  watcher.jump(watcher.at);
  element("marks").replaceChildren();
  element("watching").hidden = mode !== watcher || watcher.last === 0;
  element("playing").hidden = mode === watcher;
  element("watch").ariaPressed = String(mode === watcher);
  element("play").ariaPressed = String(mode !== watcher);
  if (mode instanceof Player) {
    showTrails(() => false);
    if (mode.now) mode.draw();
    else mode.restart();
  }
}

element("watch").hidden = watcher.last === 0;
element("watch").onclick = () => enter(watcher);
element("play").hidden = !player;
element("play").onclick = () => enter(player ?? watcher);
element("board").onclick = (event) => {
  const board = /** @type {SVGSVGElement} */ (event.currentTarget);
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(board.getScreenCTM()?.inverse());
  if (mode instanceof Player) mode.click([x, y]);
};
document.onkeydown = (event) => {
  const action = mode.keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const pressesButton = event.key === " " && event.target instanceof HTMLButtonElement;
  if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};
enter(watcher.last === 0 && player ? player : watcher);
