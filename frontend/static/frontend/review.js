// Reviewing a run's photos, by pointer or keyboard. Every change is stored at once.
import { call } from "./api.js";
import { byId, sayer } from "./page.js";

const ZOOMS = [1, 2, 4, 8];
const CURSOR_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const page = byId("review");
const say = sayer(page);
const api = (method, path, body) => call(page, method, path, body, method === "GET" ? 3 : 1);
const picture = byId("picture");

let queue = []; // frames' ids: those that were shown, and those to come
let turn = 0;
let left = 0;
let frame = null;
let selected = null; // the number of a mark
let cursor = null;
let zoom = 0;
const changed = []; // the frame of each correction made here, for undoing
let acting = Promise.resolve();

function shape(tag, attributes) {
  const made = document.createElementNS(picture.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

const previewOf = (id) => `${page.dataset.frames}${id}/preview.jpg`;
const centreOf = ([x, y, width, height]) => [x + width / 2, y + height / 2];

function usualSide() {
  const sides = frame.marks.map(({ box }) => Math.sqrt(box[2] * box[3])).sort((a, b) => a - b);
  return sides[sides.length >> 1] ?? Math.max(frame.width, frame.height) / 30;
}

function show() {
  byId("photo").hidden = !frame;
  byId("done").hidden = Boolean(frame);
  byId("left").textContent = say("left", { count: left });
  byId("back").disabled = turn === 0;
  byId("undo").disabled = !changed.length && !frame?.corrections.length;
  for (const button of page.querySelectorAll("[data-needs]")) button.disabled = !frame || (button.dataset.needs === "mark" && selected === null);
  page.dataset.frame = frame?.id ?? "";
  if (!frame) return;
  const marks = frame.marks.map(({ box, stage, score, is_counted }, n) => {
    const [cx, cy] = centreOf(box);
    const kinds = [is_counted ? stage : "left-out", n === selected && "selected", score === null && "by-hand"];
    return shape("ellipse", { cx, cy, rx: box[2] / 2, ry: box[3] / 2, class: kinds.filter(Boolean).join(" ") });
  });
  const side = usualSide() / 2;
  if (cursor) marks.push(shape("path", { class: "cursor", d: `M${cursor[0] - side} ${cursor[1]}h${2 * side}m${-side} ${-side}v${2 * side}` }));
  picture.setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
  picture.style.width = `min(${100 * ZOOMS[zoom]}%, ${(68 * ZOOMS[zoom] * frame.width) / frame.height}vh)`;
  if (byId("image").getAttribute("href") !== previewOf(frame.id)) byId("image").setAttribute("href", previewOf(frame.id));
  byId("marks").replaceChildren(...marks);
  byId("name").textContent = frame.name;
  byId("count").textContent = frame.fruit.toLocaleString();
  byId("of-tree").textContent = frame.tree ? say("ofTree", { tree: frame.tree, fruit: frame.tree_fruit ?? "–" }) : "";
  byId("reviewed").hidden = !frame.is_reviewed;
  byId("unused").hidden = !frame.unusable && !frame.is_spare;
  byId("move").hidden = !frame.can_move;
  byId("overripe")?.toggleAttribute("hidden", frame.overripe_from === null);
  picture.querySelector(cursor ? ".cursor" : ".selected")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

async function goTo(wanted) {
  if (wanted >= queue.length) {
    const { count, results } = await api("GET", `runs/${page.dataset.run}/review/`);
    const known = new Set(queue);
    queue.push(...results.map((one) => one.frame).filter((id) => !known.has(id)));
    left = count;
  }
  turn = Math.max(0, Math.min(wanted, queue.length));
  frame = turn < queue.length ? await api("GET", `frames/${queue[turn]}/`) : null;
  selected = cursor = null;
  if (frame) history.replaceState(null, "", `?frame=${frame.id}`);
  if (queue[turn + 1]) new Image().src = previewOf(queue[turn + 1]);
}

async function correct(correction) {
  const wasReviewed = frame.is_reviewed;
  frame = await api("POST", `frames/${frame.id}/corrections/`, correction);
  left += wasReviewed - frame.is_reviewed;
  if (correction.kind !== "undo") changed.push(frame.id);
}

async function addAt([x, y]) {
  const side = usualSide();
  await correct({ kind: "add", box: [x - side / 2, y - side / 2, side, side] });
  selected = frame.marks.length - 1;
}

function select(step) {
  const order = frame.marks.map((_, n) => n).sort((a, b) => (frame.marks[a].score ?? 1) - (frame.marks[b].score ?? 1));
  selected = order.at(((selected === null ? Math.min(step, 0) : order.indexOf(selected) + step) % order.length) || 0) ?? null;
  cursor = null;
}

function regrade(stage) {
  const [ready, overripe] = [frame.ready_from, frame.overripe_from ?? 1];
  const turning = Math.min(0.25, ready);
  const ripeness = { green: turning / 2, turning: (turning + ready) / 2, ready: (ready + overripe) / 2, overripe: (overripe + 1) / 2 }[stage];
  return correct({ kind: "regrade", box: frame.marks[selected].box, ripeness });
}

const ACTIONS = {
  back: () => goTo(turn - 1),
  skip: () => goTo(turn + 1),
  confirm: async () => {
    await correct({ kind: "confirm" });
    await goTo(turn + 1);
  },
  leave: async () => {
    await correct({ kind: "leave out" });
    await goTo(turn + 1);
  },
  undo: async () => {
    if (changed.length && changed.at(-1) !== frame?.id) await goTo(queue.indexOf(changed.at(-1)));
    await correct({ kind: "undo" });
    changed.pop();
    selected = null;
  },
  remove: async () => {
    await correct({ kind: "remove", box: frame.marks[selected].box });
    selected = null;
  },
  zoom: () => (zoom = (zoom + 1) % ZOOMS.length),
  ...Object.fromEntries(["green", "turning", "ready", "overripe"].map((stage) => [stage, () => regrade(stage)])),
};

/** One at a time and in order, however fast they are asked for. */
function act(action) {
  acting = acting.then(action).then(
    () => (byId("problem").hidden = true),
    (error) => Object.assign(byId("problem"), { textContent: error.message, hidden: false }),
  ).then(show);
}

const press = (button) => act(() => button.disabled || button.hidden || ACTIONS[button.id]());
for (const id in ACTIONS) byId(id)?.addEventListener("click", () => press(byId(id)));

picture.addEventListener("click", ({ clientX, clientY }) => {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
  const shown = frame.id;
  act(() => {
    if (frame?.id !== shown) return;
    const away = frame.marks.map(({ box }) => Math.hypot((x - centreOf(box)[0]) / box[2], (y - centreOf(box)[1]) / box[3]));
    const nearest = away.indexOf(Math.min(...away));
    cursor = null;
    return away[nearest] <= 0.55 ? (selected = nearest) : addAt([x, y]);
  });
});

byId("move").addEventListener("submit", (event) => {
  event.preventDefault();
  document.activeElement.blur();
  act(() => correct({ kind: "move", ...Object.fromEntries(new FormData(event.target)) }).then(() => event.target.reset()));
});

addEventListener("keydown", (event) => {
  const isOwnKey = event.target.closest("input, select") || (event.key === "Enter" && event.target.closest("button, a, summary"));
  if (isOwnKey || event.altKey || ((event.ctrlKey || event.metaKey) && event.key !== "z")) return;
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const button = page.querySelector(`[aria-keyshortcuts~="${CSS.escape(key)}"]`);
  if (event.shiftKey && CURSOR_STEPS[key] && frame) {
    act(() => (cursor = (cursor ?? [frame.width / 2, frame.height / 2]).map((at, axis) => at + (CURSOR_STEPS[key][axis] * usualSide()) / 2)));
  } else if (button) press(button);
  else if (key === "N" || key === "P") act(() => frame && select(key === "N" ? 1 : -1));
  else if (key === "A") act(() => cursor && addAt(cursor));
  else if (key === "M") byId("to-tree").focus();
  else return;
  event.preventDefault();
});

const first = Number(new URLSearchParams(location.search).get("frame"));
queue = first ? [first] : [];
act(() => goTo(queue.length).then(() => turn && goTo(0)));
