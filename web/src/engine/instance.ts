// The engine itself, on whichever thread calls it.

import xz from "xz-decompress";
import type { Ask, Progress, Reply } from "./protocol.ts";

interface Exports {
  memory: WebAssembly.Memory;
  request_buffer(length: number): number;
  answer(): void;
}

/** The engine is kept in xz, which is a quarter smaller than the gzip that a server or a browser offers. */
export async function compile(packed: BlobPart): Promise<WebAssembly.Module> {
  const bytes = new xz.XzReadableStream(new Blob([packed]).stream());
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
}

export class Instance {
  private readonly exports: Exports;
  private heard: Reply | { panic: string } | undefined;

  constructor(module: WebAssembly.Module, onprogress: (progress: Progress) => void = () => {}) {
    const hear = (start: number, length: number): void => {
      const text = new TextDecoder().decode(new Uint8Array(this.exports.memory.buffer, start >>> 0, length));
      const message = JSON.parse(text) as Reply | { panic: string } | { progress: Progress };
      if ("progress" in message) onprogress(message.progress);
      else this.heard = message;
    };
    const host = { now: () => performance.now(), hear };
    this.exports = new WebAssembly.Instance(module, { host }).exports as unknown as Exports;
  }

  /** A module's memory never shrinks. */
  get bytes(): number {
    return this.exports.memory.buffer.byteLength;
  }

  answer(request: object): Reply {
    // Half a surrogate pair would be escaped as something that is no text.
    const json = JSON.stringify(request, (_, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value));
    const bytes = new TextEncoder().encode(json);
    try {
      const start = this.exports.request_buffer(bytes.length) >>> 0;
      new Uint8Array(this.exports.memory.buffer, start, bytes.length).set(bytes);
      this.exports.answer();
      return this.heard as Reply;
    } catch (error) {
      if (this.heard && "panic" in this.heard) return { crash: `carom has a fault of its own: ${this.heard.panic}` };
      // An allocation that fails ends in `unreachable`, and all else that traps is a stack that overflows.
      const isMemory = error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message);
      return { crash: isMemory ? "The browser has no more memory to give." : "The rules are nested too deeply for a browser." };
    }
  }

  ask: Ask = async (what, argument, context) => {
    const reply = this.answer({ ...context, what: { [what]: argument } });
    if ("result" in reply) return reply.result as never;
    throw new Error("error" in reply ? reply.error : reply.crash);
  };
}
