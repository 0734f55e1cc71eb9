// Importing a register: the file is first sent for a preview, which stores nothing.
import { call } from "./api.js";
import { byId, element, sayer } from "./page.js";
import { previewed, treeMap } from "./tree-map.js";

const PREVIEW_ROWS = 200;
const form = byId("register");
const say = sayer(form);
let map;

function send(preview) {
  const body = new FormData(form);
  body.set("preview", preview);
  byId("problem").hidden = true;
  return call(form, "POST", `blocks/${form.dataset.block}/register/`, body, 1).catch((error) => {
    Object.assign(byId("problem"), { textContent: error.message, hidden: false });
  });
}

async function preview() {
  const answer = byId("file").files.length && (await send(true));
  byId("preview").hidden = !answer;
  if (!answer) return;
  const trees = previewed(answer.preview);
  const cultivars = answer.new_cultivars.length ? say("cultivars", { names: answer.new_cultivars.join(", ") }) : "";
  byId("summary").textContent = `${say("summary", { ...answer, located: trees.length })} ${cultivars}`;
  byId("absent").hidden = !answer.absent.length || !answer.trees;
  byId("absent-text").textContent = say("absent", { count: answer.absent.length, labels: answer.absent.slice(0, 8).join(", ") });
  const rows = answer.preview.slice(0, PREVIEW_ROWS).map((cells) => element("tr", ...cells.map((cell) => element("td", cell ?? ""))));
  byId("trees").replaceChildren(...rows);
  map?.remove();
  byId("map").hidden = !trees.length && !answer.boundary;
  const outlines = answer.boundary ? [answer.boundary] : [];
  map = byId("map").hidden ? null : treeMap(byId("map"), { trees, outlines, spacingM: answer.spacing_m, baseMap: JSON.parse(byId("base-map").textContent) }, "plain");
}

for (const id of ["file", "crs"]) byId(id).addEventListener("change", preview);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!event.submitter?.matches("#import") || byId("preview").hidden) return preview();
  if (await send(false)) location.assign(form.dataset.blockPage);
});
preview();
