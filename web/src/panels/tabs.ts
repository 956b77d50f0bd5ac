// A row of buttons, each of which shows the panel that it controls.

import { byId } from "#player/dom.js";

/** Returns a way to show a panel by its id. */
export function tabs(list: HTMLElement): (id: string) => void {
  const buttons = [...list.querySelectorAll("button")];
  const panel = (tab: Element): string => tab.getAttribute("aria-controls") ?? "";
  const show = (id: string): void => {
    for (const tab of buttons) {
      tab.ariaPressed = String(panel(tab) === id);
      byId(panel(tab)).toggleAttribute("data-away", panel(tab) !== id);
    }
  };
  for (const tab of buttons) tab.addEventListener("click", () => show(panel(tab)));
  show(panel(buttons.find((tab) => tab.ariaPressed === "true") ?? buttons[0]));
  return show;
}
