// Lesson 04: place the units, choose the rate, and play or step gradient descent.
import { phrase } from "./language.js";
import { activations, centered, clamp, dot, error, gradient, gradientStep, outputs } from "./maths.js";
import { fixed, subscript } from "./plot.js";

const RATES = [0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02];
const RUN = 600; // Play pauses after this many epochs
const DIVERGED = 1e4; // an error from which we take no further step
const SIDE = Math.exp(-1 / 2); // a unit's activation one width from its center
const EXAMPLES = { marker: "dot", color: "gray", size: 2.4, opacity: 0.55 };
const OUTPUT = { color: "blue", width: 2.6, name: "output" };
const BUMP = { color: "green", width: 1.2 };
const TRACK = { color: "ink", width: 1.2, dash: "dotted" };
const ARROW = { color: "red", width: 2.2 };
const EARLIER = { color: "light", width: 1.5, name: "earlier run" };

export function playground(stage, state) {
  const { X, T, axes } = state;
  const fit = stage.plot({ ...axes, height: 350, stacked: 290, grow: 2.4 });
  const progress = stage.plot({
    x: [0, RUN],
    y: [0, 1],
    xlabel: phrase("epoch"),
    ylabel: "E",
    height: 350,
    stacked: 190,
  });
  const flat = dot(centered(T.flat()), centered(T.flat())) / 2;
  const epoch = () => state.errors.length;
  const sound = () => error(state.network, X, T) < DIVERGED;
  const peaks = ({ centers, weights }) => centers.map(([w], j) => [w, weights[j][0]]);

  /** Begin a new run from `network`, and keep the last one's errors to compare with. */
  function restart(network) {
    stage.stop();
    if (epoch()) state.earlier = state.errors;
    Object.assign(state, { network, first: structuredClone(network), errors: [], tracks: [] });
  }

  /** The reader sets parameters by hand, so the network is no longer one of the seeds'. */
  function place(change) {
    const network = structuredClone(state.network);
    change(network);
    restart(network);
    state.seed = null;
  }

  function step() {
    const { network } = state;
    state.errors.push(error(network, X, T));
    state.tracks.push(peaks(network));
    state.network = gradientStep(network, gradient(network, X, T), state.rate);
    return sound() && epoch() % RUN !== 0;
  }

  // Later epochs change less, so they pass faster. An even number in a frame would hide an oscillation.
  const steps = () => Array.from({ length: 1 + 2 * Math.floor(epoch() / 80) }).every(step);
  stage.player(steps, { interval: 50, enabled: sound });
  stage.button(phrase("Step"), step, { enabled: sound });
  stage.button(phrase("Back to epoch 0"), () => restart(state.first), { enabled: () => epoch() > 0 });
  stage.steps(phrase("rate η"), "rate", RATES);
  const fromSeed = () => restart(structuredClone(state.starts[state.seeds.indexOf(state.seed)]));
  stage.choice(phrase("seed"), "seed", state.seeds, { after: fromSeed });
  stage.legend({
    [phrase("examples")]: EXAMPLES,
    [phrase("output")]: OUTPUT,
    [phrase("bumps")]: BUMP,
    [phrase("downhill")]: ARROW,
    [phrase("track of a peak")]: TRACK,
    [phrase("earlier run")]: EARLIER,
  });

  /** An arrow against `slope` along axis k. Its length is a root, since slopes differ a thousandfold. */
  function downhill(name, point, k, slope) {
    const pixels = Math.min(9 * Math.sqrt(Math.abs(slope)), 90);
    if (pixels < 3) return;
    const [low, high] = [fit.x, fit.y][k];
    const perPixel = (-Math.sign(slope) * (high - low)) / [fit.across, fit.down][k];
    const at = (distance) =>
      fit.inside(fit.inside(point).map((value, axis) => value + (axis === k) * distance * perPixel));
    fit.arrow(at(7), at(7 + pixels), { ...ARROW, name: `downhill for ${name}` });
  }

  function drawUnit(peak, j, slopes) {
    const [[w, v], width, unit] = [peak, state.network.widths[j], j + 1];
    const side = [w + width, SIDE * v];
    fit.line([...state.tracks.map((all) => all[j]), peak], { ...TRACK, name: `track ${unit}` });
    downhill(`center ${unit}`, peak, 0, slopes.centers[j][0]);
    downhill(`weight ${unit}`, peak, 1, slopes.weights[j][0]);
    downhill(`width ${unit}`, side, 0, slopes.widths[j]);
    fit.text(fit.inside(peak), unit, { shift: [-15, -16], strong: true });
    fit.handle(phrase("peak of unit <unit>", { unit }), peak, {
      move: ([x, y]) =>
        place((network) => {
          network.centers[j] = [x];
          network.weights[j] = [y];
        }),
    });
    fit.handle(phrase("side of unit <unit>", { unit }), side, {
      marker: "diamond",
      size: 4.5,
      along: "x",
      move: ([x]) => place((network) => network.widths.splice(j, 1, clamp(x - w, 0.1, 3))),
    });
  }

  function drawProgress(E) {
    const errors = [...state.errors, E];
    const early = [20, 100].find((limit) => epoch() > 0 && epoch() <= limit);
    const last = early ?? RUN * Math.max(1, Math.ceil(epoch() / RUN));
    progress.x = [-0.03 * last, 1.03 * last];
    progress.y = [0, 1.1 * clamp(Math.max(...errors), 1.7 * flat, 8 * flat)];
    progress.title = `E = ${fixed(E, 1)}`;
    const byEpoch = (values) => values.map((value, n) => [n, value]);
    progress.curve(() => flat, { color: "gray", width: 1, dash: "dashed" });
    progress.text([progress.x[1], flat], phrase("flat line"), {
      color: "gray",
      anchor: "end",
      shift: [-2, -11],
    });
    progress.line(byEpoch(state.earlier), EARLIER);
    progress.line(byEpoch(errors), { color: "blue", width: 1.6, name: "errors" });
    progress.dots([[epoch(), E]], { color: "blue", size: 5 });
  }

  function listed({ centers, widths, weights, bias }) {
    const of = (letter, values) => values.flat().map((value, j) => [letter + subscript(j + 1), value]);
    const all = [...of("w", centers), ...of("σ", widths), ...of("v", weights), [phrase("bias"), bias[0]]];
    return all.map(([name, value]) => `${name}:\u00a0${fixed(value, 2)}`).join(",\u2002");
  }

  return () => {
    const { network } = state;
    const slopes = gradient(network, X, T);
    const bias = [axes.x[1] - (axes.x[1] - axes.x[0]) / 4, network.bias[0]]; // the far end is for a far unit
    const examples = X.map(([x], n) => [x, T[n][0]]);
    fit.title = phrase("epoch <epoch>", { epoch: epoch() });
    fit.dots(examples, EXAMPLES);
    for (const [j, [v]] of network.weights.entries())
      fit.curve((x) => v * activations(network, [x])[j], BUMP);
    fit.curve((x) => outputs(network, [x])[0], OUTPUT);
    for (const [j, peak] of peaks(network).entries()) drawUnit(peak, j, slopes);
    downhill("bias", bias, 1, slopes.bias[0]);
    fit.text(fit.inside(bias), phrase("bias"), { anchor: "start", shift: [10, -15] });
    fit.handle(phrase("bias"), bias, {
      marker: "square",
      color: "ink",
      size: 5.5,
      along: "y",
      move: ([, y]) => place((changed) => changed.bias.fill(y)),
    });
    drawProgress(error(network, X, T));
    stage.status.setAttribute("aria-busy", Boolean(stage.playing)); // a screen reader waits for the pause
    stage.say(
      sound()
        ? phrase("The slopes of E are <slopes>.", { slopes: listed(slopes) })
        : phrase("The run has diverged. Go back to epoch 0, and lower η."),
    );
  };
}
