// Puts the report together: the level to play, the solution to watch, and the dots of the graph to open.

import { Board } from "../player/board.js";
import { button, byId, digest, html, recall, remember, strings } from "../player/dom.js";
import { legend } from "../player/help.js";
import { Player } from "../player/player.js";
import { Film, FilmedGame } from "./film.js";
import { Watcher } from "./watcher.js";

const source = byId("data").textContent;
const film = new Film(JSON.parse(source));
const game = film.data.game && new FilmedGame(film, film.data.game);
const player = new Player();
const dots = [.../** @type {NodeListOf<SVGElement>} */ (document.querySelectorAll("#graph .dot"))];

/** A board that is only looked at. @param {import("./film.js").FilmFrame} frame @param {string} label */
function still(frame, label) {
  const board = new Board(label);
  board.set(film.stage);
  board.show(film.picture(frame));
  return board.element;
}

/** @param {number | null} state */
function locate(state) {
  for (const dot of dots) dot.classList.toggle("here", dot.dataset.state === String(state));
}

/** @param {SVGElement} dot */
function openDot(dot) {
  const [state, frame] = [Number(dot.dataset.state), film.data.dots[dots.indexOf(dot)]];
  const path = game?.pathTo(state);
  const play = async () => {
    if (game) await player.open(game, path);
    player.table.focus();
  };
  for (const other of dots) other.tabIndex = other === dot ? 0 : -1;
  locate(state);
  byId("dot").replaceChildren(
    html("div", {}, html("p", {}, dot.textContent), frame && still(frame, "The dot's board"), path && button("Play from here", play)),
  );
  byId("dot").hidden = false;
}

if (game) {
  const key = `carom report ${digest(source)}`;
  player.best = game.best;
  player.onchange = () => remember(key, player.path);
  byId("play").prepend(player.element);
  void player.open(game, strings(recall(key)));
} else {
  const pieces = html("ul", { class: "pieces" }, ...legend(film.stage));
  byId("play").prepend(html("div", { class: "player" }, html("p", { class: "goal" }, film.stage.goal), still(film.data.start, "The board"), pieces));
}

if (film.data.solution.length > 1) byId("watcher").append(new Watcher(film.stage, film.solution(), locate).element);

dots.forEach((dot, at) => {
  // The arrows go from dot to dot, so that Tab stops at only one.
  dot.tabIndex = at === 0 ? 0 : -1;
  dot.addEventListener("click", () => openDot(dot));
  dot.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Enter: 0, " ": 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const next = dots[at + step] ?? dot;
    openDot(next);
    next.focus();
  });
});
