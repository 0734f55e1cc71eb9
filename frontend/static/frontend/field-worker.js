// Serves the field page from the copy that it keeps of itself, when the server doesn't answer soon.
const PATIENCE_MS = 3000;
let unansweredAt = 0;

async function answer(request) {
  const kept = await caches.match(request.url.split(/[?#]/)[0], { ignoreVary: true });
  if (!kept) return fetch(request);
  if (request.mode !== "navigate" && Date.now() - unansweredAt < 10 * PATIENCE_MS) return kept;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const fresh = await Promise.race([fetch(request).catch(() => null), late]);
  unansweredAt = fresh && fresh.status < 500 ? 0 : Date.now();
  return unansweredAt ? kept : fresh;
}

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && !event.request.url.includes("/api/") && !event.request.headers.has("X-Keep")) event.respondWith(answer(event.request));
});
