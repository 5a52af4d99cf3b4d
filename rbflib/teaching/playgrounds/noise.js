// Lessons 06 and 10: how far does a fit follow one example, and how much does it change with the noise?
import { phrase } from "./language.js";
import { column, fitOutputLayer, linspace, mean, normals, outputs, transpose } from "./maths.js";
import { fixed } from "./plot.js";

const MOST_EARLIER = 8;
const FADE = 0.8; // of an earlier fit, beside the one after it
const EXAMPLES = { marker: "dot", color: "gray", size: 3.5 };
const HELD = { marker: "dot", color: "orange" };
const FIT = { color: "blue", width: 2.8, name: "fit" };
const EARLIER = { color: "sky", width: 1.5, name: "earlier" };
const TRUTH = { color: "ink", width: 1.5, dash: "dotted" };
const WITHOUT = { color: "red", width: 1.8, dash: "dashed", name: "without" };

export function playground(stage, state) {
  const { X, axes, noise, held } = state;
  const plot = stage.plot({ ...axes, xlabel: "x", ylabel: phrase("target"), height: 370 });
  const [first, last] = [X[0][0], X.at(-1)[0]];
  const grid = linspace(first, last, 201);
  const hasRidge = state.ridge > 0;

  // Earlier targets are kept, and not their fits, so that a slider changes all the curves together.
  function remember() {
    state.earlier = [state.t, ...state.earlier].slice(0, MOST_EARLIER);
  }

  function freshNoise() {
    remember();
    state.t = normals(++state.seed, X.length).map((z, n) => Math.sin(X[n][0]) + noise * z);
    state.moved = false;
  }

  function moveExample([, target]) {
    if (!state.moved) remember();
    state.t = state.t.with(held, target);
    state.moved = true;
  }

  stage.button(phrase("Fresh noise"), freshNoise);
  if (hasRidge) {
    const format = (power) => String(Number((10 ** power).toPrecision(2)));
    const set = (power) => Object.assign(state, { ridge: 10 ** power });
    stage.slider(phrase("ridge λ"), {
      min: -4,
      max: 3,
      step: 0.25,
      get: () => Math.log10(state.ridge),
      set,
      format,
    });
  } else
    stage.slider(phrase("units M"), { key: "units", min: 2, max: X.length - 1, step: 1, format: String });
  stage.legend({
    [phrase("drag this example")]: HELD,
    [phrase("fit")]: FIT,
    [phrase("earlier fits")]: EARLIER,
    [phrase("true curve")]: TRUTH,
  });
  if (hasRidge) stage.legend({ [phrase("fit without the orange example")]: WITHOUT });

  /** Draw the fit without the held example, and return its output there. */
  function drawWithout(units) {
    const others = (rows) => rows.filter((_, n) => n !== held);
    const network = fitOutputLayer(units, others(X), transpose([others(state.t)]), state.ridge);
    const curve = grid.map((x) => [x, outputs(network, [x])[0]]);
    plot.line(curve, WITHOUT);
    return outputs(network, X[held])[0];
  }

  return () => {
    const { t, earlier } = state;
    const centers = linspace(first, last, state.units).map((w) => [w]);
    const units = { centers, widths: centers.map(() => (last - first) / (state.units - 1)) };
    // One output for each list of targets. The last is 1 at the held example alone, which gives its leverage.
    const lists = [t, ...earlier, X.map((_, n) => Number(n === held))];
    const all = fitOutputLayer(units, X, transpose(lists), state.ridge);
    state.network = { ...units, weights: all.weights.map(([v]) => [v]), bias: [all.bias[0]] };
    const [onGrid, atExamples] = [grid.map((x) => outputs(all, [x])), X.map((x) => outputs(all, x))];
    const curve = (k) => grid.map((x, n) => [x, onGrid[n][k]]);

    for (let age = earlier.length; age > 0; age--)
      plot.line(curve(age), { ...EARLIER, opacity: FADE ** age });
    plot.line(transpose([grid, grid.map(Math.sin)]), TRUTH);
    const without = hasRidge && drawWithout(units);
    plot.line(curve(0), FIT);
    plot.dots(transpose([column(X, 0), t]), EXAMPLES);
    plot.handle(phrase("example"), [X[held][0], t[held]], {
      ...HELD,
      size: 7.5,
      along: "y",
      move: moveExample,
    });

    const training = mean(t.map((target, n) => (target - atExamples[n][0]) ** 2));
    const expected = mean(grid.map((x, n) => (Math.sin(x) - onGrid[n][0]) ** 2)) + noise ** 2;
    plot.title = phrase("MSE: training <training>, new data <expected>", {
      training: fixed(training, 2),
      expected: fixed(expected, 2),
    });
    const leverage = fixed(atExamples[held].at(-1), 2);
    if (hasRidge) {
      const [residual, leftOut] = [atExamples[held][0], without].map((o) => fixed(t[held] - o, 2));
      stage.say(
        phrase(
          "The orange example has leverage <leverage>, residual <residual> and leave-one-out residual <leftOut>.",
          { leverage, residual, leftOut },
        ),
      );
    } else
      stage.say(phrase("Move the orange example by 1, and the fit there moves by <leverage>.", { leverage }));
  };
}
