// Runs the engine off the page's thread. The first message is the module, and each later one a request.

import { Instance } from "./instance.ts";

/** In milliseconds. */
const PROGRESS_INTERVAL = 100;

let engine: Instance | undefined;
let lastProgress = 0;

self.onmessage = ({ data }: MessageEvent<object>): void => {
  if (engine) return self.postMessage({ ...engine.answer(data), bytes: engine.bytes });
  engine = new Instance(data, (progress) => {
    if (performance.now() - lastProgress < PROGRESS_INTERVAL) return;
    lastProgress = performance.now();
    self.postMessage({ progress });
  });
};
