// Lesson 01: drag bumps by their peaks and sides, and ask for the best weights.
import { phrase } from "./language.js";
import { activations, argmax, clamp, fitOutputLayer, mean, outputs, rmsError } from "./maths.js";
import { fixed, subscript } from "./plot.js";

const MOST_UNITS = 8;
const MOST_ZOOM = 4; // beyond it, the examples would be too flat to see
const SIDE = Math.exp(-1 / 2); // a unit's activation one width from its center
const EXAMPLES = { marker: "dot", color: "gray", size: 2.6, opacity: 0.6 };
const OUTPUT = { color: "blue", width: 2.8, name: "output" };
const BUMP = { color: "green", width: 1.3 };
const BIAS = { color: "ink", width: 1, dash: "dashed" };

export function playground(stage, state) {
  const { X, T, axes } = state;
  const plot = stage.plot({ ...axes, height: 380 });
  const span = axes.x[1] - axes.x[0];
  const [narrowest, widest] = [span / 120, span / 3];

  function addUnit() {
    const { centers, widths, weights } = state.network;
    const gaps = X.map(([x]) => Math.min(...centers.map(([w]) => Math.abs(x - w))));
    centers.push([...X[argmax(gaps)]]);
    widths.push(mean(widths));
    weights.push([(axes.y[1] - axes.y[0]) / 8]); // high enough to take hold of
  }

  function removeUnit() {
    for (const part of ["centers", "widths", "weights"]) state.network[part].pop();
  }

  const count = () => state.network.widths.length;
  stage.button(phrase("Add a unit"), addUnit, { enabled: () => count() < MOST_UNITS });
  stage.button(phrase("Remove a unit"), removeUnit, { enabled: () => count() > 1 });
  stage.toggle(phrase("Best weights"), "best");
  stage.slider(phrase("all widths"), {
    min: narrowest,
    max: widest,
    log: true,
    get: () => mean(state.network.widths),
    set: (width) => state.network.widths.fill(width),
    format: (width) => (new Set(state.network.widths).size > 1 ? phrase("differ") : fixed(width, 1)),
  });
  stage.legend({
    [phrase("examples")]: EXAMPLES,
    [phrase("output")]: OUTPUT,
    [phrase("bumps")]: BUMP,
    [phrase("bias")]: BIAS,
  });

  function drawUnit(j) {
    const { network } = state;
    const [[w], width, [v]] = [network.centers[j], network.widths[j], network.weights[j]];
    plot.curve((x) => v * activations(network, [x])[j], { ...BUMP, name: `bump ${j + 1}` });
    const unit = j + 1;
    const sides = [
      phrase("left side of unit <unit>", { unit }),
      phrase("right side of unit <unit>", { unit }),
    ];
    for (const [name, sign] of [
      [sides[0], -1],
      [sides[1], 1],
    ]) {
      if (plot.inside([w, SIDE * v])[1] !== SIDE * v && stage.dragging !== name) continue;
      plot.handle(name, [w + sign * width, SIDE * v], {
        marker: "diamond",
        size: 4.5,
        along: "x",
        move: ([x]) => network.widths.splice(j, 1, clamp(sign * (x - w), narrowest, widest)),
      });
    }
    plot.handle(phrase("peak of unit <unit>", { unit }), [w, v], {
      along: state.best ? "x" : "xy",
      move: ([x, y]) => {
        network.centers[j] = [x];
        network.weights[j] = [y];
      },
    });
    const [, top] = plot.toPixels([w, v]);
    const above = top > plot.down - 30 || (v > 0 && top > 30);
    plot.text(plot.inside([w, v]), `v${subscript(j + 1)}`, { shift: [0, above ? -22 : 22] });
  }

  return () => {
    if (state.best) state.network = fitOutputLayer(state.network, X, T);
    const { network } = state;
    const [weights, [bias]] = [network.weights.flat(), network.bias];
    if (!stage.dragging) {
      const reach = [...weights, bias].map((height) => 1.1 * height);
      const most = (MOST_ZOOM * (axes.y[1] - axes.y[0])) / 2;
      const [low, high] = [Math.min(...reach, axes.y[0]), Math.max(...reach, axes.y[1])];
      plot.y = [Math.max(low, mean(axes.y) - most), Math.min(high, mean(axes.y) + most)];
    }
    plot.title = phrase("RMS error: <error>", { error: fixed(rmsError(network, X, T), 1) });
    const examples = X.map(([x], n) => [x, T[n][0]]);
    plot.dots(examples, EXAMPLES);
    plot.curve(() => bias, BIAS);
    plot.curve((x) => outputs(network, [x])[0], OUTPUT);
    for (let j = 0; j < count(); j++) drawUnit(j);
    plot.handle(phrase("bias"), [axes.x[1] - span / 40, bias], {
      marker: "square",
      color: "ink",
      size: 5.5,
      along: "y",
      move: ([, y]) => {
        state.best = false;
        network.bias = [y];
      },
    });
    const listed = weights.map((v, j) => `v${subscript(j + 1)} = ${fixed(v)}`);
    stage.say([...listed, `${phrase("bias")} = ${fixed(bias)}`].join(",\u2002"));
  };
}
