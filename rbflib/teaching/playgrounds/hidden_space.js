// Lesson 03: drag two centers, and slide the plane into the hidden space, where the boundary is straight.
import { phrase } from "./language.js";
import { activations, dot, fitOutputLayer, linspace, outputs } from "./maths.js";
import { CLASS_COLORS, CLASS_MARKERS, fixed, subscript } from "./plot.js";

const GRID = { color: "light", width: 0.8 };
const BOUNDARY = { color: "ink", width: 2 };
const FRAMES = 60;
const TIE = 1e-9; // an output this near 0.5 chooses no class

const between = (from, to, part) => from.map((value, k) => value + part * (to[k] - value));
const brief = (value) =>
  Math.abs(value) < 1e5 ? fixed(value, 2) : value.toExponential(1).replace(/^-/, "−");

export function playground(stage, state) {
  const { X, T, names, spaces } = state;
  const labels = T.flat();
  const square = {
    x: spaces.input,
    y: spaces.input,
    xlabel: "x₁",
    ylabel: "x₂",
    equal: true,
    height: 390,
    stacked: 260,
  };
  const plane = stage.plot({ ...square, title: phrase("input space") });
  const moving = stage.plot(square);
  const gridLines = linspace(-0.5, 1.5, 9).flatMap((at) => {
    const along = linspace(...spaces.input, 45);
    return [along.map((x) => [x, at]), along.map((y) => [at, y])];
  });

  stage.player(
    () => {
      state.way = state.way < 1 ? Math.min(1, state.way + 1 / FRAMES) : 0;
      return state.way < 1;
    },
    { interval: 40 },
  );
  stage.slider(phrase("input → hidden"), {
    key: "way",
    min: 0,
    max: 1,
    format: (way) => `${fixed(100 * way)}%`,
  });
  stage.slider(phrase("width σ"), {
    min: Math.SQRT1_2 / 4,
    max: Math.SQRT1_2 * 4,
    log: true,
    get: () => state.network.widths[0],
    set: (width) => state.network.widths.fill(width),
  });
  const classes = names.map((name, k) => [
    name,
    { marker: CLASS_MARKERS[k], color: CLASS_COLORS[k], size: 6 },
  ]);
  const center = { marker: "cross", color: "ink", size: 5.5 };
  stage.legend({
    ...Object.fromEntries(classes),
    [phrase("center")]: center,
    [phrase("boundary, o = 0.5")]: BOUNDARY,
  });

  /** Draw the plane, its boundary and its examples, with each point moved `way` of the way to h(x). */
  function drawMoving(boundary) {
    const { network, way } = state;
    const carried = (x) => between(x, activations(network, x), way);
    const limits = between(spaces.input, spaces.hidden, way);
    const [title, letter] = { 0: [phrase("input space"), "x"], 1: [phrase("hidden space"), "h"] }[way] ?? [
      phrase("on the way"),
    ];
    const [xlabel, ylabel] = ["₁", "₂"].map((k) => (letter ? letter + k : `x${k} → h${k}`));
    Object.assign(moving, { x: limits, y: limits, title, xlabel, ylabel });
    if (way === 0) moving.regions((x) => [0.5 + TIE, outputs(network, x)[0]]);
    if (way === 1) moving.regions((h) => [0.5 + TIE, network.bias[0] + dot(h, network.weights.flat())]);
    for (const line of gridLines) moving.line(line.map(carried), GRID);
    const pieces = boundary.map((piece) => piece.map(carried));
    moving.segments(pieces, { ...BOUNDARY, name: "carried boundary" });
    const points = X.map(carried);
    moving.classes(points, labels, { size: 8, name: "carried example" });
    const written = []; // Wide units crowd the points, and a name that would cover another is left out.
    for (const n of [...X.keys()].sort((a, b) => labels[a] - labels[b])) {
      const down = X[n][1] ? -20 : 21;
      const [left, top] = moving.toPixels(points[n]);
      if (written.some(([x, y]) => Math.abs(x - left) < 38 && Math.abs(y - top - down) < 16)) continue;
      written.push([left, top + down]);
      moving.text(points[n], `(${X[n].join(", ")})`, { shift: [0, down], name: "name" });
    }
  }

  return () => {
    state.network = fitOutputLayer(state.network, X, T);
    const { network } = state;
    const boundary = plane.regions((x) => [0.5 + TIE, outputs(network, x)[0]]);
    for (const line of gridLines) plane.line([line[0], line.at(-1)], GRID);
    plane.segments(boundary, BOUNDARY);
    plane.classes(X, labels, { size: 11 });
    network.centers.forEach((w, j) => {
      plane.circle(w, network.widths[j]);
      plane.text(w, `w${subscript(j + 1)}`, { shift: [24, -16] });
      plane.handle(phrase("center <unit>", { unit: j + 1 }), w, {
        ...center,
        move: (to) => state.network.centers.splice(j, 1, to),
      });
    });
    drawMoving(boundary);
    const right = X.filter((x, n) => (outputs(network, x)[0] - 0.5) * (labels[n] - 0.5) > TIE).length;
    const [v1, v2, bias] = [...network.weights.flat(), ...network.bias].map(brief);
    stage.say(
      phrase("<right> of <total> right, with v₁ = <v1>, v₂ = <v2> and bias = <bias>.", {
        right,
        total: X.length,
        v1,
        v2,
        bias,
      }),
    );
  };
}
