// What the engine is asked, and what it answers. src/web/requests.rs has the same types.

import type { Frame, Hint, Point, Stage, View } from "#player/types.js";

/** A rule file, and the files that it may import. */
export interface Project {
  name: string;
  text: string;
  files: Record<string, string>;
}

export interface Context {
  project?: Project;
  /** The text of a level, and the moves made on it. */
  level?: string;
  path?: string[];
  limits?: { megabytes?: number; milliseconds?: number; states?: number };
}

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Edit {
  range: Range;
  text: string;
}

export interface Problem {
  range: Range;
  severity: "error" | "warning";
  code: string;
  message: string;
  fix: [title: string, edit: Edit] | null;
}

export interface HeldLevel {
  title: string;
  text: string;
  /** Of the text with its quotes. */
  range: Range;
  expected: [answer: string, range: Range] | null;
}

/** It has no title and no levels if the rules have errors. */
export interface Checked {
  problems: Problem[];
  title: string | null;
  levels: HeldLevel[] | null;
  imports: string[];
}

export interface Example {
  name: string;
  title: string;
  goal: string;
  text: string;
}

export type Spot = [row: number, col: number];
export type Stroke =
  | { paint: [brush: number, spot: Spot] }
  | { fence: [spot: Spot, side: number, isUp: boolean] }
  | { grow: [rows: number, cols: number] };

export interface Easel {
  drawings: string[];
  stage: Omit<Stage, "drawings">;
  frame: Frame;
  rows: number;
  cols: number;
  spots: [Spot, Point][];
  brushes: [name: string, glyph: string, drawing: number][];
  has_fences: boolean;
  can_grow: [rows: boolean, cols: boolean];
}

export interface Explanation {
  drawings: string[];
  ticks: { frame: Frame; notes: { text: string; place: [file: string, line: number] | null }[] }[];
}

export interface Progress {
  states: number;
  lower_bound: number;
}

type Quotes = { text: string; line: number }[];

interface Warning {
  message: string;
  line: number | null;
}

export interface Collection {
  levels: ({ title: string | null; line: number } & ({ text: string } | { error: string }))[];
  warnings: Warning[];
}

export interface Search {
  status: "solved" | "unsolvable" | "limit";
  answer: number | string;
  lower_bound: number | null;
  limit: string | null;
  states: number;
  solution: string | null;
  path: string[] | null;
  unsolvability: {
    limits: [string, number][];
    states: number | null;
    without_limits: number | null;
    never_met: Quotes;
    lost_first: Quotes;
    never_together: Quotes;
  } | null;
  warnings: Warning[];
}

export interface Findings {
  findings: [name: string, meaning: string, found: string][];
  earliest_loss: string[] | null;
  hardest_start: string | null;
  without: { sort: string; name: string; verdict: string; answer: number | string }[] | null;
}

export interface TestResult {
  title: string;
  verdict: "passed" | "failed" | "stopped";
  line: number | null;
  detail: string;
}

/** For each request, its argument and its result. */
export interface Requests {
  examples: [null, Example[]];
  decode: [number[], string];
  check: [null, Checked];
  complete: [Position, { label: string; kind: string; detail: string }[]];
  hover: [Position, { markdown: string; range: Range } | null];
  format: [null, Edit[] | null];
  split: [string, Collection];
  without_spoilers: [null, Project];
  stage: [null, Stage];
  view: [null, View];
  explain: [string, Explanation | null];
  blank: [null, string];
  easel: [null, Easel];
  paint: [Stroke[], string];
  hint: [null, Hint];
  solve: [null, Search];
  analyze: [boolean, Findings | { limit: string }];
  test: [null, TestResult[]];
}

export type Ask = <What extends keyof Requests>(
  what: What,
  argument: Requests[What][0],
  context?: Context,
) => Promise<Requests[What][1]>;

/** After a crash the engine can't be asked again. */
export type Reply = { result: unknown } | { error: string } | { crash: string };
