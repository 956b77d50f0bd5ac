// A link holds the work in its fragment, which a browser sends to no server.

import { type Work, asWork } from "./drafts.ts";
import { fromBase64, toBase64 } from "./export/page.ts";

/** A link that someone has sent must go on opening, so a new form needs a new mark. */
const MARK = "#1:";
/** As much as a rule file may have. */
const MAX_BYTES = 16 << 20;

export async function linkTo({ name, text, files, level, path }: Work): Promise<string> {
  const packed = new Blob([JSON.stringify({ name, text, files, level, path })]).stream().pipeThrough(new CompressionStream("deflate"));
  const letters = toBase64(new Uint8Array(await new Response(packed).arrayBuffer()));
  return location.origin + location.pathname + MARK + letters.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export const isLink = (fragment: string): boolean => fragment.startsWith(MARK);

export async function readLink(fragment: string): Promise<Work> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, out) => ((size += chunk.length) > MAX_BYTES ? out.error() : out.enqueue(chunk)),
  });
  const unpack = async (): Promise<unknown> => {
    const bytes = fromBase64(fragment.slice(MARK.length).replaceAll("-", "+").replaceAll("_", "/"));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded)).json();
  };
  const work = asWork(await unpack().catch(() => null));
  if (!work) throw new Error("This link can't be read. It may have been cut short on its way.");
  return work;
}
