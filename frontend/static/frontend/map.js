// The map on a block's or a run's page.
import { byId } from "./page.js";
import { treeMap } from "./tree-map.js";

const data = JSON.parse(byId("map-data").textContent);
const layer = () => document.querySelector("[name=layer]:checked")?.value ?? data.layer;

/** On a day of a scan, what was measured; on any other, the colour that each tree should have reached, drawn paler. */
function onDay({ days, measured, colours, words }, day) {
  const isMeasured = measured.includes(day);
  byId("day-shown").textContent = `${days[day]}: ${isMeasured ? words.measured : words.projected}`;
  byId("day-shown").className = `tag ${isMeasured ? "done" : "open"}`;
  byId("day").ariaValueText = byId("day-shown").textContent;
  if (isMeasured) return [["coalesce", ["get", `on${day}`], "#fff"], 1];
  const steps = [2, 1, 0].flatMap((step) => [["<=", ["get", `step${step}`], day], colours[step + 1]]);
  return [["case", ["!", ["has", "step0"]], ["get", "readiness"], ...steps, colours[0]], 0.6];
}

try {
  const map = treeMap(byId("map"), data, layer());
  map.on("click", "trees", ({ features: [tree] }) => location.assign(`${data.treeUrl}${tree.properties.id}/`));
  map.on("load", () => {
    const recolour = () => {
      const isSliding = data.slider && layer() === "readiness";
      const [colour, opacity] = isSliding ? onDay(data.slider, byId("day").valueAsNumber) : [["get", layer()], 1];
      map.setPaintProperty("trees", "circle-color", colour).setPaintProperty("trees", "circle-opacity", opacity);
      byId("map").dataset.showing = layer();
      if (data.slider) byId("slider").hidden = !isSliding;
      for (const legend of document.querySelectorAll("[data-layer]")) legend.hidden = legend.dataset.layer !== layer();
    };
    document.querySelector(".switch")?.addEventListener("change", recolour);
    byId("day")?.addEventListener("input", recolour);
    recolour();
  });
} catch (error) {
  byId("no-map").hidden = false;
  throw error;
}
