// Making elements. A string among the children is always text.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {(Node | string | false | null | undefined)[]} Children */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Children} children */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Attributes} attributes @param {Children} children */
export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @template {keyof SVGElementTagNameMap} Tag @param {Tag} tag @param {Attributes} attributes @param {Children} children */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {Node | string} label @param {(event: MouseEvent) => unknown} action @param {Attributes} attributes */
export function button(label, action, attributes = {}) {
  const made = html("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found;
}

/** A total of a measure: "3 moves", "1 push", "a cost of 5". @param {number} total @param {string} measure */
export function amount(total, measure) {
  if (!measure.endsWith("s")) return `a ${measure} of ${total}`;
  return `${total} ${total === 1 ? measure.replace(/(?<=sh|ch|ss|x)es$|s$/, "") : measure}`;
}

/** @param {string} text */
export const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/** What was stored under a key. A browser may refuse to store anything. @param {string} key @returns {unknown} */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** Says whether it was stored. @param {string} key @param {unknown} value */
export function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** The strings of a list that was stored or sent. @param {unknown} value @returns {string[]} */
export const strings = (value) => (Array.isArray(value) ? value.filter((each) => typeof each === "string") : []);

/** A short key for a long text, by FNV-1a. @param {string} text */
export function digest(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${(hash >>> 0).toString(36)}-${text.length.toString(36)}`;
}
