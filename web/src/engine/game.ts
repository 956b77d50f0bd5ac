// A level as the player wants it, with the rules run by the engine.

import type { Game, Hint } from "#player/types.js";
import { Engine } from "./client.ts";
import type { Context, Project } from "./protocol.ts";

/** In milliseconds: for any one request of the page's, for a hint, and to notice a dead end unasked. */
const [PATIENCE, HINT_TIME, GLANCE_TIME] = [15_000, 30_000, 400];

export class Games {
  /** For what the user is waiting for. It never searches. */
  readonly engine: Engine;
  private readonly adviser: Engine;
  private latest: Context | undefined;
  private isAsked = false;
  private glance: Promise<unknown> = Promise.resolve();

  constructor(module: WebAssembly.Module) {
    this.engine = new Engine(module, PATIENCE);
    this.adviser = new Engine(module, HINT_TIME + PATIENCE);
  }

  async open(project: Project, level: string, hasHints: boolean): Promise<Game> {
    return {
      stage: await this.engine.ask("stage", null, { project, level }),
      view: (path) => this.engine.ask("view", null, { project, level, path }),
      hint: hasHints ? (path, isAsked) => this.hint({ project, level, path }, isAsked) : undefined,
    };
  }

  /** A short search is left to end, since a new worker costs more. Only the latest position is then searched. */
  private hint(context: Context, isAsked: boolean): Promise<Hint> {
    if (this.isAsked) this.adviser.cancel();
    this.latest = context;
    const search = async (): Promise<Hint> => {
      if (this.latest !== context) return { verdict: "unknown", why: "the game has gone on" };
      this.isAsked = isAsked;
      return this.adviser.ask("hint", null, { ...context, limits: { milliseconds: isAsked ? HINT_TIME : GLANCE_TIME } });
    };
    const hint = this.glance.then(search);
    this.glance = hint.catch(() => {});
    return hint;
  }
}
