// Lesson 12: drag the points of a spline, and change its shape and its smoothing.
import { phrase } from "./language.js";
import { clamp, dot, linspace, outputs, rmsError, spline } from "./maths.js";
import { fixed } from "./plot.js";

const GAP = 0.25; // two points at one input would leave no solution
const SMOOTHINGS = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 10000];
const POINTS = { marker: "dot", color: "green" };
const CURVE = { color: "blue", width: 2.8 };
const NATURAL = { color: "orange", width: 1.8, dash: "dashed" };
const RESIDUAL = { color: "red", width: 1.5 };

export function playground(stage, state) {
  const { x, y } = state.axes;
  const curves = stage.plot({
    x,
    y,
    xlabel: "x",
    ylabel: phrase("output o"),
    height: 350,
    stacked: 290,
    grow: 3,
  });
  const bending = stage.plot({
    x,
    xlabel: "x",
    ylabel: phrase("second derivative o″"),
    height: 350,
    stacked: 200,
  });
  const grid = linspace(...x, 501);
  const step = grid[1] - grid[0];

  stage.choice(phrase("shape"), "shape", ["cubic", "multiquadric", "Gaussian"], {
    names: [phrase("cubic"), phrase("multiquadric"), phrase("Gaussian")],
  });
  stage.steps("λ", "smoothing", SMOOTHINGS);
  stage.slider(phrase("width σ"), {
    key: "width",
    min: 0.2,
    max: 1.5,
    step: 0.05,
    format: (width) => (state.shape === "cubic" ? phrase("unused") : fixed(width, 2)),
  });
  stage.legend({
    [phrase("points")]: POINTS,
    [phrase("your curve")]: CURVE,
    [phrase("natural cubic spline")]: NATURAL,
    [phrase("residuals")]: RESIDUAL,
  });

  /** The curve, its second derivative by differences, and R = ∫ o″² dx / 12 over the picture. */
  function measure(network) {
    const o = grid.map((at) => outputs(network, [at])[0]);
    const second = o.slice(1, -1).map((value, n) => (o[n] - 2 * value + o[n + 2]) / step ** 2);
    return {
      curve: o.map((value, n) => [grid[n], value]),
      bend: second.map((value, n) => [grid[n + 1], value]),
      roughness: (dot(second, second) * step) / 12,
      sharpest: Math.max(...second.map(Math.abs)),
    };
  }

  function drawPoint([at], n) {
    const { X, T, network } = state;
    const [point, fitted] = [T[n], outputs(network, [at])].map(([height]) => [at, height]);
    const [low, high] = [(X[n - 1]?.[0] ?? x[0]) + GAP, (X[n + 1]?.[0] ?? x[1]) - GAP];
    curves.line([point, fitted], RESIDUAL);
    curves.handle(phrase("point <n>", { n: n + 1 }), point, {
      ...POINTS,
      move: ([input, target]) => {
        X[n] = [clamp(input, low, high)];
        T[n] = [target];
      },
    });
  }

  return () => {
    const { X, T, shape, smoothing } = state;
    const width = shape === "cubic" ? 1 : state.width;
    state.network = spline(X, T, { radial: shape.toLowerCase(), width, smoothing });
    const [yours, natural] = [state.network, spline(X, T, { radial: "cubic" })].map(measure);
    if (!stage.dragging) {
      const reach = Math.max(1.1 * yours.sharpest, 1.1 * natural.sharpest, 5);
      bending.y = [-reach, reach];
    }
    curves.title = phrase("RMS error: <error>", { error: fixed(rmsError(state.network, X, T), 2) });
    curves.line(natural.curve, NATURAL);
    curves.line(yours.curve, { ...CURVE, name: "curve" });
    X.forEach(drawPoint);
    bending.title = phrase("the bending");
    bending.curve(() => 0, { color: "light", width: 1 });
    bending.line(natural.bend, NATURAL);
    bending.line(yours.bend, { ...CURVE, name: "bending" });
    const [mine, least] = [yours, natural].map(({ roughness }) => fixed(roughness, 2));
    stage.say(
      phrase("Within the picture, your curve has R = <mine>, and the natural spline has R = <least>.", {
        mine,
        least,
      }),
    );
  };
}
