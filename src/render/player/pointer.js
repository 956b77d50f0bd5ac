// Tells taps from drags, for a mouse, a pen or a finger.

/** @import {Board} from "./board.js" */
/** @import {Point} from "./types.js" */

/** A press that wanders less, in the screen's pixels, is a tap. */
const SLOP = 12;

/**
 * @param {Board} board
 * @param {{tap(at: Point): void, drag(from: Point, to: Point): void, drop(from: Point, to: Point | null): void}} hand
 *   A drop to nowhere is a drag that was called off.
 */
export function followPointer(board, hand) {
  /** @type {{first: PointerEvent, from: Point, isDrag: boolean} | null} */
  let press = null;
  const { element } = board;
  element.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    press = { first: event, from: board.pointAt(event), isDrag: false };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (press?.first.pointerId !== event.pointerId) return;
    press.isDrag ||= Math.hypot(event.clientX - press.first.clientX, event.clientY - press.first.clientY) > SLOP;
    if (press.isDrag) hand.drag(press.from, board.pointAt(event));
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    element.addEventListener(type, (event) => {
      if (press?.first.pointerId !== event.pointerId) return;
      const { from, isDrag } = press;
      press = null;
      if (isDrag) hand.drop(from, type === "pointerup" ? board.pointAt(event) : null);
      else if (type === "pointerup") hand.tap(from);
    });
  }
}
