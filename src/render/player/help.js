// What a player is told of a level besides its board: what the pieces are, and how to move them.

/** @import {Choice, Point, Stage} from "./types.js" */
import { icon } from "./board.js";
import { button, html, svg } from "./dom.js";

/** @param {Stage} stage */
export const legend = ({ legend, drawings }) => legend.map(([name, drawing]) => html("li", {}, icon(drawings[drawing]), name));

/** The signs of the ways that some moves go. @param {Choice[]} choices */
const signs = (choices) => new Set(choices.flatMap(({ way }) => (way ? [String(way.map(Math.sign))] : [])));

/** @param {Choice[]} choices */
const hasSlants = (choices) => choices.some(({ way }) => way?.every((part) => part !== 0));

/** @param {Stage} stage @param {Choice[]} choices @param {boolean} hasHints */
export function instructions(stage, choices, hasHints) {
  const [hasPieces, hasWays] = [choices.some((choice) => choice.is_picked), choices.some((choice) => choice.way)];
  const keys = [
    (hasWays || hasPieces) && ["← ↑ → ↓", hasWays ? "move" : "pick"],
    hasSlants(choices) && ["7 9 1 3", "slant"],
    hasPieces && hasWays && ["Shift+arrow", "pick a piece"],
    hasPieces && !hasWays && ["Enter", "move"],
    ...stage.keys.map(([key, move]) => [key === "space" ? "Space" : key.toUpperCase(), move]),
    ["U", "undo"],
    ["R", "restart"],
    hasHints && ["H", "hint"],
  ];
  const pieces = hasWays ? "Drag a piece, or tap it and then where it goes." : "Tap a cell or a piece.";
  return [
    html("p", {}, hasPieces ? pieces : hasWays ? "Swipe, or tap where to go." : "Choose a move."),
    html("p", { class: "keys" }, ...keys.map((key) => key && html("span", {}, html("kbd", {}, key[0]), ` ${key[1]}`))),
  ];
}

/** Buttons for the ways, where no piece is picked. @param {Choice[]} choices @param {(way: Point) => void} go */
export function arrowPad(choices, go) {
  const used = signs(choices.filter((choice) => !choice.is_picked));
  /** @type {[Point, string][]} */
  const ways = [[[-1, 0], "Left"], [[0, -1], "Up"], [[0, 1], "Down"], [[1, 0], "Right"]];
  if (hasSlants(choices)) ways.push([[-1, -1], "Up left"], [[1, -1], "Up right"], [[-1, 1], "Down left"], [[1, 1], "Down right"]);
  return (used.size ? ways : []).map(([way, name]) => {
    const transform = `rotate(${(Math.atan2(way[1], way[0]) * 180) / Math.PI})`;
    const sign = svg("svg", { viewBox: "-12 -12 24 24", "aria-hidden": "true" }, svg("path", { d: "M-8 0H8M2-6L8 0L2 6", transform }));
    return button(sign, () => go(way), { "aria-label": name });
  });
}
