// Drawing the open level. It changes only the text, and shows what the text then holds.

import { Board, CELL, icon, outline } from "#player/board.js";
import { least, minus, nextToward, norm } from "#player/choosing.js";
import { button, html, svg } from "#player/dom.js";
import type { Point } from "#player/types.js";
import type { Easel, Spot, Stroke } from "../engine/protocol.ts";

/** Clockwise from the top, as the engine counts a cell's sides. */
const SIDES: Point[] = [[0, -1], [1, 0], [0, 1], [-1, 0]];
const ARROWS = ["ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft"];
const FENCE_ICON = '<rect class="floor" x="-20" y="-20" width="40" height="40"/><path class="fence" d="M0-16v32"/>';

export interface Listener {
  onstroke(stroke: Stroke): void;
  undo(): void;
  redo(): void;
}

export class Painter {
  private readonly board = new Board("The level");
  private readonly grid = svg("path", { class: "grid" });
  private readonly table = html(
    "div",
    { class: "table", tabindex: 0, role: "application", "aria-label": "The level. Arrow keys move, and Space paints." },
    this.board.element,
  );
  private readonly palette = html("div", { class: "palette", role: "group", "aria-label": "Brushes" });
  private readonly size = html("div", { class: "size" });
  private readonly counts = [html("span"), html("span")];
  private readonly steppers = ["row", "column"].map((noun, axis) => {
    const grow = (lines: number) => () => this.listener.onstroke({ grow: axis === 0 ? [lines, 0] : [0, lines] });
    const [fewer, more] = [button("−", grow(-1), { "aria-label": `Remove a ${noun}` }), button("+", grow(1), { "aria-label": `Add a ${noun}` })];
    return html("div", { class: "stepper" }, fewer, this.counts[axis], more);
  });
  private readonly help = html("p", { class: "help" });
  readonly element = html("div", { class: "painter" }, this.palette, this.table, this.size, this.help);
  private easel: Easel | undefined;
  /** The number of a brush. The one after the last is the fence. */
  private brush = 1;
  /** Where the keys paint. */
  private cursor: Point | undefined;
  /** While the pointer is down: where it was, its last stroke, and whether it puts fences up. */
  private drag: { at: Point; last: string; isUp?: boolean; erases: boolean } | undefined;

  constructor(private readonly listener: Listener) {
    const { element } = this.board;
    this.board.fences.before(this.grid);
    const history = html("div", { class: "stepper" }, button("Undo", () => listener.undo()), button("Redo", () => listener.redo()));
    this.size.append(...this.steppers, history);
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      this.drag = { at: this.board.pointAt(event), last: "", erases: event.button === 2 };
      this.dragTo(this.drag.at);
    });
    element.addEventListener("pointermove", (event) => this.dragTo(this.board.pointAt(event)));
    element.addEventListener("lostpointercapture", () => (this.drag = undefined));
    this.table.addEventListener("keydown", (event) => this.press(event));
    this.table.addEventListener("blur", () => this.board.marks.replaceChildren());
  }

  show(easel: Easel): void {
    const { drawings, stage, frame, spots, brushes, has_fences } = easel;
    const isNew = JSON.stringify(this.choices(easel)) !== JSON.stringify(this.easel && this.choices(this.easel));
    this.easel = easel;
    this.board.set({ ...stage, drawings });
    this.board.show({ drawings, frame });
    this.grid.setAttribute("d", stage.is_hexagonal ? "" : spots.map(([, [x, y]]) => `M${x - CELL / 2} ${y - CELL / 2}h${CELL}v${CELL}h-${CELL}z`).join(""));
    [[easel.rows, "rows"], [easel.cols, "columns"]].forEach((words, axis) => {
      this.counts[axis].textContent = words.join(" ");
      this.steppers[axis].hidden = !easel.can_grow[axis];
    });
    this.help.textContent = `Choose a brush, then tap or drag. The right button erases.${has_fences ? " A fence goes on the nearest side of a cell, or by Shift and an arrow." : ""}`;
    if (!isNew) return;
    const tool = ([name, drawing]: string[], brush: number): HTMLElement =>
      button(html("span", {}, icon(drawing), name), () => this.choose(brush));
    this.palette.replaceChildren(...this.choices(easel).map(tool));
    this.choose(Math.min(this.brush, brushes.length - 1));
  }

  /** The name and the drawing of each brush. */
  private choices({ brushes, drawings, has_fences }: Easel): string[][] {
    const isShared = (name: string): boolean => brushes.filter((other) => other[0] === name).length > 1;
    const named = brushes.map(([name, glyph, drawing]) => [isShared(name) ? `${name} ${glyph}` : name, drawings[drawing]]);
    return has_fences ? [...named, ["fence", FENCE_ICON]] : named;
  }

  private choose(brush: number): void {
    this.brush = brush;
    [...this.palette.children].forEach((tool, at) => (tool.ariaPressed = String(at === brush)));
  }

  private nearest(point: Point): [Spot, Point] | undefined {
    const near = this.easel?.spots.filter(([, centre]) => minus(centre, point).every((part) => Math.abs(part) <= 0.7 * CELL));
    return least(near ?? [], ([, centre]) => norm(minus(centre, point))).at(0);
  }

  private hasFence([x, y]: Point, side: number): boolean {
    return this.board.fences.isPointInStroke(new DOMPoint(x + (SIDES[side][0] * CELL) / 2, y + (SIDES[side][1] * CELL) / 2));
  }

  /** A quick pointer skips cells, so the line between two events is painted too. */
  private dragTo(end: Point): void {
    const { drag, easel } = this;
    if (!drag || !easel) return;
    const [start, by] = [drag.at, minus(end, drag.at)];
    const steps = Math.ceil(norm(by) / (CELL / 4)) || 1;
    drag.at = end;
    for (let step = 1; step <= steps; step++) {
      const point: Point = [start[0] + (by[0] * step) / steps, start[1] + (by[1] * step) / steps];
      const [spot, centre] = this.nearest(point) ?? [];
      if (!spot || !centre) continue;
      let stroke: Stroke = { paint: [drag.erases ? 0 : this.brush, spot] };
      if (this.brush === easel.brushes.length) {
        const [right, down] = minus(point, centre);
        const side = Math.abs(right) > Math.abs(down) ? (right > 0 ? 1 : 3) : down > 0 ? 2 : 0;
        // Near a corner, a drag along one line of fences would catch those across it.
        if (drag.last && (Math.min(Math.abs(right), Math.abs(down)) > CELL / 5 || norm([right, down]) < CELL / 3)) continue;
        stroke = { fence: [spot, side, (drag.isUp ??= !drag.erases && !this.hasFence(centre, side))] };
      }
      if (drag.last !== JSON.stringify(stroke)) this.listener.onstroke(stroke);
      drag.last = JSON.stringify(stroke);
    }
  }

  private press(event: KeyboardEvent): void {
    const { easel, listener } = this;
    const [spot, centre] = (this.cursor && this.nearest(this.cursor)) ?? easel?.spots[0] ?? [];
    if (!easel || !spot || !centre) return;
    const side = ARROWS.indexOf(event.key);
    this.cursor = centre;
    if (side >= 0 && event.shiftKey && easel.has_fences) listener.onstroke({ fence: [spot, side, !this.hasFence(centre, side)] });
    else if (side >= 0) this.cursor = nextToward(easel.spots, (each) => each[1], centre, SIDES[side])?.[1] ?? centre;
    else if (event.key === " " || event.key === "Enter") listener.onstroke({ paint: [this.brush, spot] });
    else if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) listener[event.shiftKey ? "redo" : "undo"]();
    else return;
    event.preventDefault();
    this.board.marks.replaceChildren(outline([this.cursor], "picked"));
  }
}
