// The page's side of a worker. Ending the worker is the one way to stop it, and a new one takes its place.

import type { Ask, Progress, Project, Reply } from "./protocol.ts";
import EngineWorker from "./worker.ts?worker&inline";

/** A worker that has grown past this is replaced once it is idle, to give the memory back. */
const MAX_IDLE_BYTES = 256 << 20;

export class Cancelled extends Error {}

interface Job {
  request: { project?: Project; what: object };
  resolve(result: never): void;
  reject(error: Error): void;
}

export class Engine {
  onprogress: (progress: Progress) => void = () => {};
  private worker: Worker | undefined;
  /** The last that the worker was sent. */
  private project: Project | undefined;
  /** The first is under way. */
  private jobs: Job[] = [];
  private watchdog: ReturnType<typeof setTimeout> | undefined;

  /** A request that takes more than `patience` milliseconds fails. */
  constructor(
    private readonly module: WebAssembly.Module,
    private readonly patience?: number,
  ) {}

  ask: Ask = (what, argument, context) =>
    new Promise((resolve, reject) => {
      if (this.jobs.push({ request: { ...context, what: { [what]: argument } }, resolve, reject }) === 1) this.begin();
    });

  /** Fails all that was asked. */
  cancel(): void {
    if (this.jobs.length > 0) this.endWorker();
    for (const job of this.jobs.splice(0)) job.reject(new Cancelled("It was stopped."));
  }

  private endWorker(): void {
    clearTimeout(this.watchdog);
    this.worker?.terminate();
    this.worker = this.project = undefined;
  }

  private startWorker(): Worker {
    const worker: Worker = new EngineWorker();
    worker.onmessage = ({ data }: MessageEvent<(Reply & { bytes: number }) | { progress: Progress }>) => {
      if (worker !== this.worker) return;
      if ("progress" in data) this.onprogress(data.progress);
      else this.finish(data, data.bytes);
    };
    worker.onerror = () => worker === this.worker && this.finish({ crash: "This browser can't run carom's engine." });
    worker.postMessage(this.module);
    return worker;
  }

  private begin(): void {
    const { project, ...request } = this.jobs[0].request;
    this.worker ??= this.startWorker();
    this.worker.postMessage(project === this.project ? request : { ...request, project });
    this.project = project ?? this.project;
    if (this.patience === undefined) return;
    this.watchdog = setTimeout(() => this.finish({ crash: "The rules take too long to work out." }), this.patience);
  }

  private finish(reply: Reply, bytes = 0): void {
    clearTimeout(this.watchdog);
    const job = this.jobs.shift();
    if ("crash" in reply || bytes > MAX_IDLE_BYTES) this.endWorker();
    if ("result" in reply) job?.resolve(reply.result as never);
    else job?.reject(new Error("error" in reply ? reply.error : reply.crash));
    if (this.jobs.length > 0) this.begin();
  }
}
