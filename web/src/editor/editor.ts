// The rule file's text, with what the engine knows of it.

import { type CompletionContext, type CompletionResult, acceptCompletion, autocompletion, closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory, redo, undo } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type Tooltip, hoverTooltip, keymap, lineNumbers } from "@codemirror/view";
import { html } from "#player/dom.js";
import type { Ask, Edit, Position, Problem, Project, Range } from "../engine/protocol.ts";
import { highlighting } from "./language.ts";

const markLines = StateEffect.define<number[]>();

/** The lines of the rules that fired. */
const markedLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged }) {
    const starts = effects.find((effect) => effect.is(markLines))?.value;
    if (starts) return Decoration.set(starts.map((start) => Decoration.line({ class: "fired" }).range(start)), true);
    return docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});

export interface Listener {
  project(): Project;
  onedit(text: string): void;
  /** The user has put the cursor on a line, counted from 0. */
  oncursor(line: number): void;
}

export class Editor {
  private readonly view: EditorView;

  constructor(
    parent: HTMLElement,
    private readonly ask: Ask,
    private readonly listener: Listener,
  ) {
    this.view = new EditorView({ parent });
  }

  /** Starts afresh, with nothing to undo. */
  open(text: string): void {
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions() }));
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  private extensions(): Extension {
    return [
      [lineNumbers(), lintGutter(), history(), bracketMatching(), closeBrackets(), indentUnit.of("  "), highlighting, markedLines],
      EditorView.lineWrapping,
      autocompletion({ override: [(context) => this.complete(context)], icons: false }),
      hoverTooltip((_, offset) => this.hover(offset)),
      keymap.of([{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "The rules", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged) this.listener.onedit(this.text);
        if (transactions.some((each) => each.isUserEvent("select"))) this.listener.oncursor(this.position(state.selection.main.head).line);
      }),
    ];
  }

  private position(offset: number): Position {
    const line = this.view.state.doc.lineAt(offset);
    return { line: line.number - 1, character: offset - line.from };
  }

  private offset({ line, character }: Position): number {
    const { doc } = this.view.state;
    return line < doc.lines ? Math.min(doc.line(line + 1).from + character, doc.line(line + 1).to) : doc.length;
  }

  private span({ start, end }: Range): { from: number; to: number } {
    return { from: this.offset(start), to: this.offset(end) };
  }

  private async complete(context: CompletionContext): Promise<CompletionResult | null> {
    const word = context.matchBefore(/[\p{L}\p{N}_]*/u);
    if (!word || (!context.explicit && !/^\D/.test(word.text) && !context.matchBefore(/\w\./))) return null;
    const items = await this.ask("complete", this.position(context.pos), { project: this.listener.project() }).catch(() => []);
    // A word that is whole needs nothing, and Enter after it should start a line.
    if (!context.explicit && items.some(({ label }) => label === word.text)) return null;
    return { from: word.from, options: items.map(({ label, detail }) => ({ label, detail })) };
  }

  private async hover(offset: number): Promise<Tooltip | null> {
    const found = await this.ask("hover", this.position(offset), { project: this.listener.project() }).catch(() => null);
    if (!found) return null;
    const parts = found.markdown.split(/```(?:carom)?/).map((part, at) => part.trim() && html(at % 2 ? "pre" : "p", {}, part.trim()));
    const { from, to } = this.span(found.range);
    return { pos: from, end: to, create: () => ({ dom: html("div", { class: "hover" }, ...parts) }) };
  }

  showProblems(problems: Problem[]): void {
    const { doc } = this.view.state;
    const describe = ({ range, severity, message, code, fix }: Problem): Diagnostic => ({
      ...this.span(range),
      severity,
      message,
      source: code,
      actions: fix ? [{ name: fix[0], apply: () => doc === this.view.state.doc && this.apply(fix[1]) }] : [],
    });
    // The list of them may have covered the line that is being typed.
    this.view.dispatch(setDiagnostics(this.view.state, problems.map(describe)), { scrollIntoView: this.view.hasFocus && problems.length > 0 });
  }

  /** Changes only what differs, so that the cursor and the view stay where they are. */
  apply({ range, text }: Edit): void {
    const { from, to } = this.span(range);
    const old = this.view.state.sliceDoc(from, to);
    let [head, tail] = [0, 0];
    const shorter = Math.min(old.length, text.length);
    while (head < shorter && old[head] === text[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const changes = { from: from + head, to: to - tail, insert: text.slice(head, text.length - tail) };
    // Quick strokes would otherwise be undone together, as typing is.
    if (old !== text) this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  append(text: string): void {
    const { length } = this.view.state.doc;
    this.view.dispatch({ changes: { from: length, insert: (this.text.endsWith("\n") ? "\n" : "\n\n") + text } });
  }

  /** Says whether the text parses. */
  async format(): Promise<boolean> {
    const project = this.listener.project();
    const edits = await this.ask("format", null, { project });
    if (project.text === this.text) edits?.forEach((edit) => this.apply(edit));
    return edits !== null;
  }

  undo(): void {
    undo(this.view);
  }

  redo(): void {
    redo(this.view);
  }

  reveal(position: Position): void {
    this.view.dispatch({ effects: EditorView.scrollIntoView(this.offset(position), { y: "center" }) });
  }

  goTo(position: Position): void {
    this.view.dispatch({ selection: { anchor: this.offset(position) } });
    this.reveal(position);
    this.view.focus();
  }

  /** Lines are counted from 1. */
  mark(lines: number[]): void {
    const starts = lines.map((line) => this.offset({ line: line - 1, character: 0 }));
    this.view.dispatch({ effects: [markLines.of(starts), ...starts.slice(0, 1).map((start) => EditorView.scrollIntoView(start, { yMargin: 60 }))] });
  }
}
