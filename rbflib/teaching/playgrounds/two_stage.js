// Lesson 05: drag the first centers, add points, and step through assign, move, widths and weights.
import { phrase } from "./language.js";
import {
  argmax,
  clusterMeans,
  commonWidths,
  fitOutputLayer,
  nearestCenters,
  neighborWidths,
  outputs,
  spreadWidths,
  squaredDistance,
  sum,
} from "./maths.js";
import { CLASS_COLORS, CLASS_MARKERS, fixed } from "./plot.js";

const MOST_UNITS = 8;
const MOST_ADDED = 30;
const RULES = { spread: spreadWidths, neighbors: neighborWidths, common: commonWidths };
const CENTER = { marker: "cross", color: "ink", size: 7.5 };
const SPOKE = { color: "gray", width: 0.8, opacity: 0.45 };
const TRACK = { color: "ink", width: 2 };
const WIDTH = { color: "ink", width: 1.2, dash: "dashed" };
const classStyle = (label) => ({ color: CLASS_COLORS[label], marker: CLASS_MARKERS[label] });

// `state.done` is the last step taken: "place", "assign", "move", "widths" or "weights".
export function playground(stage, state) {
  const plot = stage.plot({ ...state.axes, xlabel: "x₁", ylabel: "x₂", equal: true, height: 440 });
  const inputs = () => [...state.X, ...state.added.map(({ point }) => point)];
  const labels = () => [...state.labels, ...state.added.map(({ label }) => label)];
  const centers = () => state.network.centers;
  const after = (...steps) => steps.includes(state.done);
  const atRest = () => after("assign") && state.changed === 0;

  /** Widths and weights that belonged to other centers are forgotten. */
  function setCenters(places) {
    const weights = places.map(() => [0, 0]);
    state.network = { centers: places, widths: places.map(() => 1), weights, bias: [0, 0] };
  }

  function restart(places = centers()) {
    stage.stop();
    setCenters(places);
    Object.assign(state, { done: "place", clusterOf: [], tracks: [] });
  }

  function assign() {
    const clusterOf = nearestCenters(inputs(), centers());
    const changed = clusterOf.filter((j, n) => j !== state.clusterOf[n]).length;
    Object.assign(state, { done: "assign", clusterOf, changed });
  }

  function move() {
    state.tracks.push(centers());
    setCenters(clusterMeans(inputs(), centers(), state.clusterOf));
    state.done = "move";
  }

  function widths() {
    setCenters(centers());
    state.network.widths = RULES[state.rule](inputs(), centers(), state.clusterOf);
    state.done = "widths";
  }

  function weights() {
    const T = labels().map((label) => [1 - label, label]);
    Object.assign(state, { done: "weights", network: fitOutputLayer(state.network, inputs(), T) });
  }

  function nextStep() {
    ({ place: assign, assign: atRest() ? widths : move, move: assign, widths: weights })[state.done]?.();
    return !after("weights");
  }

  function changeRule() {
    const fitted = after("weights");
    if (after("widths", "weights")) widths();
    if (fitted) weights();
  }

  /** A new center starts on the example that is farthest from the others. */
  function setCount(count) {
    const [X, places] = [inputs(), centers().slice(0, count)];
    const gap = (x) => Math.min(...places.map((center) => squaredDistance(x, center)));
    while (places.length < count) places.push(X[argmax(X.map(gap))]);
    restart(places);
  }

  const hasRoom = () => state.added.length < MOST_ADDED;
  function addPoint(point) {
    if (!hasRoom()) return;
    state.added.push({ point, label: state.label });
    restart();
  }

  stage.button(phrase("Assign"), assign, { enabled: () => after("place", "move") });
  stage.button(phrase("Move"), move, { enabled: () => after("assign") && !atRest() });
  stage.button(phrase("Widths"), widths, { enabled: () => after("assign", "move") });
  stage.button(phrase("Weights"), weights, { enabled: () => after("widths") });
  stage.player(nextStep, { interval: 400, enabled: () => !after("weights") });
  stage.choice(phrase("width rule"), "rule", Object.keys(RULES), {
    names: [phrase("spread"), phrase("neighbors"), phrase("common")],
    after: changeRule,
  });
  stage.slider(phrase("units"), {
    min: 2,
    max: MOST_UNITS,
    step: 1,
    get: () => centers().length,
    set: setCount,
    format: String,
  });
  stage.choice(phrase("a click adds class"), "label", [0, 1], { forClicks: true });
  stage.button(phrase("Add a point"), () => addPoint(plot.waitingPlace(state.added.length)), {
    enabled: hasRoom,
  });
  plot.onTap(addPoint);
  stage.legend({
    [phrase("class <label>", { label: 0 })]: classStyle(0),
    [phrase("class <label>", { label: 1 })]: classStyle(1),
    [phrase("center")]: CENTER,
    [phrase("its cluster")]: SPOKE,
    [phrase("its track")]: TRACK,
    [phrase("its width")]: WIDTH,
  });

  function report() {
    const { network, changed, clusterOf } = state;
    const list = (values) => values.map((value) => fixed(value, 2)).join(", ");
    if (after("place")) return phrase("Drag the centers, or click to add points. Then press Assign.");
    if (after("move")) return phrase("Each center has moved to the mean of its cluster.");
    if (after("widths")) return phrase("Widths: <widths>.", { widths: list(network.widths) });
    if (after("weights"))
      return phrase("Weights to the output of class 1: <weights>.", {
        weights: list(network.weights.map(([, v]) => v)),
      });
    const empty = centers().length - new Set(clusterOf).size;
    const news = changed
      ? phrase("Examples that joined a new cluster: <changed>.", { changed })
      : phrase("K-means is at rest.");
    return empty ? `${news}\n${phrase("Centers without examples: <empty>.", { empty })}` : news;
  }

  function title(X, classes) {
    if (after("place")) return phrase("the first centers");
    const J = sum(X.map((x, n) => squaredDistance(x, centers()[state.clusterOf[n]])));
    if (!after("weights")) return `J = ${fixed(J, 1)}`;
    const wrong = X.filter((x, n) => argmax(outputs(state.network, x)) !== classes[n]).length;
    return phrase("J = <J>, training set: <share>% wrong", {
      J: fixed(J, 1),
      share: fixed((100 * wrong) / X.length, 1),
    });
  }

  return () => {
    const [{ network }, X, classes] = [state, inputs(), labels()];
    if (after("weights")) plot.regions((x) => outputs(network, x));
    network.centers.forEach((center, j) => {
      const spokes = X.filter((_, n) => state.clusterOf[n] === j).flatMap((x) => [center, x]);
      if (!after("weights")) plot.line(spokes, { ...SPOKE, name: `cluster ${j + 1}` });
    });
    plot.classes(state.X, state.labels, { size: plot.across < 400 ? 2.6 : 3.6 });
    network.centers.forEach((center, j) => {
      if (!after("weights")) plot.line([...state.tracks.map((all) => all[j]), center], TRACK);
      if (after("widths", "weights"))
        plot.circle(center, network.widths[j], { ...WIDTH, name: `width ${j + 1}` });
      plot.handle(phrase("center <unit>", { unit: j + 1 }), center, {
        ...CENTER,
        move: (to) => restart(centers().with(j, to)),
      });
    });
    network.centers.forEach((center, j) => {
      plot.text(center, j + 1, { shift: [15, -15], strong: true });
    });
    state.added.forEach(({ point, label }, n) => {
      const moveTo = (to) => {
        state.added[n].point = to;
        restart();
      };
      plot.handle(phrase("added point <n>", { n: n + 1 }), point, {
        ...classStyle(label),
        size: 5,
        move: moveTo,
        passTaps: true,
      });
    });
    plot.title = title(X, classes);
    stage.say(report());
  };
}
