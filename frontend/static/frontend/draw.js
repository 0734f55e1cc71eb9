// Drawing a block: its corners are clicked on the map or typed, and the server sets out the trees.
import { call } from "./api.js";
import { byId, sayer } from "./page.js";
import { previewed, treeMap } from "./tree-map.js";

const form = byId("draw");
const say = sayer(form);
const sketch = JSON.parse(byId("map-data").textContent);
const NUMBERS = ["row_direction_deg", "row_spacing_m", "tree_spacing_m"];
let map;
let asked = 0;

function corners() {
  const lines = byId("corners").value.split("\n").filter((line) => line.trim());
  return lines.map((line) => {
    const numbers = (line.includes(".") ? line : line.replace(/(\d),(\d)/g, "$1.$2")).match(/-?\d+\.?\d*/g) ?? [];
    if (numbers.length !== 2 || /[sw]/i.test(line) || Math.abs(numbers[0]) > 90) throw new Error(say("badCorner", { line }));
    return numbers.map(Number);
  });
}

const send = (preview) => {
  const numbers = Object.fromEntries(NUMBERS.map((name) => [name, form.elements[name].valueAsNumber]));
  return call(form, "POST", `blocks/${form.dataset.block}/layout/`, { corners: corners(), ...numbers, preview }, 1);
};

function show(trees, keepView) {
  const ring = corners().map(([lat, lon]) => [lon, lat]);
  const view = keepView && { center: map.getCenter(), zoom: map.getZoom() };
  const drawn = { routes: ring.length > 1 ? [[...ring, ring[0]]] : [], spots: ring.map((at, n) => ({ at, text: `${n + 1}`, colour: "#b2182b" })) };
  const around = ring.length && !keepView ? {} : sketch;
  map?.remove();
  map = treeMap(byId("map"), { ...around, baseMap: sketch.baseMap, spots: drawn.spots, routes: [...(around.routes ?? []), ...drawn.routes], trees, spacingM: form.elements.tree_spacing_m.valueAsNumber || 5 }, "plain");
  if (view) map.jumpTo(view);
  if (!ring.length && !sketch.baseMap && !sketch.routes.length && !sketch.outlines.length) return;
  map.on("click", ({ lngLat }) => {
    byId("corners").value = `${byId("corners").value.trim()}\n${lngLat.lat.toFixed(7)}, ${lngLat.lng.toFixed(7)}`.trim();
    update(true);
  });
}

async function update(keepView) {
  const turn = ++asked;
  try {
    const [first, second, third] = corners();
    if (second && !form.elements.row_direction_deg.value) {
      const east = (second[1] - first[1]) * Math.cos((first[0] * Math.PI) / 180);
      form.elements.row_direction_deg.value = (((Math.atan2(east, second[0] - first[0]) * 180) / Math.PI + 360) % 360).toFixed(1);
    }
    const answer = third && form.checkValidity() ? await send(true) : null;
    if (turn !== asked) return;
    byId("summary").textContent = answer ? say("summary", answer) : "";
    show(previewed(answer?.preview ?? []), keepView);
  } catch (error) {
    byId("summary").textContent = error.message;
  }
}

form.addEventListener("change", ({ target }) => update(Boolean(map) && target.id !== "corners"));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await send(false);
    location.assign(form.dataset.blockPage);
  } catch (error) {
    byId("summary").textContent = error.message;
  }
});
update(false);
