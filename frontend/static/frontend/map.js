// The block page's map. It has no base map, so it calls no outside host.
import { LngLatBounds, Map, NavigationControl, Popup } from "./vendor/maplibre-gl/maplibre-gl.mjs";

const STEP_DEG = 0.00005; // between trees of a grid, drawn at the equator where a degree is square
const STEP_PX_AT_ZOOM_0 = (512 * STEP_DEG) / 360;
const zoomFor = (stepPx) => Math.log2(stepPx / STEP_PX_AT_ZOOM_0);

const { trees, words, treeUrl } = JSON.parse(document.getElementById("map-data").textContent);
const container = document.getElementById("map");
const layer = () => document.querySelector("[name=layer]:checked").value;
const features = trees.map(({ place: [row, column], ...properties }) => ({
  type: "Feature",
  properties: { ...properties, short: properties.label.length > 7 ? `…${properties.label.slice(-5)}` : properties.label },
  geometry: { type: "Point", coordinates: [column * STEP_DEG, -row * 1.2 * STEP_DEG] },
}));
const bounds = features.reduce((all, { geometry }) => all.extend(geometry.coordinates), new LngLatBounds());

function describe({ label, seen, share }) {
  if (seen == null) return `${label}: ${words.unknown}`;
  return `${label}: ${seen} ${words.seen}${share == null ? "" : `, ${share}% ${words.ready}`}`;
}

function draw() {
  const radius = ["interpolate", ["exponential", 2], ["zoom"], zoomFor(3), 1.3, zoomFor(120), 44];
  const outline = ["interpolate", ["linear"], ["zoom"], zoomFor(8), 0, zoomFor(20), 1];
  const map = new Map({
    container,
    bounds,
    fitBoundsOptions: { padding: 56, maxZoom: zoomFor(80) },
    maxZoom: zoomFor(120),
    attributionControl: false,
    cooperativeGestures: true,
    dragRotate: false,
    style: {
      version: 8,
      sources: { trees: { type: "geojson", data: { type: "FeatureCollection", features } } },
      layers: [
        {
          id: "trees",
          type: "circle",
          source: "trees",
          paint: { "circle-radius": radius, "circle-color": ["get", layer()], "circle-stroke-width": outline, "circle-stroke-color": "#4c554d" },
        },
        {
          id: "labels",
          type: "symbol",
          source: "trees",
          minzoom: zoomFor(44),
          layout: { "text-field": ["get", "short"], "text-font": ["sans-serif"], "text-size": 12, "text-padding": 0 },
          paint: { "text-color": "#1c241e", "text-halo-color": "#fff", "text-halo-width": 1.5 },
        },
      ],
    },
  });
  map.addControl(new NavigationControl({ showCompass: false }));
  const popup = new Popup({ closeButton: false, offset: 14 });
  map.on("mousemove", "trees", ({ features: [tree] }) => {
    map.getCanvas().style.cursor = "pointer";
    popup.setLngLat(tree.geometry.coordinates).setText(describe(tree.properties)).addTo(map);
  });
  map.on("mouseleave", "trees", () => {
    map.getCanvas().style.cursor = "";
    popup.remove();
  });
  map.on("click", "trees", ({ features: [tree] }) => location.assign(`${treeUrl}${tree.properties.id}/`));
  map.on("idle", () => (container.dataset.drawn = layer()));
  map.on("load", () => {
    const recolour = () => {
      map.setPaintProperty("trees", "circle-color", ["get", layer()]);
      for (const legend of document.querySelectorAll("[data-layer]")) legend.hidden = legend.dataset.layer !== layer();
    };
    document.querySelector(".switch").addEventListener("change", recolour);
    recolour();
  });
}

try {
  draw();
} catch (error) {
  document.getElementById("no-map").hidden = false;
  throw error;
}
