// Highlighting, read from the TextMate grammar that other editors use.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import grammar from "../../../grammar/carom.tmLanguage.json";

interface Pattern {
  include?: string;
  name?: string;
  match?: string;
  begin?: string;
  end?: string;
  captures?: Record<string, { name: string } | undefined>;
  patterns?: Pattern[];
}

interface State {
  /** The patterns that have begun and not ended. */
  open: Pattern[];
  /** What is left of a match with captures: where each part ends, and its scope. */
  parts: [end: number, scope: string | undefined][];
}

/** The first that a scope starts with gives its style. */
const STYLES = [
  ["comment", "comment"],
  ["string.quoted.triple", "meta"],
  ["string", "string"],
  ["constant", "atom"],
  ["storage", "definitionKeyword"],
  ["keyword.operator.carom", "operator"],
  ["keyword", "keyword"],
  ["entity", "typeName"],
  ["support", "atom"],
  ["variable.language", "atom"],
];

const repository: Record<string, Pattern> = grammar.repository;
const expressions = new Map<string, RegExp>();

function flatten(patterns: Pattern[] = []): Pattern[] {
  const all = patterns.map((each) => (each.include ? repository[each.include.slice(1)] : each));
  return all.flatMap((each) => (each.match ?? each.begin ? [each] : flatten(each.patterns)));
}

function matchHere(source: string, stream: StringStream): RegExpExecArray | null {
  const expression = expressions.get(source) ?? new RegExp(source, "dy");
  expressions.set(source, expression);
  expression.lastIndex = stream.pos;
  return expression.exec(stream.string);
}

function nextScope(stream: StringStream, state: State): string | undefined {
  const part = state.parts.shift();
  if (part) {
    stream.pos = part[0];
    return part[1];
  }
  // A pattern that may end with its line has done so.
  while (stream.sol() && state.open.at(-1)?.end?.endsWith("$")) state.open.pop();
  const around = state.open.at(-1);
  const end = around?.end && matchHere(around.end, stream);
  if (end) {
    state.open.pop();
    stream.pos += end[0].length;
    return around.name;
  }
  for (const pattern of flatten(around ? around.patterns : grammar.patterns)) {
    const found = matchHere(pattern.match ?? pattern.begin ?? "", stream);
    if (!found?.[0]) continue;
    if (pattern.begin) state.open.push(pattern);
    for (const [number, capture] of Object.entries(pattern.captures ?? {})) {
      const range = found.indices?.[Number(number)];
      if (range) state.parts.push([range[1], capture?.name]);
    }
    if (state.parts.length > 0) return nextScope(stream, state);
    stream.pos += found[0].length;
    return pattern.name;
  }
  if (!stream.eatWhile(/\w/)) stream.next();
  return around?.name;
}

const language = StreamLanguage.define<State>({
  startState: () => ({ open: [], parts: [] }),
  token(stream, state) {
    const scope = nextScope(stream, state);
    return STYLES.find(([start]) => scope?.startsWith(start))?.[1] ?? null;
  },
  languageData: { commentTokens: { line: "//" }, closeBrackets: { brackets: ["(", "[", "{"] } },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
  { tag: tags.meta, color: "var(--code-level)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.atom, color: "var(--warn)" },
  { tag: tags.definitionKeyword, color: "var(--accent)", fontWeight: "600" },
  { tag: tags.keyword, color: "var(--code-keyword)" },
  { tag: tags.operator, color: "var(--faint)" },
  { tag: tags.typeName, fontWeight: "600" },
]);

export const highlighting = [language, syntaxHighlighting(colours)];
