// What was recorded on this phone and has yet to go up. An entry leaves only once the server has stored it,
// and the server takes a repeat for the same, so nothing is lost or doubled.
import { Stop, call } from "./api.js";
import { createStore, del, entries, get, set } from "./vendor/idb-keyval/idb-keyval.js";

const hex = (bytes) => [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
const uuid = () => [4, 2, 2, 2, 6].map(hex).join("-"); // crypto.randomUUID needs HTTPS

/** `holder` names the farm, and holds the words for failures. */
export function outbox(holder, onChange) {
  const waiting = createStore(`tallyrow outbox ${holder.dataset.farm}`, "entries");
  const runs = createStore(`tallyrow runs ${holder.dataset.farm}`, "runs"); // the open one of each block and day
  const api = (...request) => call(holder, ...request, 1);
  let sending = Promise.resolve();

  async function sendPhoto(entry) {
    const key = [entry.block, entry.day];
    if (!(await get(key, runs))) await set(key, uuid(), runs);
    const run = `runs/${await get(key, runs)}/`;
    const body = new FormData();
    for (const field of ["tree", "side", "time"]) body.set(field, entry[field]);
    body.set("file", new Blob([entry.bytes]), entry.name);
    try {
      await api("PUT", run, { block: entry.block, name: holder.dataset.runName });
      await api("POST", `${run}files/`, body);
    } catch (error) {
      if (error.status !== 409) throw error;
      await del(key, runs); // someone has finished or deleted that run
      await sendPhoto(entry);
    }
  }

  async function finishRuns(isOver) {
    for (const [key, run] of await entries(runs)) {
      if (!isOver(key[1])) continue;
      await api("POST", `runs/${run}/finish/`, undefined).catch((error) => error.status === 404 || Promise.reject(error));
      await del(key, runs);
    }
  }

  const SENDERS = {
    photo: sendPhoto,
    count: ({ block, tree, day, count }) => api("POST", `blocks/${block}/hand-counts/`, { tree, counted_on: day, ...count }),
    finish: ({ day }) => finishRuns((runDay) => runDay <= day),
  };

  async function sendAll(today) {
    for (const [key, entry] of await entries(waiting)) {
      if (entry.refusal) continue;
      try {
        await SENDERS[entry.kind](entry);
        await del(key, waiting);
      } catch (error) {
        if (error instanceof Stop && error.status !== 404) throw error;
        await set(key, { ...entry, refusal: error.message }, waiting);
      }
      onChange();
    }
    await finishRuns((day) => day < today);
  }

  return {
    entries: () => entries(waiting),
    hasOpenRuns: async () => (await entries(runs)).length > 0,
    add: (entry) => set([Date.now(), hex(4)], entry, waiting),
    retry: (key, entry) => set(key, { ...entry, refusal: null }, waiting),
    discard: (key) => del(key, waiting),
    /** One at a time, also across tabs where the browser can lock. */
    send: (today) => (sending = sending.catch(() => {}).then(() => navigator.locks?.request(`outbox ${holder.dataset.farm}`, () => sendAll(today)) ?? sendAll(today))),
  };
}
