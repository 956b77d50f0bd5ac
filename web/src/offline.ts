// The service worker. It keeps one whole build, so the playground opens with no network and never mixes two.

/** The build puts these in. */
declare const FILES: string[];
declare const VERSION: string;

type Lasting = Event & { waitUntil(work: Promise<unknown>): void };
type Fetching = Event & { request: Request; respondWith(response: Promise<Response>): void };

const prefix = `carom ${self.location.pathname} `;

async function keep(): Promise<void> {
  // Each file but the page has its hash in its name, so only the page can be stale in the browser's own cache.
  const requests = FILES.map((file) => new Request(file, { cache: file === "./" ? "reload" : "force-cache" }));
  await (await caches.open(prefix + VERSION)).addAll(requests);
}

async function forgetOthers(): Promise<void> {
  for (const name of await caches.keys()) if (name.startsWith(prefix) && name !== prefix + VERSION) await caches.delete(name);
}

async function answer(request: Request): Promise<Response> {
  const address = request.url.replace(/\/index\.html(?=$|[?#])/, "/");
  return (await caches.match(address, { cacheName: prefix + VERSION, ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => (event as Lasting).waitUntil(keep()));
self.addEventListener("activate", (event) => (event as Lasting).waitUntil(forgetOthers()));
self.addEventListener("fetch", (event) => (event as Fetching).respondWith(answer((event as Fetching).request)));
