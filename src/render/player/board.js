// A board in SVG: its cells, its movers on their way, and marks over them.

/** @import {Picture, Place, Point, Stage, Stride} from "./types.js" */
import { svg } from "./dom.js";

export const CELL = 40;
/** In milliseconds: a move of one beat, each beat of a longer one, and the longest move. */
const [STEP_TIME, BEAT_TIME, MOVE_TIME] = [110, 65, 1200];

/** Every board of a page shares these. @type {Map<string, string>} */
const drawingIds = new Map();
const library = svg("defs");

/** A reference to a drawing, which is defined on first use. @param {string} drawing */
function reference(drawing) {
  if (!library.isConnected) document.body.append(svg("svg", { class: "definitions", "aria-hidden": "true" }, library));
  let id = drawingIds.get(drawing);
  if (!id) {
    drawingIds.set(drawing, (id = `drawing-${drawingIds.size}`));
    library.appendChild(svg("g", { id })).innerHTML = drawing;
  }
  return `#${id}`;
}

/** One drawing on its own. @param {string} drawing */
export const icon = (drawing) =>
  svg("svg", { class: "icon", viewBox: "-20 -20 40 40", "aria-hidden": "true" }, svg("use", { href: reference(drawing) }));

/** @param {Element} layer @param {Place[]} places @param {string[]} drawings */
function lay(layer, places, drawings) {
  const [all, references] = [new DocumentFragment(), /** @type {string[]} */ ([])];
  for (const [drawing, x, y] of places) all.append(svg("use", { href: (references[drawing] ??= reference(drawings[drawing])), x, y }));
  layer.replaceChildren(all);
}

/** @param {Point} point */
const translation = ([x, y]) => `translate(${x}px, ${y}px)`;

/** @param {Stride[]} strides @param {number} beats @returns {Keyframe[]} */
function keyframes(strides, beats) {
  const frames = strides.flatMap(([beat, from, to]) => [
    { offset: beat / beats, transform: translation(from) },
    { offset: (beat + 1) / beats, transform: translation(to) },
  ]);
  return [{ ...frames[0], offset: 0 }, ...frames, { ...frames[frames.length - 1], offset: 1 }];
}

export class Board {
  terrain = svg("g");
  changes = svg("g", { class: "changes" });
  fences = svg("path", { class: "fence" });
  trails = svg("g", { class: "trails" });
  movers = svg("g", { class: "movers" });
  marks = svg("g", { class: "marks" });
  element = svg("svg", { class: "board" }, this.terrain, this.changes, this.fences, this.trails, this.movers, this.marks);
  /** @type {Map<number, SVGUseElement>} */
  actors = new Map();
  /** Ends the move that is being shown. */
  settle = () => {};

  /** @param {string} label */
  constructor(label) {
    this.element.setAttribute("role", "img");
    this.element.setAttribute("aria-label", label);
  }

  /** @param {Stage} stage */
  set({ width, height, terrain, fences, drawings, has_board }) {
    this.element.toggleAttribute("hidden", has_board === false);
    this.element.setAttribute("viewBox", `0 0 ${width} ${height}`);
    // A small board is not blown up to fill its place.
    this.element.style.maxWidth = `${2 * width}px`;
    this.element.style.setProperty("--shape", String(width / height));
    this.fences.setAttribute("d", fences);
    lay(this.terrain, terrain, drawings);
  }

  /** Returns how many milliseconds it takes. @param {Picture} picture */
  show({ frame, drawings, tracks = [], trails = "" }, isAnimated = false) {
    this.settle();
    const isStill = !isAnimated || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const ways = new Map(isStill ? [] : tracks);
    const beats = Math.max(0, ...[...ways.values()].map((strides) => strides[strides.length - 1][0] + 1));
    const duration = Math.min(beats === 1 ? STEP_TIME : beats * BEAT_TIME, MOVE_TIME);
    const earlier = this.actors;
    this.actors = new Map();
    for (const [id, [drawing, x, y]] of frame.movers) {
      const actor = earlier.get(id) ?? svg("use");
      actor.setAttribute("href", reference(drawings[drawing]));
      actor.style.transform = translation([x, y]);
      this.actors.set(id, this.movers.appendChild(actor));
    }
    const leaving = [...earlier].filter(([id]) => !this.actors.has(id)).map(([, actor]) => actor);
    const animations = [...ways].map(([id, strides]) => earlier.get(id)?.animate(keyframes(strides, beats), { duration }));
    const timer = setTimeout(() => this.settle(), duration);
    this.settle = () => {
      this.settle = () => {};
      clearTimeout(timer);
      for (const animation of animations) animation?.cancel();
      for (const actor of leaving) actor.remove();
      lay(this.changes, frame.changes, drawings);
      this.trails.innerHTML = trails;
    };
    if (duration === 0) this.settle();
    return duration;
  }

  /** A see-through copy of the mover whose first cell is at a point. @param {Point} at @param {Point} by */
  ghost(at, by) {
    const actor = [...this.actors.values()].findLast((each) => each.style.transform === translation(at));
    const href = actor?.getAttribute("href") ?? undefined;
    return svg("use", { class: "ghost", href, x: at[0] + by[0], y: at[1] + by[1] });
  }

  /** @param {MouseEvent} event @returns {Point} */
  pointAt(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.element.getScreenCTM()?.inverse());
    return [x, y];
  }
}

/** A line round some cells. @param {Point[]} cells @param {string} name */
export function outline(cells, name) {
  const half = CELL / 2;
  /** @param {number} x @param {number} y */
  const has = (x, y) => cells.some((cell) => cell[0] === x && cell[1] === y);
  if (cells.length === 1) {
    return svg("rect", { class: name, x: cells[0][0] - half + 1, y: cells[0][1] - half + 1, width: CELL - 2, height: CELL - 2, rx: 8 });
  }
  const sides = cells.flatMap(([x, y]) =>
    [[0, -1], [1, 0], [0, 1], [-1, 0]]
      .filter(([right, down]) => !has(x + CELL * right, y + CELL * down))
      .map(([right, down]) => `M${x + half * (right - down)} ${y + half * (down - right)}l${CELL * down} ${CELL * right}`),
  );
  return svg("path", { class: name, d: sides.join("") });
}

/** @param {Point} from @param {Point} to @param {string} name */
export function arrow([x, y], [toX, toY], name) {
  const [length, angle] = [Math.hypot(toX - x, toY - y) + 6, (Math.atan2(toY - y, toX - x) * 180) / Math.PI];
  const d = `M12-3H${length - 14}V-9L${length} 0L${length - 14} 9V3H12z`;
  return svg("path", { class: `arrow ${name}`, d, transform: `translate(${x} ${y}) rotate(${angle})` });
}
