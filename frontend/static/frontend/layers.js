// Colouring trees by a figure: a layer's legend, and each tree's entry in it.

export const stepOf = (steps, value) => steps.filter((step) => step <= value).length;

const rounded = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(2)));

/** Steps that give about as many trees each colour. */
function byQuantile(known, colours) {
  const sorted = Float64Array.from(known).sort();
  if (!sorted.length) return { steps: [], labels: [], colours: [] };
  const [least, most] = [sorted[0], sorted.at(-1)];
  const cuts = colours.slice(1).map((_, n) => rounded(sorted[Math.ceil(((n + 1) * (sorted.length - 1)) / colours.length)]));
  const steps = [...new Set(cuts)].filter((cut) => cut > least && cut <= most);
  const gap = known.every(Number.isInteger) ? 1 : 0;
  const ends = [...steps.map((step) => step - gap), rounded(most)];
  const labels = [rounded(least), ...steps].map((low, n) => [...new Set([low, ends[n]])].map((end) => end.toLocaleString()).join("–"));
  return { steps, labels, colours: labels.map((_, n) => colours[Math.round((n * (colours.length - 1)) / (steps.length || 1))]) };
}

/** `keys` are the legend's [colour, label] pairs, and `keyOf(n)` is a tree's. `textOf(n)` says its figure. */
export function coloured(layer, values, seen, settings) {
  if (layer.scale) values = values.map((value) => value && value * layer.scale);
  const { steps, labels, colours } = layer.steps ? layer : byQuantile(values.filter((value) => value !== null), layer.colours);
  const scale = labels.map((label, n) => [colours[n], label]);
  const blanks = { [settings.seen.MISSED]: settings.keys.unknown, [settings.seen.NOT_BEARING]: settings.keys.notBearing };
  const blank = layer.blank ? [settings.blankColour, layer.blank] : settings.keys.unknown;
  const found = values.map((value, n) => (value === null ? (blanks[seen[n]] ?? blank) : scale[stepOf(steps, value)]));
  const isNamed = (n) => values[n] === null || layer.column === "seen";
  return {
    keys: layer.column === "seen" ? scale.filter((key) => found.includes(key)) : [...new Set([...scale, ...found])],
    keyOf: (n) => found[n],
    textOf: (n) => `${layer.title}: ${isNamed(n) ? found[n][1] : `${rounded(Math.abs(values[n])) * Math.sign(values[n])}${layer.suffix ?? ""}`}`,
  };
}
