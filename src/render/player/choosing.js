// Which moves a key, a tap or a drag means, for any rules.

/** @import {Choice, Point} from "./types.js" */
import { CELL } from "./board.js";

/** @param {Point} a @param {Point} b @returns {Point} */
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];

/** @param {Point} vector */
export const norm = (vector) => Math.hypot(...vector);

/** The cosine of the angle between two vectors, or 0 if one is zero. @param {Point} a @param {Point} b */
export const agreement = (a, b) => (a[0] * b[0] + a[1] * b[1]) / (norm(a) * norm(b)) || 0;

/** @param {Point[]} cells @returns {Point} */
export function middle(cells) {
  const [x, y] = cells.reduce((sum, cell) => [sum[0] + cell[0], sum[1] + cell[1]], [0, 0]);
  return [x / cells.length, y / cells.length];
}

/** @param {Point[]} cells @param {Point} point */
export const covers = (cells, point) => cells.some((cell) => minus(cell, point).every((part) => Math.abs(part) <= CELL / 2));

/** @param {Point[]} a @param {Point[]} b */
export const isSame = (a, b) => String(a) === String(b);

/** How far a move takes its mover. @param {Choice} choice @returns {Point} */
export const reach = ({ from, to }) => (from.length && to.length ? minus(middle(to), middle(from)) : [0, 0]);

/** All that score least. @template T @param {T[]} items @param {(item: T) => number} score */
export function least(items, score) {
  const scores = items.map(score);
  const best = scores.reduce((a, b) => Math.min(a, b), Infinity);
  return items.filter((_, at) => scores[at] <= best + 1e-6 && best < Infinity);
}

/** The moves that go most nearly one way, if any goes at all that way. @param {Choice[]} choices @param {Point} way */
export const going = (choices, way, atLeast = 0.4) =>
  least(choices, (choice) => (choice.way && agreement(choice.way, way) > atLeast ? -agreement(choice.way, way) : Infinity));

/** The nearest item in a direction. @template T @param {T[]} items @param {(item: T) => Point} place @param {Point} from @param {Point} way */
export function nextToward(items, place, from, way) {
  const distance = (/** @type {T} */ item) => {
    const offset = minus(place(item), from);
    return agreement(offset, way) > 0.1 ? norm(offset) * (4 - 3 * agreement(offset, way)) : Infinity;
  };
  return least(items, distance).at(0);
}

/** The shortest moves that bring a mover onto a point. @param {Choice[]} choices @param {Point} point */
export const arriving = (choices, point) =>
  least(choices, (choice) => (covers(choice.to, point) && !covers(choice.from, point) ? norm(reach(choice)) : Infinity));

/** What a tap means where no piece is picked: a cell to go to, or else a way. @param {Choice[]} choices @param {Point} point */
export function tapped(choices, point) {
  const exact = arriving(choices, point);
  const directed = choices.filter((choice) => choice.way && choice.from.length);
  if (exact.length || !directed.length) return exact;
  // Where all end on one cell, the choice is of the way to go on from there.
  const { from, to } = directed[0];
  const isFork = directed.length > 1 && to.length && directed.every((choice) => isSame(choice.to, to));
  const origin = isFork ? to : from;
  return covers(origin, point) ? [] : going(directed, minus(point, middle(origin)), 0.7);
}

/** The moves that best follow a drag. @param {Choice[]} choices @param {Point} by */
export function dragged(choices, by) {
  const ahead = choices.filter((choice) => choice.is_picked && agreement(reach(choice), by) > 0.6);
  return least(ahead.length ? ahead : going(choices, by, 0.6), (choice) => norm(minus(reach(choice), by)));
}
