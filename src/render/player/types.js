// What the player is given. stage.rs, gesture.rs and game/table.rs write it.

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {[drawing: number, x: number, y: number]} Place
 * @typedef {{changes: Place[], movers: [id: number, place: Place][]}} Frame
 * @typedef {[beat: number, from: Point, to: Point]} Stride
 * @typedef {[id: number, strides: Stride[]][]} Tracks
 * @typedef {{name: string, value: string, limit: number | null}} Reading
 *
 * @typedef {object} Stage What stays the same throughout a game.
 * @property {string[]} drawings In SVG, with every text of the user's escaped.
 * @property {number} width
 * @property {number} height
 * @property {Place[]} terrain
 * @property {string} fences
 * @property {boolean} has_board
 * @property {boolean} is_hexagonal
 * @property {string} goal
 * @property {string} measure
 * @property {[name: string, drawing: number][]} legend
 * @property {[key: string, move: string][]} keys
 *
 * @typedef {object} Gesture
 * @property {string} say
 * @property {string} words
 * @property {string | null} key
 * @property {Point | null} way
 * @property {boolean} is_picked Whether the player picks what is at `from`.
 * @property {Point[]} from
 * @property {Point[]} to
 * @property {number} cost
 *
 * @typedef {Gesture & {name: string, refusal: string | null}} Choice
 *
 * @typedef {object} Picture
 * @property {string[]} drawings
 * @property {Frame} frame
 * @property {Tracks} [tracks] How the movers came there.
 * @property {string} [trails] In SVG.
 *
 * @typedef {object} Situation
 * @property {number} made How many of the moves that were asked for could be made.
 * @property {string} text
 * @property {Choice[]} choices
 * @property {"starting" | "playing" | "won" | "lost"} standing
 * @property {string | null} trouble
 * @property {number} spent
 * @property {Reading[]} readings
 *
 * @typedef {Picture & Situation} View
 * @typedef {{verdict: "play", name: string, to_go: number} | {verdict: "hopeless"} | {verdict: "unknown", why: string}} Hint
 *
 * @typedef {object} Game A level. A position is known by the names of the moves that lead there.
 * @property {Stage} stage
 * @property {(path: string[]) => Promise<View>} view
 * @property {(path: string[], isAsked: boolean) => Promise<Hint>} [hint] Unasked, it only looks for a dead end.
 */

export {};
