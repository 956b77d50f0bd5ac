// From keys, taps and drags to moves: which piece is picked, and which move is aimed at.

/** @import {Choice, Point} from "./types.js" */
import { CELL, arrow, outline } from "./board.js";
import { agreement, arriving, covers, dragged, going, isSame, least, middle, minus, nextToward, norm, reach, tapped } from "./choosing.js";
import { sentence, svg } from "./dom.js";

/** A move to make, something to tell the player, or neither. @typedef {Choice | string | undefined} Response */

/** Shows a move on the board. @param {Choice} choice @param {string} name */
export function moveMarks(choice, name) {
  const { from, to, way, is_picked } = choice;
  const [end, isStill] = [to.length ? to : from, norm(reach(choice)) === 0];
  if (!end.length) return [];
  const marks = [outline(end, name)];
  if (!isStill) marks.push(arrow(middle(from), middle(to), name));
  if (way && (isStill || (!is_picked && agreement(way, reach(choice)) < 0.9))) {
    const [x, y] = middle(end);
    marks.push(arrow([x, y], [x + (CELL * way[0]) / norm(way), y + (CELL * way[1]) / norm(way)], name));
  }
  return marks;
}

export class Controls {
  /** Legal or not. @type {Choice[]} */
  all = [];
  /** @type {Choice[]} */
  legal = [];
  /** The cells of the piece that is picked. @type {Point[]} */
  picked = [];
  /** Several moves that fit what the player did. @type {Choice[]} */
  offered = [];
  /** The one that Enter makes. @type {Choice | undefined} */
  aimed;
  /** The move that was last asked for in vain. @type {Choice | undefined} */
  refused;

  /** Follows a change of position. @param {Choice[]} choices @param {Point[]} picked */
  refresh(choices, picked) {
    [this.all, this.legal] = [choices, choices.filter((choice) => !choice.refusal)];
    this.pick(choices.some((choice) => choice.is_picked && isSame(choice.from, picked)) ? picked : []);
    this.refused = undefined;
  }

  /** @param {Point[]} cells @returns {undefined} */
  pick(cells) {
    [this.picked, this.offered, this.aimed] = [cells, [], undefined];
  }

  /** Those of the picked piece, and those of none. @param {Choice[]} choices */
  atHand(choices) {
    return choices.filter((choice) => !this.picked.length || !choice.is_picked || isSame(choice.from, this.picked));
  }

  /** The moves that need a button, since no arrow and no tap makes them. */
  buttons() {
    if (this.offered.length) return this.offered;
    const isUnreached = (/** @type {Choice} */ choice) => !choice.way && (!choice.is_picked || this.picked.length > 0);
    return this.atHand(this.legal).filter(isUnreached);
  }

  /** @param {Choice[]} fitting @param {Choice[]} others Those that the arrows may go on to. @returns {Response} */
  offer(fitting, others = fitting) {
    if (fitting.length <= 1) return fitting.at(0);
    [this.offered, this.aimed] = [others, least(fitting, (choice) => norm(reach(choice)))[0]];
  }

  /** @param {Choice | undefined} choice */
  refuse(choice) {
    this.refused = choice;
    return choice?.refusal ? sentence(choice.refusal) : "No move goes that way.";
  }

  /** @param {Point} way @returns {Response} */
  arrow(way) {
    if (this.aimed) return this.aimToward(this.aimed, way);
    if (!this.all.some((choice) => choice.way)) return this.pickToward(way);
    // On a board with no `up`, that arrow reaches both ways that slant up.
    const fitting = going(this.atHand(this.all), way, this.all.some((choice) => choice.way && agreement(choice.way, way) > 0.95) ? 0.95 : 0.1);
    let legal = fitting.filter((choice) => !choice.refusal);
    if (!legal.length) return this.refuse(fitting[0]);
    if (legal.some((choice) => !choice.key)) legal = legal.filter((choice) => !choice.key);
    const [{ from, is_picked }] = legal;
    if (legal.some((choice) => choice.is_picked && !isSame(choice.from, from))) {
      this.pick(from);
      return "Several pieces can go that way, and one is picked. Shift with an arrow picks another.";
    }
    if (is_picked && legal.length > 1) this.picked = from;
    return this.offer(legal, is_picked ? this.atHand(this.legal).filter((choice) => choice.is_picked) : legal);
  }

  /** @param {Choice} aimed @param {Point} way @returns {Response} */
  aimToward(aimed, way) {
    const end = (/** @type {Choice} */ choice) => middle(choice.to.length ? choice.to : [[0, 0]]);
    const rivals = this.offered.filter((choice) => isSame(choice.to, aimed.to));
    const turned = going(rivals, way, 0.95);
    if (rivals.length > 1 && turned.length === 1) return turned[0];
    this.aimed = nextToward(this.offered, end, end(aimed), way) ?? rivals[(rivals.indexOf(aimed) + 1) % rivals.length];
  }

  /** @param {Point} way @returns {undefined} */
  pickToward(way) {
    const pieces = this.legal.filter((choice) => choice.is_picked).map((choice) => choice.from);
    this.pick(this.picked.length ? (nextToward(pieces, middle, middle(this.picked), way) ?? this.picked) : (pieces[0] ?? []));
  }

  /** @returns {Response} */
  confirm() {
    return this.aimed ?? this.offer(this.buttons());
  }

  /** @param {string} key @returns {Response} */
  namedKey(key) {
    const fitting = this.atHand(this.legal).filter((choice) => choice.key === key);
    return fitting.length ? this.offer(fitting) : "That move can't be made now.";
  }

  /** @param {Point} point */
  ofPieceAt(point, choices = this.legal) {
    const top = choices.find((choice) => choice.is_picked && covers(choice.from, point));
    return choices.filter((choice) => top && choice.is_picked && isSame(choice.from, top.from));
  }

  /** A piece that would go somewhere is only picked, so that a tap on where it goes is no second move. @param {Point} point @returns {Response} */
  tap(point) {
    const [wasPicked, own] = [covers(this.picked, point), this.ofPieceAt(point)];
    const sent = this.picked.length ? arriving(this.atHand(this.legal), point) : [];
    if (sent.length) return this.offer(sent);
    if (own.length === 1 && !own[0].way && norm(reach(own[0])) === 0) return own[0];
    this.pick(wasPicked ? [] : (own[0]?.from ?? []));
    if (own.length) return;
    if (this.ofPieceAt(point, this.all).length) return "That piece can't move now.";
    const free = tapped(this.legal.filter((choice) => !choice.is_picked), point);
    const only = arriving(this.legal, point);
    return this.offer(free.length || only.length > 1 ? free : only);
  }

  /** What a drag would do if it ended here. @param {Point} from @param {Point} to */
  follow(from, to) {
    const held = this.ofPieceAt(from, this.all);
    const choices = held.length ? held : this.atHand(this.all);
    const fitting = dragged(choices.filter((choice) => !choice.refusal), minus(to, from));
    const isClear = fitting.every((choice) => isSame(choice.from, fitting[0].from));
    return { held: held.at(0)?.from, fitting: isClear ? fitting : [], blocked: going(choices, minus(to, from), 0.6).at(0) };
  }

  /** @param {Point} from @param {Point} to @returns {Response} */
  drop(from, to) {
    const { held, fitting, blocked } = this.follow(from, to);
    this.pick([]);
    if (held && covers([from], to)) return this.pick(held);
    if (fitting.length) return this.offer(fitting);
    return blocked && !blocked.refusal ? "Drag the piece that is to move." : this.refuse(blocked);
  }

  /** The picked piece, where it can go, and the move that is aimed at. */
  marks() {
    const ends = this.picked.length ? this.atHand(this.legal).filter((choice) => choice.is_picked) : this.offered;
    const open = new Map(ends.flatMap((choice) => choice.to).map((cell) => [String(cell), cell]));
    return [
      ...(this.picked.length ? [outline(this.picked, "picked")] : []),
      ...[...open.values()].filter((cell) => !covers(this.picked, cell)).map(([cx, cy]) => svg("circle", { class: "open", cx, cy, r: 5 })),
      ...(this.aimed ? moveMarks(this.aimed, "aimed") : []),
    ];
  }
}
