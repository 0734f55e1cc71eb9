// A map of trees. It calls no outside host, unless the farm has chosen a base map.
import { element } from "./page.js";
import { LngLatBounds, Map, NavigationControl, Popup, ScaleControl } from "./vendor/maplibre-gl/maplibre-gl.mjs";

const EQUATOR_M = 40075017;
const point = (coordinates, properties) => ({ type: "Feature", properties, geometry: { type: "Point", coordinates } });
const source = (features) => ({ type: "geojson", data: { type: "FeatureCollection", features } });
const shapes = (geometries) => source(geometries.map((geometry) => ({ type: "Feature", geometry })));
const pairsIn = (nested) => (typeof nested[0] === "number" ? [nested] : nested.flatMap(pairsIn));

/** Each tree and spot has a place `at`. A spot has a `text`, and a tree a `label` and a colour for each layer. */
export function treeMap(container, { trees = [], spots = [], routes = [], outlines = [], spacingM = 5, toScale = true, baseMap, textOf = (tree) => tree.label }, layer) {
  const places = [...trees, ...spots].map(({ at }) => at).concat(pairsIn([routes, outlines.map((shape) => shape.coordinates ?? [])]));
  const bounds = places.reduce((all, at) => all.extend(at), new LngLatBounds());
  const parallelM = EQUATOR_M * Math.cos(((places[0]?.[1] ?? 0) * Math.PI) / 180);
  const zoomFor = (spacingPx) => Math.min(24, Math.log2((spacingPx * parallelM) / 512 / spacingM));
  const radius = ["interpolate", ["exponential", 2], ["zoom"], zoomFor(3), 1.3, zoomFor(120), 44];
  const outline = ["interpolate", ["linear"], ["zoom"], zoomFor(4), 0, zoomFor(14), 1];
  const short = (label) => (label.length > 7 ? `…${label.slice(-5)}` : label);
  delete container.dataset.drawn;
  container.replaceChildren();
  container.dataset.showing = layer;
  const map = new Map({
    container,
    ...(places.length ? { bounds, fitBoundsOptions: { padding: 44, maxZoom: zoomFor(80) } } : { zoom: baseMap ? 1 : 16 }),
    maxZoom: zoomFor(120),
    attributionControl: false,
    cooperativeGestures: true,
    locale: JSON.parse(document.getElementById("map-words").textContent),
    dragRotate: false,
    style: {
      version: 8,
      sources: {
        ...(baseMap ? { base: { type: "raster", tiles: [baseMap.tiles], tileSize: 256, maxzoom: 19 } } : {}),
        outlines: shapes(outlines),
        routes: shapes(routes.map((coordinates) => ({ type: "LineString", coordinates }))),
        trees: { ...source(trees.map(({ at, ...tree }) => point(at, { ...tree, short: short(tree.label) }))), maxzoom: 22, buffer: 48 },
        spots: source(spots.map(({ at, ...spot }) => point(at, spot))),
      },
      layers: [
        ...(baseMap ? [{ id: "base", type: "raster", source: "base" }] : []),
        { id: "outlines", type: "line", source: "outlines", paint: { "line-color": "#1f5c3a", "line-width": 2 } },
        { id: "routes", type: "line", source: "routes", paint: { "line-color": "#4c554d", "line-dasharray": [3, 2] } },
        {
          id: "trees",
          type: "circle",
          source: "trees",
          paint: { "circle-radius": radius, "circle-color": ["get", layer], "circle-stroke-width": outline, "circle-stroke-color": "#4c554d" },
        },
        {
          id: "spots",
          type: "circle",
          source: "spots",
          paint: { "circle-radius": 5, "circle-color": ["get", "colour"], "circle-stroke-width": 1, "circle-stroke-color": "#fff" },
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
  if (baseMap?.credit) container.append(Object.assign(element("small", baseMap.credit), { className: "credit" }));
  if (toScale) map.addControl(new ScaleControl());
  const popup = new Popup({ closeButton: false, offset: 14 });
  map.on("mousemove", ["spots", "trees"], ({ features: [found] }) => {
    map.getCanvas().style.cursor = "pointer";
    popup.setLngLat(found.geometry.coordinates).setText(found.properties.text ?? textOf(found.properties)).addTo(map);
  });
  map.on("mouseleave", ["spots", "trees"], () => {
    map.getCanvas().style.cursor = "";
    popup.remove();
  });
  map.on("idle", () => (container.dataset.drawn = container.dataset.showing));
  return map;
}

/** The trees of the API's preview of a register. */
export const previewed = (preview) =>
  preview
    .filter((tree) => tree[3] !== null)
    .map(([label, , , lat, lon, status]) => ({ label, at: [lon, lat], plain: status === "bearing" ? "#8fd175" : "#b9b4aa" }));
