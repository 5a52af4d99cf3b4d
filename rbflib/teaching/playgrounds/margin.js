// Lesson 14: drag the examples of two classes, and watch which become support vectors.
import { phrase } from "./language.js";
import { outputs, supportVectorMachine } from "./maths.js";
import { CLASS_COLORS, CLASS_MARKERS, fixed } from "./plot.js";

const MOST_EXAMPLES = 40;
const WIDTHS = [0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4];
const PENALTIES = [0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000];
const BOUNDARY = { color: "ink", width: 2.2 };
const EDGE = { color: "ink", width: 1, dash: "dashed" };
const ON_EDGE = { marker: "dot", color: "none", edge: "ink", size: 11 };
const AT_BOUND = { marker: "square", color: "none", edge: "ink", size: 12 };
const classStyle = (t) => ({ color: CLASS_COLORS[Number(t > 0)], marker: CLASS_MARKERS[Number(t > 0)] });

export function playground(stage, state) {
  const plot = stage.plot({ ...state.axes, xlabel: "x₁", ylabel: "x₂", equal: true, height: 390 });
  const hasRoom = () => state.X.length < MOST_EXAMPLES;

  function addExample(point) {
    if (!hasRoom()) return;
    state.held = state.X.length;
    state.X.push(point);
    state.t.push(state.sign);
  }

  stage.choice(phrase("kernel"), "kernel", ["linear", "gaussian"], {
    names: [phrase("linear"), phrase("Gaussian")],
  });
  stage.steps("C", "C", PENALTIES);
  stage.steps(phrase("width σ"), "width", WIDTHS, (width) =>
    state.kernel === "linear" ? phrase("unused") : String(width),
  );
  stage.choice(phrase("a click adds t ="), "sign", [-1, 1], { names: ["−1", "+1"], forClicks: true });
  stage.button(phrase("Add a point"), () => addExample(plot.waitingPlace(state.X.length)), {
    enabled: hasRoom,
  });
  plot.onTap(addExample);
  stage.legend({
    "t = −1": classStyle(-1),
    "t = +1": classStyle(1),
    [phrase("boundary, o = 0")]: BOUNDARY,
    "o = ±1": EDGE,
    "0 < α < C": { ...ON_EDGE, size: 8 },
    "α = C": { ...AT_BOUND, size: 8 },
  });

  return () => {
    const { X, t, C, held } = state;
    const { alphas, network } = supportVectorMachine(X, t, state);
    Object.assign(state, { alphas, network });
    const margins = X.map((x, n) => t[n] * outputs(network, x)[0]);

    plot.marginMap((x) => outputs(network, x)[0], BOUNDARY, EDGE);
    X.forEach((x, n) => {
      if (alphas[n] > 0) plot.dots([x], { ...(alphas[n] < C ? ON_EDGE : AT_BOUND), name: "support vector" });
      const move = (to) => Object.assign(state, { X: state.X.with(n, to), held: n });
      plot.handle(phrase("example <n>", { n: n + 1 }), x, {
        ...classStyle(t[n]),
        size: 5.5,
        quiet: true,
        move,
      });
    });

    const [supporting, bounded] = [(alpha) => alpha > 0, (alpha) => alpha === C].map(
      (test) => alphas.filter(test).length,
    );
    const [wrong, total] = [margins.filter((margin) => margin <= 0).length, X.length];
    plot.title = phrase("wrong: <wrong> of <total>", { wrong, total });
    const count = phrase(
      "<supporting> of <total> examples are support vectors, <bounded> of them with α = C.",
      { supporting, total, bounded },
    );
    if (held === null) return stage.say(count);
    const [margin, alpha] = [margins[held], alphas[held]].map((value) => fixed(value, 2));
    stage.say(
      count,
      phrase("The example that you placed last has t·o = <margin> and α = <alpha>.", { margin, alpha }),
    );
  };
}
