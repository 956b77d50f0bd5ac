// Plays a level from the states that film.rs has written into the page.

/** @import {Choice, Frame, Game, Gesture, Hint, Picture, Place, Reading, Stage, Stride, View} from "../player/types.js" */

/**
 * A number that stands for something else is its place among the `parts`.
 * @typedef {[drawing: number | Record<string, number>, x: number, y: number]} FilmPlace
 *   It has a drawing for each glyph that the mover may have, if there are several.
 * @typedef {[movers: number[], changes: number[], readings: number]} FilmFrame
 * @typedef {[gesture: number, texts: number, order: number, slots: number, tracks: number, trail: number]} Step
 *   `order` gives each mover's slot in the frame before, and `slots` says whose the tracks are.
 * @typedef {[step: number, target: number]} Way
 * @typedef {[frame: FilmFrame, toWin: number | null, best: number | null, ways: Way[]]} State
 * @typedef {{limit: number | null, drawn: FilmFrame, names: (string | null)[], starts: Way[], first_loss: number, states: State[]}} States
 * @typedef {[step: number, frame: FilmFrame, state: number | null, standing: string]} Shot
 * @typedef {{parts: unknown[], drawings: string[], stage: Omit<Stage, "drawings">, game: States | null, start: FilmFrame,
 *   solution: Shot[], dots: FilmFrame[]}} Data
 *
 * @typedef {{id: number, glyph: string | null}} Actor
 * @typedef {{cast: Actor[], tracks: [number, Stride[]][], trails: string, spent: number}} Moment
 * @typedef {Moment & {state: number | null}} Turn Its state is `null` until a start is chosen.
 */

const FIRST_PLACEHOLDER = 0x100000;

export class Film {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    /** @type {Stage} */
    this.stage = { ...data.stage, drawings: data.drawings };
  }

  /** @template T @param {number} number @returns {T} */
  part(number) {
    return /** @type {T} */ (this.data.parts[number]);
  }

  /** @param {number} number @param {Actor[]} cast @returns {Gesture} */
  gesture(number, cast) {
    const [gesture, texts] = /** @type {Step} */ (this.part(number));
    const glyph = (/** @type {string} */ letter) => cast[(letter.codePointAt(0) ?? 0) - FIRST_PLACEHOLDER]?.glyph ?? letter;
    const [say, words] = /** @type {string[]} */ (this.part(texts)).map((text) => [...text].map(glyph).join(""));
    return { .../** @type {Gesture} */ (this.part(gesture)), say, words };
  }

  /** @param {Moment} before @param {number} number @returns {Moment} */
  after({ cast, trails, spent }, number) {
    const [gesture, , order, slots, tracks, trail] = /** @type {Step} */ (this.part(number));
    let fresh = Math.max(-1, ...cast.map((actor) => actor.id));
    return {
      cast: /** @type {(number | null)[]} */ (this.part(order)).map((slot) => cast[slot ?? -1] ?? { id: ++fresh, glyph: null }),
      tracks: /** @type {number[]} */ (this.part(slots)).map((slot, at) => [cast[slot]?.id ?? -1, /** @type {Stride[][]} */ (this.part(tracks))[at]]),
      trails: trails + /** @type {string} */ (this.part(trail)),
      spent: spent + /** @type {Gesture} */ (this.part(gesture)).cost,
    };
  }

  /** @param {FilmFrame} frame @param {Partial<Moment>} moment @returns {Picture} */
  picture([movers, changes], { cast = [], tracks, trails } = {}) {
    /** @param {number} number @param {string | null} [glyph] @returns {Place} */
    const place = (number, glyph) => {
      const [drawing, x, y] = /** @type {FilmPlace} */ (this.part(number));
      return [typeof drawing === "number" ? drawing : (drawing[glyph ?? ""] ?? Object.values(drawing)[0]), x, y];
    };
    /** @type {Frame} */
    const frame = {
      changes: changes.map((number) => place(number)),
      movers: movers.map((number, slot) => [cast[slot]?.id ?? slot, place(number, cast[slot]?.glyph)]),
    };
    return { drawings: this.data.drawings, frame, tracks, trails };
  }

  /** The start of the solution, and each of its moves. */
  solution() {
    /** @type {Moment} */
    let moment = { cast: [], tracks: [], trails: "", spent: 0 };
    return this.data.solution.map(([step, frame, state]) => {
      const { words } = this.gesture(step, []);
      moment = this.after(moment, step);
      return { words, state, ...this.picture(frame, moment) };
    });
  }
}

/** @implements {Game} */
export class FilmedGame {
  /** @param {Film} film @param {States} all */
  constructor(film, all) {
    this.film = film;
    this.all = all;
    this.stage = film.stage;
    /** @type {Turn} */
    const drawn = { state: null, cast: all.names.map((glyph, id) => ({ id, glyph })), tracks: [], trails: "", spent: 0 };
    this.first = all.starts.length === 1 ? this.follow(drawn, all.starts[0]) : drawn;
    /** The least that a win takes. */
    this.best = Math.min(...all.starts.map(([, state]) => all.states[state][1] ?? Infinity));
  }

  /** @param {Turn} turn @param {Way} way @returns {Turn} */
  follow(turn, [step, state]) {
    return { ...this.film.after(turn, step), state };
  }

  /** @param {Turn} turn @returns {(Choice & {link: Way})[]} */
  choices({ state, cast, spent }) {
    /** @type {Map<string, number>} */
    const seen = new Map();
    return (state === null ? this.all.starts : this.all.states[state][3]).map((link) => {
      const gesture = this.film.gesture(link[0], cast);
      const count = (seen.get(gesture.say) ?? 0) + 1;
      seen.set(gesture.say, count);
      const refusal = spent + gesture.cost > (this.all.limit ?? Infinity) ? "that would go past the limit" : null;
      return { ...gesture, name: count > 1 ? `${gesture.say}#${count}` : gesture.say, refusal, link };
    });
  }

  /** @param {string[]} path */
  walk(path) {
    let [turn, made] = [this.first, 0];
    for (const name of path) {
      const choice = this.choices(turn).find((each) => each.name === name && !each.refusal);
      if (!choice) break;
      [turn, made] = [this.follow(turn, choice.link), made + 1];
    }
    return { turn, made };
  }

  /** @param {string[]} path @returns {Promise<View>} */
  async view(path) {
    const [{ turn, made }, { all, film }] = [this.walk(path), this];
    const [frame, toWin, best] = turn.state === null ? [all.drawn] : all.states[turn.state];
    const isWon = toWin === 0 && best === null;
    return {
      ...film.picture(frame, turn),
      made,
      text: "",
      choices: this.choices(turn),
      standing: turn.state === null ? "starting" : turn.state >= all.first_loss ? "lost" : isWon ? "won" : "playing",
      trouble: null,
      spent: turn.spent,
      readings: [{ name: this.stage.measure, value: String(turn.spent), limit: all.limit }, .../** @type {Reading[]} */ (film.part(frame[2]))],
    };
  }

  /** @param {string[]} path @returns {Promise<Hint>} */
  async hint(path) {
    const [{ turn }, { states, starts, limit }] = [this.walk(path), this.all];
    const [, toWin, best] = turn.state === null ? [null, this.best, starts.findIndex(([, state]) => states[state][1] === this.best)] : states[turn.state];
    const choice = this.choices(turn)[best ?? -1];
    const isHopeless = !choice || toWin === null || turn.spent + toWin > (limit ?? Infinity);
    return isHopeless ? { verdict: "hopeless" } : { verdict: "play", name: choice.name, to_go: toWin };
  }

  /** The fewest moves that reach a state, by breadth-first search. @param {number} target */
  pathTo(target) {
    const [queue, seen] = [[{ turn: this.first, path: /** @type {string[]} */ ([]) }], new Set([this.first.state])];
    for (const { turn, path } of queue) {
      if (turn.state === target) return path;
      for (const { link, name, refusal } of this.choices(turn)) {
        if (refusal || seen.has(link[1])) continue;
        seen.add(link[1]);
        queue.push({ turn: this.follow(turn, link), path: [...path, name] });
      }
    }
  }
}
