// The map on the page of a farm, a block or a run.
import { call } from "./api.js";
import { coloured, stepOf } from "./layers.js";
import { byId, element, sayer } from "./page.js";
import { treeMap } from "./tree-map.js";

const GRID_DEG = 0.00005; // a grid is drawn at the equator, where a degree is square
const GRID_M = 5.56;
const DAY_MS = 86_400_000;
const DAYS_AFTER = 8;
const MOST_DAYS = 250;

const settings = JSON.parse(byId("map-data").textContent);
const say = sayer(byId("map"));
const chosen = () => document.querySelector("[name=layer]:checked")?.value ?? settings.layers[0].name;
const dayOf = (text) => Date.parse(text) / DAY_MS;

/** Each tree's longitude and latitude. Blocks with no coordinates are grids, one below another. */
function placesOf(blocks) {
  let top = 0;
  return blocks.flatMap(({ x, y, to_scale }) => {
    const first = top;
    top += y.reduce((most, row) => Math.max(most, row), 0) + 3;
    return x.map((east, n) => (east === null ? null : to_scale ? [east, y[n]] : [east * GRID_DEG, (first + y[n]) * -1.2 * GRID_DEG]));
  });
}

function showLegend(title, keys) {
  const dot = (colour) => {
    const made = Object.assign(element("span"), { className: "dot" });
    made.style.background = colour;
    return made;
  };
  byId("legend").replaceChildren(element("li", element("strong", title)), ...keys.map(([colour, label]) => element("li", dot(colour), label)));
}

/** On a day of a scan, what was measured; on any other, the colour that each tree should have reached, drawn paler. */
function slider(block, { steps, colours }) {
  const measured = Object.keys(block.ready_on).map(dayOf);
  const last = Math.min(Math.max(measured.at(-1), dayOf(block.ready_by)) + DAYS_AFTER, measured[0] + MOST_DAYS);
  Object.assign(byId("day"), { min: measured[0], max: last, value: measured.at(-1) });
  byId("scan-days").replaceChildren(...measured.map((day) => new Option("", day)));
  const properties = (n) => ({
    ...Object.fromEntries(Object.values(block.ready_on).map((shares, turn) => [`on${measured[turn]}`, shares[n] === null ? null : colours[stepOf(steps, shares[n])]])),
    ...(block.steps_on[0][n] === null ? {} : Object.fromEntries(block.steps_on.map((days, step) => [`step${step}`, days[n]]))),
  });
  const paint = () => {
    const day = byId("day").valueAsNumber;
    const isMeasured = measured.includes(day);
    const date = new Date(day * DAY_MS).toLocaleDateString(document.documentElement.lang, { weekday: "short", day: "numeric", month: "short", timeZone: "UTC" });
    byId("day").ariaValueText = byId("day-shown").textContent = `${date}: ${say(isMeasured ? "measured" : "projected")}`;
    byId("day-shown").className = `tag ${isMeasured ? "done" : "open"}`;
    if (isMeasured) return [["coalesce", ["get", `on${day}`], settings.keys.unknown[0]], 1];
    const reached = [2, 1, 0].flatMap((step) => [["<=", ["get", `step${step}`], day], colours[step + 1]]);
    return [["case", ["!", ["has", "step0"]], ["get", "readiness"], ...reached, colours[0]], 0.6];
  };
  return { properties, paint };
}

function draw({ blocks: all, routes = [], unplaced = [], unusable = [] }) {
  const ofCrop = all.filter(({ crop, ids }) => crop === settings.crop && ids.length);
  const toScale = !ofCrop.length || ofCrop.some(({ to_scale }) => to_scale);
  const blocks = ofCrop.filter(({ to_scale }) => to_scale === toScale);
  const isScanned = ({ fruit }) => fruit?.some((count) => count !== null);
  const season = Math.max(...blocks.filter(isScanned).map((block) => block.season));
  // A block that was last scanned in an earlier season is unknown in this one.
  const column = (name, unknown) => blocks.flatMap((block) => (block.season < season && unknown !== undefined) || !block[name] ? block.ids.map(() => unknown) : block[name]);
  const [ids, labels, seen, places] = [column("ids"), column("labels"), column("seen", settings.seen.MISSED), placesOf(blocks)];
  const names = blocks.flatMap((block) => block.ids.map(() => (blocks.length > 1 ? `${block.name} · ` : "")));
  const layers = Object.fromEntries(settings.layers.map((layer) => [layer.name, { ...layer, ...coloured(layer, layer.column === "seen" ? seen : column(layer.column, null), seen, settings) }]));
  const days = blocks.length === 1 && layers.readiness && blocks[0].ready_by && Object.keys(blocks[0].ready_on).length ? slider(blocks[0], layers.readiness) : null;

  const trees = places.flatMap((at, n) => {
    const tree = { at, n, label: labels[n], ...days?.properties(n) };
    for (const name in layers) tree[name] = layers[name].keyOf(n)[0];
    return at ? [tree] : [];
  });
  const spotted = Object.entries({ unplaced, unusable }).filter(([, found]) => toScale && found.length);
  const spots = spotted.flatMap(([kind, found]) => found.map(([lon, lat, count]) => ({ at: [lon, lat], colour: settings.keys[kind][0], text: `${settings.keys[kind][1]}: ${count}` })));
  const around = toScale ? { routes, spots, outlines: blocks.flatMap(({ boundary }) => boundary ?? []), baseMap: settings.baseMap } : {};
  const spacingM = toScale ? (blocks[0]?.spacing_m ?? 5) : GRID_M;
  const textOf = ({ n }) => `${names[n]}${labels[n]} · ${layers[chosen()].textOf(n)}`;
  const map = treeMap(byId("map"), { trees, toScale, spacingM, textOf, ...around }, chosen());

  const leftOff = ofCrop.reduce((sum, block) => sum + block.ids.length, 0) - trees.length;
  byId("map-note").textContent = toScale ? (leftOff ? say("leftOff", { count: leftOff }) : "") : say("notToScale");
  map.on("click", "trees", ({ features: [tree] }) => location.assign(`${settings.treeUrl}${ids[tree.properties.n]}/`));
  map.on("style.load", () => {
    const recolour = () => {
      const isSliding = days && chosen() === "readiness";
      const [colour, opacity] = isSliding ? days.paint() : [["get", chosen()], 1];
      map.setPaintProperty("trees", "circle-color", colour).setPaintProperty("trees", "circle-opacity", opacity);
      byId("map").dataset.showing = chosen();
      byId("slider").hidden = !isSliding;
      showLegend(layers[chosen()].title, [...layers[chosen()].keys, ...spotted.map(([kind]) => settings.keys[kind])]);
    };
    document.querySelector(".switch")?.addEventListener("change", recolour);
    byId("day").addEventListener("input", recolour);
    recolour();
  });
}

const found = await call(byId("map"), "GET", settings.path).catch((error) => void (byId("map-note").textContent = error.message));
try {
  if (found) draw(found);
} catch (error) {
  byId("map-note").textContent = say("noWebgl");
  throw error;
}
