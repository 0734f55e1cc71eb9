// The map on a block's or a run's page.
import { byId } from "./page.js";
import { treeMap } from "./tree-map.js";

const data = JSON.parse(byId("map-data").textContent);
const layer = () => document.querySelector("[name=layer]:checked")?.value ?? data.layer;

try {
  const map = treeMap(byId("map"), data, layer());
  map.on("click", "trees", ({ features: [tree] }) => location.assign(`${data.treeUrl}${tree.properties.id}/`));
  map.on("load", () => {
    const recolour = () => {
      map.setPaintProperty("trees", "circle-color", ["get", layer()]);
      for (const legend of document.querySelectorAll("[data-layer]")) legend.hidden = legend.dataset.layer !== layer();
    };
    document.querySelector(".switch")?.addEventListener("change", recolour);
    recolour();
  });
} catch (error) {
  byId("no-map").hidden = false;
  throw error;
}
