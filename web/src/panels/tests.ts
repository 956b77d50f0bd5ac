// The rule file's own tests and expected answers.

import { button, byId, html, reason } from "#player/dom.js";
import { Engine } from "../engine/client.ts";
import type { Project, TestResult } from "../engine/protocol.ts";

/** For each test, in milliseconds. */
const TIME = 10_000;

export class TestsPanel {
  private readonly engine: Engine;
  private isRunning = false;

  constructor(
    module: WebAssembly.Module,
    project: () => Project,
    private readonly goToLine: (line: number) => void,
  ) {
    this.engine = new Engine(module);
    byId("run-tests").addEventListener("click", () => (this.isRunning ? this.engine.cancel() : void this.run(project())));
  }

  /** The results are of rules that have changed. */
  forget(): void {
    this.engine.cancel();
    byId("test-summary").textContent = "";
    byId("test-results").replaceChildren();
  }

  private setRunning(isRunning: boolean): void {
    this.isRunning = isRunning;
    byId("run-tests").textContent = isRunning ? "Stop" : "Run the tests";
  }

  private async run(project: Project): Promise<void> {
    this.forget();
    this.setRunning(true);
    try {
      const results = await this.engine.ask("test", null, { project, limits: { milliseconds: TIME } });
      const passed = results.filter(({ verdict }) => verdict === "passed").length;
      byId("test-summary").textContent = results.length > 0 ? `${passed} of ${results.length} passed` : "There are no levels or tests.";
      byId("test-results").replaceChildren(...results.map((result) => this.row(result)));
    } catch (error) {
      byId("test-summary").textContent = reason(error);
    }
    this.setRunning(false);
  }

  private row({ title, verdict, line, detail }: TestResult): HTMLElement {
    const place = line !== null && button(`Line ${line}`, () => this.goToLine(line));
    return html("li", {}, html("span", { class: `tag ${verdict}` }, verdict), ` ${title}`, detail && html("pre", {}, detail), place);
  }
}
