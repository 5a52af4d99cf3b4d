// Lesson 02: drag the input, and watch the distances, the activations and the outputs in the diagram.
import { phrase } from "./language.js";
import { activations, mean, outputs, squaredDistance } from "./maths.js";
import { fixed, subscript } from "./plot.js";

const LAYERS = [
  [phrase("inputs"), "x"],
  [phrase("distance²"), "u"],
  [phrase("activation"), "h"],
  [phrase("output"), "o"],
];
const FAINT = { color: "light", width: 1 };
const POSITIVE = { color: "blue" };
const NEGATIVE = { color: "red", dash: "dashed" };
const STAR = { marker: "star", color: "red", size: 8 };

/** The places of a layer's nodes, from the top down. */
const layerPlaces = (layer, count, height) =>
  Array.from({ length: count }, (_, n) => [layer, 0.5 + height * (0.5 - (n + 0.5) / count)]);

export function playground(stage, state) {
  const { reach, places } = state;
  const limits = [-reach, reach];
  const plane = stage.plot({
    x: limits,
    y: limits,
    xlabel: "x₁",
    ylabel: "x₂",
    equal: true,
    height: 390,
    stacked: 320,
  });
  const diagram = stage.plot({ x: [-0.45, 3.45], y: [0, 1.1], bare: true, height: 390, stacked: 340 });
  for (const [name, point] of Object.entries(places)) {
    stage.button(phrase("Go to <name>", { name }), () => Object.assign(state, { x: [...point] }));
  }
  stage.slider(phrase("width σ"), {
    min: 0.5,
    max: 6,
    step: 0.1,
    get: () => mean(state.network.widths),
    set: (width) => state.network.widths.fill(width),
    format: (width) => fixed(width, 1),
  });
  stage.legend({
    [phrase("input")]: { ...STAR, size: 6 },
    [phrase("positive weight")]: POSITIVE,
    [phrase("negative weight")]: NEGATIVE,
  });

  function drawPlane(h) {
    const { centers, widths } = state.network;
    centers.forEach((center, j) => {
      plane.circle(center, widths[j], { fill: "green", tint: 0.45 * h[j] });
      plane.line([state.x, center], { color: "gray", width: 1 });
    });
    plane.dots(centers, { marker: "cross", color: "ink", size: 5.5 });
    centers.forEach((center, j) => {
      plane.text(center, phrase("unit <unit>", { unit: j + 1 }), { shift: [0, -12 - plane.down / 16] });
    });
    for (const [name, point] of Object.entries(places)) {
      plane.dots([point], { color: "orange", size: 4 });
      const aside = 8 + plane.down / 28;
      plane.text(point, name, { shift: [aside, aside] });
    }
    plane.handle(phrase("input"), state.x, { ...STAR, move: (x) => Object.assign(state, { x }) });
  }

  function drawDiagram(u, h, o) {
    const { weights, bias } = state.network;
    const [inputs, ends] = [layerPlaces(0, 2, 0.6), layerPlaces(3, o.length, 0.6)];
    const [distances, sources] = [1, 2].map((layer) => layerPlaces(layer, h.length + 1, 1));
    h.forEach((_, j) => {
      for (const from of inputs) diagram.line([from, distances[j]], FAINT);
      diagram.line([distances[j], sources[j]], FAINT);
    });
    const largest = Math.max(...[...weights.flat(), ...bias].map(Math.abs)) || 1;
    [...weights, bias].forEach((row, j) => {
      row.forEach((v, i) => {
        const look = v < 0 ? NEGATIVE : POSITIVE;
        diagram.line([sources[j], ends[i]], {
          ...look,
          width: 0.7 + (5 * Math.abs(v) * (h[j] ?? 1)) / largest,
        });
        const onLink = sources[j].map((from, k) => 0.55 * from + 0.45 * ends[i][k]);
        diagram.text(onLink, `×${fixed(v, Number.isInteger(v) ? 0 : 1)}`, {
          color: look.color,
          shift: [2, -14],
        });
      });
    });

    const node = { color: "paper", edge: "ink", size: Math.min(24, diagram.across / 16, diagram.down / 13) };
    [state.x, u, h, o].forEach((values, layer) => {
      const [title, name] = LAYERS[layer];
      diagram.text([layer, 1.06], title);
      values.forEach((value, n) => {
        const place = [inputs, distances, sources, ends][layer][n];
        diagram.dots([place], node);
        if (name === "h") diagram.dots([place], { ...node, color: "green", tint: 0.75 * value });
        diagram.text(place, fixed(value, Math.abs(value) < 9.995 && layer ? 2 : 1), { name, halo: false });
        diagram.text(place, name + subscript(n + 1), { color: "gray", shift: [0, -1.2 * node.size - 5] });
      });
    });
    diagram.dots([sources.at(-1)], { ...node, marker: "square", size: 15 });
    diagram.text(sources.at(-1), "1", { halo: false });
  }

  return () => {
    const { network, x } = state;
    const u = network.centers.map((center) => squaredDistance(x, center));
    const [h, o] = [activations(network, x), outputs(network, x)];
    drawPlane(h);
    drawDiagram(u, h, o);
    const terms = network.weights.map(([v], j) => `${v < 0 ? "−" : "+"} ${Math.abs(v)} · ${fixed(h[j], 2)}`);
    stage.say(`o₁ = ${fixed(network.bias[0], 1)} ${terms.join(" ")} ≈ ${fixed(o[0], 2)}`);
  };
}
