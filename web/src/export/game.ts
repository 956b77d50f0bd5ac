// The script of an exported game: a list of levels, the player, and what has been solved.

import { amount, button, byId, digest, html, reason, recall, remember, strings } from "#player/dom.js";
import { Player } from "#player/player.js";
import { Games } from "../engine/game.ts";
import { compile } from "../engine/instance.ts";
import style from "./game.css?inline";
import { type Pack, fromBase64 } from "./page.ts";

interface Saved {
  path: string[];
  /** The least total that the player has won with. */
  best?: number;
}

const { title, project, levels, hasHints } = JSON.parse(byId("pack").textContent) as Pack;
// A level is known by its text, so progress outlasts a new edition with more levels or another order.
const keys = levels.map(({ text }) => `carom game ${digest(title)} ${digest(text)}`);
const lastKey = `carom game ${digest(title)}`;
const saved = keys.map((key): Saved => {
  const { path, best } = (recall(key) ?? {}) as Partial<Saved>;
  return { path: strings(path), best: typeof best === "number" ? best : undefined };
});

const player = new Player();
const games = compile(fromBase64(byId("engine").textContent)).then((module) => new Games(module));
const [heading, record, tally] = [html("h2"), html("p", { class: "note" }), html("p", { class: "tally" })];
const tiles = levels.map((_, index) => button(String(index + 1), () => open(index, true)));
const next = button("Next level", () => open(current + 1, true));
let current = 0;

function nameOf(index: number): string {
  const { title } = levels[index];
  return /^(level\s*)?\d*$/i.test(title) ? `Level ${index + 1}` : `Level ${index + 1}: ${title}`;
}

function showProgress(): void {
  const [solved, { best }] = [saved.filter((each) => each.best !== undefined).length, saved[current]];
  tally.textContent = solved === levels.length ? "All solved. Well done!" : `${solved} of ${levels.length} solved`;
  heading.textContent = nameOf(current);
  record.textContent = best === undefined ? "" : `Your best: ${amount(best, player.game?.stage.measure ?? "moves")}`;
  tiles.forEach((tile, index) => {
    const isSolved = saved[index].best !== undefined;
    tile.classList.toggle("solved", isSolved);
    tile.ariaLabel = tile.title = nameOf(index) + (isSolved ? ", solved" : "");
    tile.ariaCurrent = String(index === current);
  });
}

function open(index: number, takesFocus: boolean): void {
  const load = async (): Promise<void> => {
    await player.load(await (await games).open(project, levels[index].text, hasHints), saved[index].path, () => (current = index));
    remember(lastKey, keys[index]);
    if (!takesFocus) return;
    player.table.focus({ preventScroll: true });
    scrollTo({ top: 0 });
  };
  void player.enqueue(() => load().catch((error: unknown) => (player.notice = reason(error))));
}

player.onchange = ({ standing, spent }) => {
  const [{ best }, isWon] = [saved[current], standing === "won"];
  saved[current] = { path: isWon ? [] : player.path, best: isWon ? Math.min(best ?? spent, spent) : best };
  remember(keys[current], saved[current]);
  next.hidden = !isWon || current + 1 === levels.length;
  showProgress();
};
player.banner.append(next);
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && !next.hidden && (target === document.body || target === player.table)) next.click();
});

document.head.append(html("style", {}, style));
document.body.append(
  html("header", {}, html("h1", {}, title), tally),
  html(
    "main",
    {},
    html("section", { class: "card play" }, html("div", { class: "heading" }, heading, record), player.element),
    html("nav", { class: "card", "aria-label": "Levels" }, html("h2", {}, "Levels"), html("div", {}, ...tiles)),
  ),
  html("footer", { class: "note" }, "Made with carom"),
);
open(Math.max(0, keys.indexOf(String(recall(lastKey)))), false);
