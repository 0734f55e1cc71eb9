// The upload page: choosing a folder, previewing its labels, and sending it through the API.
import { PART_BYTES, Stop, call as callApi, sendInParts } from "./api.js";
import { hasCameraName, isLitter, isVideo, labelOf, likelyRule } from "./labels.js";
import { byId, element, sayer } from "./page.js";

const AT_ONCE = 4;
const PREVIEW_ROWS = 300;

const form = document.getElementById("upload");
const say = sayer(form);
const call = (...request) => callApi(form, ...request);
const run = () => `runs/${form.dataset.run}/`;
const runPage = () => `${form.dataset.runsPage}${form.dataset.run}/`;
const keyOf = (name, size, modifiedMs) => `${size} ${modifiedMs} ${name.trim()}`;
const folderKey = () => `run ${form.dataset.farm} ${byId("block").value} ${keyOf(chosen[0].path, chosen[0].file.size, chosen[0].file.lastModified)}`;

let chosen = []; // { file, path, tree, side, sent }
let litter = 0;
let unsent = false;

// Choosing

function choose(found) {
  const order = new Intl.Collator(undefined, { numeric: true });
  chosen = found.filter(({ path }) => !isLitter(path)).sort((a, b) => order.compare(a.path, b.path));
  litter = found.length - chosen.length;
  byId("rule").value = likelyRule(chosen.map(({ path }) => path), "register" in byId("block").selectedOptions[0].dataset);
  preview();
  byId("preview").scrollIntoView({ block: "nearest" });
}

async function filesUnder(entry) {
  if (entry.isFile) return [{ file: await new Promise((...ends) => entry.file(...ends)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const children = [];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) children.push(...batch);
  return (await Promise.all(children.map(filesUnder))).flat();
}

const isTooLarge = ({ file, path }) => file.size > Number(isVideo(path) ? form.dataset.maxVideoBytes : form.dataset.maxBytes);

function preview() {
  const rule = byId("rule").value;
  for (const item of chosen) Object.assign(item, labelOf(item.path, rule));
  const placed = chosen.filter(({ tree }) => tree);
  const counts = { files: chosen.length, trees: new Set(placed.map(({ tree }) => tree)).size };
  byId("summary").textContent = `${say("summary", counts)} ${litter ? say("litter", { count: litter }) : ""}`;
  byId("camera-names").hidden = rule !== "file" || !chosen.some(({ path }) => hasCameraName(path));
  byId("same-side").hidden = new Set(placed.map(({ tree, side }) => `${side} ${tree}`)).size === placed.length;
  const rows = chosen
    .slice(0, PREVIEW_ROWS)
    .map((item) => [item.path, isTooLarge(item) ? say("tooLarge") : item.tree || say("unplaced"), item.side]);
  if (chosen.length > PREVIEW_ROWS) rows.push([say("more", { count: chosen.length - PREVIEW_ROWS })]);
  byId("labels").replaceChildren(...rows.map((cells) => element("tr", ...cells.map((cell) => element("td", cell)))));
  byId("preview").hidden = false;
  byId("start").disabled = !chosen.length;
}

function showNewBlock() {
  byId("new-block").hidden = byId("new-block").disabled = byId("block").value !== "new";
}

// Sending

function complain(text) {
  byId("problems").append(element("li", text));
}

async function openRun() {
  const block = byId("block");
  if (block.value === "new") {
    const details = { name: byId("block-name").value, crop: byId("crop").value, tree_count: byId("tree-count").valueAsNumber || null };
    const made = await call("POST", "blocks/", details, 1);
    block.add(new Option(made.name, made.id, true, true));
  }
  const name = chosen[0].path.includes("/") ? chosen[0].path.split("/")[0].slice(0, 200) : "";
  const rig = byId("rig") ? { rig: Number(byId("rig").value) || null } : {};
  // The same folder goes on with its unfinished run, also after the tab was closed.
  const earlier = !("resumed" in form.dataset) && localStorage.getItem(folderKey());
  const open = earlier ? (await call("GET", "runs/?state=open")).results : [];
  if (open.some(({ id }) => id === earlier)) form.dataset.run = earlier;
  await call("PUT", run(), { block: Number(block.value) || null, crop: block.selectedOptions[0].dataset.crop, name, ...rig });
  localStorage.setItem(folderKey(), form.dataset.run);
  history.replaceState(null, "", `${runPage()}upload/`); // a reload goes on with this run
}

async function skipWhatArrived() {
  const arrived = new Set();
  for (let page = { next: true }, offset = 0; page.next; offset += page.results.length) {
    page = await call("GET", `${run()}files/?offset=${offset}`);
    for (const file of page.results) arrived.add(keyOf(file.name, file.size_bytes, file.modified_ms));
  }
  for (const item of chosen) item.sent ||= arrived.has(keyOf(item.path, item.file.size, item.file.lastModified));
}

async function sendOne(item, show) {
  if (isTooLarge(item)) throw new Error(say("tooLarge"));
  await item.file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error(say("unreadable"))));
  const details = { tree: item.tree, side: item.side, modified_ms: item.file.lastModified };
  if (item.file.size > PART_BYTES) {
    await sendInParts(form, item.file, { run: form.dataset.run, filename: item.path, ...details }, (bytes) => show((item.bytesSent = bytes)));
    item.sent = true;
    return;
  }
  const body = new FormData();
  for (const [field, value] of Object.entries({ name: item.path, ...details })) body.set(field, value);
  body.set("file", item.file);
  const stored = await call("POST", `${run()}files/`, body);
  if (stored.name !== item.path.trim()) complain(`${item.path}: ${say("twin", { name: stored.name })}`);
  item.sent = true;
}

async function sendAll() {
  let counted = 0;
  const bytesOf = (size) => chosen.reduce((sum, item) => sum + size(item), 0);
  const show = () => {
    const sent = chosen.filter((item) => item.sent).length;
    Object.assign(byId("progress"), { max: bytesOf(({ file }) => file.size), value: bytesOf((item) => (item.sent ? item.file.size : (item.bytesSent ?? 0))) });
    byId("status").textContent = say("sent", { sent, files: chosen.length, counted });
  };
  const watching = setInterval(() => call("GET", run(), undefined, 1).then((answer) => show((counted = answer.counted)), () => {}), 1500);
  const waiting = chosen.filter((item) => !item.sent).reverse();
  const sender = async () => {
    for (let item; (item = waiting.pop()); show()) {
      await sendOne(item, show).catch((error) => {
        if (error instanceof Stop) waiting.length = 0;
        complain(`${item.path}: ${error.message}`);
      });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, sender));
  clearInterval(watching);
}

async function finish() {
  await call("POST", `${run()}finish/`);
  localStorage.removeItem(folderKey());
  unsent = false;
  location.assign(runPage());
}

async function upload() {
  unsent = byId("choices").disabled = byId("after").hidden = true;
  byId("sending").hidden = false;
  byId("problems").replaceChildren();
  byId("sending").scrollIntoView();
  try {
    await openRun().catch((error) => {
      byId("choices").disabled = false;
      throw error;
    });
    await skipWhatArrived();
    await sendAll();
    if (!byId("problems").children.length) return await finish();
  } catch (error) {
    complain(error.message);
  }
  const allSent = chosen.every((item) => item.sent);
  byId("finish").textContent = say(allSent ? "finishAll" : "finishSome");
  byId("retry").hidden = allSent;
  byId("after").hidden = false;
}

byId("block").addEventListener("change", showNewBlock);
byId("rule").addEventListener("change", preview);
for (const input of [byId("folder"), byId("files")]) {
  input.addEventListener("change", () => choose([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }))));
}
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", async (event) => {
  event.preventDefault();
  if (byId("choices").disabled) return;
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const found = (await Promise.all(entries.map(filesUnder))).flat();
  // Several folders dropped together stand as if they were in one.
  const inOne = entries.length > 1 && entries.some((entry) => entry.isDirectory);
  choose(inOne ? found.map(({ file, path }) => ({ file, path: `Upload/${path}` })) : found);
});
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  upload();
});
byId("retry").addEventListener("click", upload);
byId("finish").addEventListener("click", () => finish().catch((error) => complain(error.message)));
showNewBlock();
