// The field page: choosing a tree, and recording its photos and hand counts.
import { call } from "./api.js";
import { outbox } from "./outbox.js";
import { byId, element, sayer } from "./page.js";
import { scanTag } from "./scanner.js";
import { get, set } from "./vendor/idb-keyval/idb-keyval.js";

const SEND_EVERY_MS = 20_000;
const MOST_SUGGESTED = 20;

const page = byId("field");
const say = sayer(page);
const { blocks, zone, kgInUnit } = JSON.parse(byId("field-data").textContent);
const box = outbox(page, showOutbox);
const treesKey = `tallyrow trees ${page.dataset.farm}`;
let trees = (await get(treesKey)) ?? {}; // by block: { ids, labels }

const today = () => new Date().toLocaleDateString("sv", { timeZone: zone }); // Swedish dates are ISO's
const block = () => blocks.find(({ id }) => id === Number(byId("block").value));
const labels = () => trees[block().id]?.labels ?? [];

function tell(text, isProblem = false) {
  Object.assign(byId("told"), { textContent: text, hidden: !text, className: `notice ${isProblem ? "error" : "success"}` });
}

// Which tree

/** As the block spells it. A block with a register takes no new labels, so that a slip can't add a tree. */
function chosenTree() {
  const typed = byId("tree").value.trim().normalize();
  const known = labels().includes(typed) ? typed : labels().find((label) => label.toLowerCase() === typed.toLowerCase());
  return known ?? (block().hasRegister ? "" : typed);
}

function showTree() {
  const [typed, tree] = [byId("tree").value.trim().toLowerCase(), chosenTree()];
  byId("record").disabled = !tree;
  byId("chosen").textContent = tree ? `${block().name} · ${tree}` : say(typed ? "unknownTree" : "chooseTree");
  byId("labels").replaceChildren(...labels().filter((label) => label.toLowerCase().startsWith(typed)).slice(0, MOST_SUGGESTED).map((label) => new Option(label)));
  byId("methods").hidden = block().byQuadrat;
  const method = block().byQuadrat ? "quadrat" : byId("method").value;
  for (const fields of page.querySelectorAll("[data-for]")) fields.hidden = fields.disabled = fields.dataset.for !== method;
  const choose = (label) => Object.assign(element("button", label), { type: "button", className: "plain", onclick: () => showTree((byId("tree").value = label)) });
  byId("to-count").hidden = !block().toCount.length;
  byId("to-count-trees").replaceChildren(...block().toCount.map(choose));
}

function openTag(address) {
  const [, farm, id] = address.match(/\/farms\/(\d+)\/field\/#tree=(\d+)$/) ?? [];
  const found = farm === page.dataset.farm && blocks.find((one) => trees[one.id]?.ids.includes(Number(id)));
  if (found) byId("block").value = found.id;
  byId("tree").value = found ? labels()[trees[found.id].ids.indexOf(Number(id))] : "";
  tell(found ? "" : say("unknownTag"), true);
  showTree();
}

async function scan() {
  const camera = byId("camera");
  camera.hidden = !camera.hidden;
  if (camera.hidden) return;
  const tag = await scanTag(camera, () => !camera.hidden).catch(() => tell(say("noCamera"), true));
  camera.hidden = true;
  if (tag) openTag(tag);
}

// Recording

async function record(entry, words) {
  const tree = chosenTree();
  try {
    await box.add({ block: block().id, tree, day: today(), ...entry });
  } catch {
    return tell(say("full"), true);
  }
  tell(say(words, { tree }));
  send();
}

async function takePhoto(input) {
  const [file] = input.files;
  if (!file) return;
  const time = new Date(Math.min(file.lastModified, Date.now())).toISOString();
  await record({ kind: "photo", side: input.dataset.side, time, name: file.name, bytes: await file.arrayBuffer() }, "photoKept");
  input.value = "";
}

async function addCount(event) {
  event.preventDefault();
  const count = Object.fromEntries([...new FormData(event.target)].map(([name, text]) => [name, name === "on_panicles" ? text.match(/\d+/g).map(Number) : Number(text)]));
  if (count.crop_kg) count.crop_kg *= kgInUnit;
  block().toCount = block().toCount.filter((label) => label !== chosenTree());
  await record({ kind: "count", count }, "countKept");
  for (const input of event.target.querySelectorAll("input:not([name$=_m2])")) input.value = "";
  showTree();
}

// Sending

async function showOutbox() {
  const all = await box.entries();
  const count = (kind) => all.filter(([, entry]) => entry.kind === kind).length;
  byId("waiting").textContent = all.length ? say("waiting", { photos: count("photo"), counts: count("count") }) : say("allSent");
  byId("finish").hidden = count("finish") > 0 || !(count("photo") || (await box.hasOpenRuns()));
  const action = (words, act) => Object.assign(element("button", say(words)), { className: "link", onclick: () => act().then(send) });
  const refused = all.filter(([, entry]) => entry.refusal);
  byId("refused").replaceChildren(
    ...refused.map(([key, entry]) => element("li", `${entry.tree}: ${entry.refusal} `, action("retry", () => box.retry(key, entry)), " ", action("discard", () => box.discard(key)))),
  );
}

async function send() {
  await showOutbox();
  byId("why-not").textContent = await box.send(today()).then(() => "", (error) => error.message);
  await showOutbox();
}

async function prepareForNoSignal() {
  const found = await call(page, "GET", "map/", undefined, 1).catch(() => null);
  if (found) await set(treesKey, (trees = Object.fromEntries(found.blocks.map(({ block, ids, labels }) => [block, { ids, labels }]))));
  if (!isSecureContext) return void (byId("offline").textContent = say("needsHttps"));
  const cache = await caches.open("tallyrow");
  if (found) {
    const assets = performance.getEntriesByType("resource").map(({ name }) => name).filter((name) => name.includes("/static/"));
    const addresses = new Set([location.origin + location.pathname, document.querySelector("[rel=icon]").href, ...assets]);
    await cache.addAll([...addresses].map((address) => new Request(address, { headers: { "X-Keep": "" }, redirect: "error" })));
    await navigator.serviceWorker.register("worker.js");
    navigator.storage.persist();
  }
  await navigator.serviceWorker.ready;
  byId("offline").textContent = say("ready");
}

for (const id of ["block", "tree", "method"]) byId(id).addEventListener("input", showTree);
for (const input of page.querySelectorAll("[data-side]")) input.addEventListener("change", () => takePhoto(input));
byId("count").addEventListener("submit", addCount);
byId("scan").addEventListener("click", scan);
byId("send").addEventListener("click", send);
byId("finish").addEventListener("click", () => box.add({ kind: "finish", day: today() }).then(send));
addEventListener("hashchange", () => openTag(location.href));
addEventListener("online", send);
setInterval(send, SEND_EVERY_MS);

const start = () => (location.hash && !byId("tree").value ? openTag(location.href) : showTree());
start();
send();
prepareForNoSignal().finally(start);
