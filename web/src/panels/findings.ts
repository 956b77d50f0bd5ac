// What the solver says of the open level: first the answer, then the findings, then what it can do without.

import { amount, button, byId, html, reason, sentence } from "#player/dom.js";
import { Cancelled, Engine } from "../engine/client.ts";
import type { Context, Findings, HeldLevel, Progress, Project, Search } from "../engine/protocol.ts";

/** Unasked, no larger graph is studied, and no longer is spent on what the level can do without. */
const [MAX_STATES, ABLATION_TIME] = [300_000, 20_000];

export interface Listener {
  /** The least total that wins is known. */
  onsolved(best: number): void;
  show(path: string[]): void;
  addLevel(title: string, text: string): void;
  expect(answer: string): void;
}

interface Subject {
  project: Project;
  level: HeldLevel;
  measure: string;
}

const count = (number: number): string => number.toLocaleString("en");

function whyUnsolvable({ unsolvability: why }: Search): string[] {
  if (!why) return [];
  const limits = why.limits.map(([measure, limit]) => `${measure} up to ${limit}`).join(" and ");
  const quoted = (label: string, quotes: { text: string; line: number }[]): string[] =>
    quotes.map(({ text, line }) => `${label}: “${text}” (line ${line}).`);
  return [
    why.states === 0 ? "The level is lost as it starts." : `No win can be reached${limits && ` with ${limits}`}.`,
    ...(why.without_limits === null ? [] : [`With no such limit, the answer would be ${why.without_limits}.`]),
    ...quoted("Never met", why.never_met),
    ...quoted("Never met without losing", why.lost_first),
    ...quoted("Each part is met, but never all at once", why.never_together),
  ];
}

export class FindingsPanel {
  private readonly engine: Engine;
  private readonly memory = byId("memory") as HTMLSelectElement;
  private subject: Subject | undefined;

  constructor(
    module: WebAssembly.Module,
    private readonly listener: Listener,
  ) {
    this.engine = new Engine(module);
    byId("cancel").addEventListener("click", () => this.stop());
    this.memory.addEventListener("change", () => this.subject && this.study(this.subject));
  }

  /** There is nothing to solve. */
  rest(headline: string, why: string): void {
    this.engine.cancel();
    this.subject = undefined;
    this.setBusy("");
    this.announce("bad", headline, html("p", {}, why));
    byId("studies").replaceChildren();
  }

  study(subject: Subject): void {
    this.engine.cancel();
    this.subject = subject;
    this.announce("", "Solving…");
    byId("studies").replaceChildren();
    this.run("Searching", async () => {
      const search = await this.engine.ask("solve", null, this.context(subject));
      this.showAnswer(subject, search);
      if (search.status !== "limit") await this.analyze(subject, MAX_STATES);
    });
  }

  private stop(): void {
    const { subject } = this;
    this.engine.cancel();
    this.setBusy("");
    if (!subject) return;
    const again = html("div", { class: "actions" }, button("Solve again", () => this.study(subject)));
    if (byId("verdict").dataset.mood === "") this.announce("warn", "Stopped", html("p", {}, "The answer is not known."), again);
    else byId("studies").append(again);
  }

  private context({ project, level }: Subject, limits: Context["limits"] = {}): Context {
    return { project, level: level.text, limits: { megabytes: Number(this.memory.value), ...limits } };
  }

  private run(doing: string, work: () => Promise<void>): void {
    this.setBusy(doing);
    work().then(
      () => this.setBusy(""),
      (error: unknown) => {
        if (error instanceof Cancelled) return;
        this.setBusy("");
        if (byId("verdict").dataset.mood === "") this.announce("warn", "No answer", html("p", {}, reason(error)));
        else byId("studies").append(html("p", { class: "notice" }, reason(error)));
      },
    );
  }

  private setBusy(doing: string): void {
    byId("working").hidden = !doing;
    byId("progress").textContent = `${doing}…`;
    this.engine.onprogress = ({ states, lower_bound }: Progress) => {
      const bound = lower_bound > 0 && this.subject ? `, and no win under ${amount(lower_bound, this.subject.measure)}` : "";
      byId("progress").textContent = `${doing}: ${count(states)} positions${bound}`;
    };
  }

  private announce(mood: "" | "good" | "bad" | "warn", headline: string, ...details: (Node | false)[]): void {
    byId("verdict").textContent = headline;
    byId("verdict").dataset.mood = byId("answer").dataset.mood = mood;
    byId("answer").replaceChildren(html("h2", {}, headline), ...details.filter((each) => each !== false));
  }

  private showAnswer(subject: Subject, search: Search): void {
    const { status, answer, lower_bound: least, solution, path, limit, states } = search;
    const { listener } = this;
    if (status === "limit") {
      const bound = least ? ` A win takes at least ${amount(least, subject.measure)}.` : "";
      return this.announce("warn", "Answer unknown", html("p", {}, sentence(`${limit} after ${count(states)} positions`) + bound));
    }
    const [found, expected] = [status === "solved" ? String(answer) : "unsolvable", subject.level.expected?.[0]];
    const isUnexpected = expected !== undefined && expected !== found && expected !== String(answer);
    const notes = [
      ...search.warnings.map(({ message, line }) => html("p", { class: "notice" }, `${message}${line ? ` (line ${line})` : ""}`)),
      html(
        "div",
        { class: "actions" },
        Boolean(path?.length) && button("Watch the solution", () => listener.show(path ?? []), { class: "main" }),
        isUnexpected && button(`Expect ${found}, not ${expected}`, () => listener.expect(found)),
      ),
    ];
    if (status === "unsolvable" || least === null) {
      return this.announce("bad", "No solution", ...whyUnsolvable(search).map((line) => html("p", {}, line)), ...notes);
    }
    listener.onsolved(least);
    const best = amount(least, subject.measure);
    this.announce(
      "good",
      `Solvable ${best.startsWith("a ") ? "at" : "in"} ${best}`,
      html("p", {}, `No solution is better.${answer === least ? "" : ` The rules' answer is ${answer}.`}`),
      Boolean(solution) && html("p", { class: "moves", tabindex: 0 }, html("code", {}, solution?.slice(0, 5000))),
      ...notes,
    );
  }

  private async analyze(subject: Subject, states?: number): Promise<void> {
    this.setBusy("Studying");
    const found = await this.engine.ask("analyze", false, this.context(subject, { states }));
    if ("limit" in found) {
      const further = (): void => {
        byId("studies").replaceChildren();
        this.run("Studying", () => this.analyze(subject));
      };
      const why = states ? `The findings need every position, and there may be over ${count(states)}.` : sentence(`There are no findings: ${found.limit}`);
      return byId("studies").replaceChildren(html("div", { class: "actions" }, html("p", { class: "note" }, why), Boolean(states) && button("Study them all", further)));
    }
    byId("studies").replaceChildren(this.list(subject, found));
    this.setBusy("Solving without each part");
    const more = await this.engine.ask("analyze", true, this.context(subject, { states, milliseconds: ABLATION_TIME }));
    if ("without" in more && more.without?.length) byId("studies").append(...this.table(more.without));
  }

  private list({ level }: Subject, { findings, earliest_loss: loss, hardest_start: hardest }: Findings): HTMLElement {
    const { listener } = this;
    const actions: Record<string, HTMLElement | undefined> = {
      "Earliest loss": loss ? button("Show it", () => listener.show(loss)) : undefined,
      "Hardest start": hardest ? button("Add as a level", () => listener.addLevel(`${level.title}, hardest`, hardest)) : undefined,
    };
    const row = ([name, meaning, found]: Findings["findings"][number]): HTMLElement =>
      html("div", {}, html("dt", {}, name, html("small", {}, meaning)), html("dd", {}, html("p", {}, found), actions[name]));
    return html("dl", { class: "findings" }, ...findings.map(row));
  }

  private table(without: NonNullable<Findings["without"]>): HTMLElement[] {
    const row = ({ sort, name, verdict, answer }: (typeof without)[number]): HTMLElement =>
      html(
        "tr",
        {},
        html("td", {}, `${sort} `, html("code", {}, name)),
        html("td", {}, verdict === "unsolvable" ? "none" : String(answer)),
        html("td", {}, html("span", { class: verdict }, verdict)),
      );
    const head = html("tr", {}, ...["Without", "Answer", "The level is"].map((text) => html("th", {}, text)));
    return [
      html("h3", {}, "Solved without"),
      html("p", { class: "note" }, "The level, solved again with one thing taken away. What leaves it the same is not needed. Without a firing, no move may set that rule off."),
      html("table", {}, head, ...without.map(row)),
    ];
  }
}
