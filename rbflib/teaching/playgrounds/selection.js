// Lesson 08: choose units one at a time, and watch everything else lose its projection on each.
import { phrase } from "./language.js";
import {
  activations,
  argmax,
  centered,
  column,
  dot,
  leastSquares,
  linspace,
  mean,
  orthogonalized,
  share,
  transpose,
} from "./maths.js";
import { fixed } from "./plot.js";

const MOST_UNITS = 10;
const FRAMES = 20; // in which a projection is taken away
const EXAMPLES = { marker: "dot", color: "gray", size: 2.2, opacity: 0.6 };
const FIT = { color: "blue", width: 2.5, name: "fit" };
const OTHERS = { color: "green", width: 1.1, opacity: 0.55 };
const ORTHOGONAL = { color: "orange", width: 2.5 };
const WHOLE_BUMP = { color: "ink", width: 1.3, dash: "dotted" };
const YOURS = { marker: "cross", color: "ink", size: 5.5 };
const GREEDY = { marker: "star", color: "red", size: 6.5 };
const ZERO = { color: "light", width: 1 };

export function playground(stage, state) {
  const { X, T, axes } = state;
  const [inputs, targets, N] = [column(X, 0), column(T, 0), X.length];
  const t = centered(targets);
  const grid = linspace(...axes.x, 121);
  const xticks = linspace(...axes.x, 7).map((x) => [x, fixed(x)]);
  const [fit, residuals, bumps, ratios] = [
    { y: axes.y, ylabel: axes.ylabel },
    { y: [-130, 130], ylabel: phrase("residual") },
    { y: [-0.8, 1.1], ylabel: phrase("value") },
    { ylabel: phrase("ratio") },
  ].map((options, n) =>
    stage.plot({ ...axes, xticks, height: 225, stacked: 175, sharesX: n < 3, ...options }),
  );

  // A column holds a curve's values at the examples, and then on the grid, for drawing. The last column
  // starts as the targets and zeros. It ends as the residuals and minus the fit.
  const atExamples = (values) => values.slice(0, N);
  const asCurve = (values, scale = 1, lift = 0) => grid.map((x, n) => [x, lift + scale * values[N + n]]);
  const shares = (columns) => columns.slice(0, N).map((q) => share(atExamples(q), t));
  const unexplained = (columns) => dot(atExamples(columns[N]), columns[N]) / dot(t, t);
  const nearest = (x) => argmax(inputs.map((input) => -Math.abs(input - x)));
  const shownBumps = new Set(linspace(inputs[0], inputs[N - 1], 15).map(nearest));

  /** The columns after 0, 1, 2, ... units, for the reader's choices and for those of OLS. */
  let known = {};
  function runs() {
    const { width, chosen } = state;
    if (known.width !== width) {
      const units = { centers: X, widths: X.map(() => width) };
      const whole = transpose([...inputs, ...grid].map((x) => activations(units, [x])));
      known = { width, greedy: [[...whole, [...t, ...grid.map(() => 0)]]], winners: [] };
    }
    const { greedy, winners } = known;
    while (winners.length < chosen.length) {
      winners.push(argmax(shares(greedy.at(-1))));
      greedy.push(orthogonalized(greedy.at(-1), winners.at(-1), N));
    }
    if (known.chosen !== chosen.join()) {
      Object.assign(known, { chosen: chosen.join(), yours: [greedy[0]] });
      for (const row of chosen) known.yours.push(orthogonalized(known.yours.at(-1), row, N));
      const weights = leastSquares(chosen.map((row) => atExamples(greedy[0][row])))(t);
      known.network = {
        centers: chosen.map((row) => [...X[row]]),
        widths: chosen.map(() => width),
        weights: weights.map((v) => [v]),
        bias: [mean(targets)],
      };
    }
    return known;
  }

  let frame = 0;
  const ratiosNow = () => shares(runs().yours.at(-1));
  const hasRoom = () => state.chosen.length < MOST_UNITS;
  const canAdd = (row) => hasRoom() && share(atExamples(runs().yours.at(-1)[row]), t) > 0;

  function add(row) {
    if (!canAdd(row)) return;
    state.candidate = row;
    state.chosen.push(row);
    frame = 0;
    if (!matchMedia("(prefers-reduced-motion)").matches) stage.play(() => ++frame < FRAMES, 40);
  }

  function keep(count) {
    stage.stop();
    state.chosen.length = count;
  }

  /** The nearest candidate. An arrow key's small step must still cross a wide gap. */
  function pointAt([x]) {
    const from = inputs[state.candidate];
    const ahead = x > from ? inputs.findIndex((at) => at > from) : inputs.findLastIndex((at) => at < from);
    const stuck = !stage.dragging && inputs[nearest(x)] === from && x !== from && ahead >= 0;
    state.candidate = stuck ? ahead : nearest(x);
  }

  // A drag of the mouse also ends in a click, which must add nothing.
  let grabbed;
  const press = () => grabbed === state.candidate && add(grabbed);
  const grab = () => {
    grabbed = state.candidate;
  };
  for (const kind of ["pointerdown", "keydown"]) ratios.box.addEventListener(kind, grab, { capture: true });

  stage.button(phrase("Add the orange one"), () => add(state.candidate), {
    enabled: () => canAdd(state.candidate),
  });
  stage.button(phrase("Add the best candidate"), () => add(argmax(ratiosNow())), { enabled: hasRoom });
  stage.button(phrase("Undo"), () => keep(state.chosen.length - 1), {
    enabled: () => state.chosen.length > 0,
  });
  stage.choice(phrase("width σ"), "width", [2, 4, 8], { after: () => keep(0) });
  for (const plot of [fit, residuals, bumps, ratios]) {
    plot.cell.style.flexBasis = "320px"; // two in a row
    plot.onTap(([x]) => add(nearest(x)));
  }
  stage.legend({
    [phrase("fit")]: FIT,
    [phrase("your centers")]: YOURS,
    [phrase("OLS's centers")]: GREEDY,
    [phrase("candidates")]: OTHERS,
    [phrase("one candidate's q")]: ORTHOGONAL,
    [phrase("its whole bump h")]: WHOLE_BUMP,
  });

  /** While a unit is being added, only a part of each projection has gone. */
  function columnsOnShow(yours) {
    if (!stage.playing) return yours.at(-1);
    const gone = (1 - Math.cos((Math.PI * frame) / FRAMES)) / 2;
    const [before, after] = yours.slice(-2);
    return before.map((values, j) => values.map((value, n) => value + gone * (after[j][n] - value)));
  }

  function drawRatios() {
    const all = ratiosNow();
    const place = (row) => [inputs[row], all[row]];
    ratios.title = phrase("error reduction ratio: <ratio> at <time> ms", {
      ratio: fixed(all[state.candidate], 3),
      time: fixed(inputs[state.candidate], 1),
    });
    ratios.y = [0, Math.max(1.1 * Math.max(...all), state.chosen.length < 3 ? 0.5 : 0.05)];
    inputs.forEach((x, row) => {
      ratios.line([[x, 0], place(row)], { ...OTHERS, width: 1.6, name: "ratio" });
    });
    ratios.handle(phrase("candidate"), place(state.candidate), {
      color: "orange",
      along: "x",
      move: pointAt,
      press,
    });
  }

  return () => {
    const { yours, greedy, winners, network } = runs();
    const { candidate, chosen } = state;
    const [columns, M] = [columnsOnShow(yours), chosen.length];
    const beside = (values) => inputs.map((x, n) => [x, values[n]]);
    const marks = (rows, part) =>
      rows.map((row) => [inputs[row], axes.y[0] + part * (axes.y[1] - axes.y[0])]);
    state.network = network;

    fit.title = phrase("the fit with M = <M>", { M });
    fit.dots(beside(targets), EXAMPLES);
    fit.line(asCurve(columns[N], -1, mean(targets)), FIT);
    fit.dots(marks(chosen, 0.04), YOURS);
    fit.dots(marks(winners.slice(0, M), 0.95), { ...GREEDY, name: "winner" });

    const q = atExamples(columns[candidate]);
    const b = share(q, t) && dot(q, columns[N]) / dot(q, q);
    residuals.title = phrase("the residuals, and b times q");
    residuals.line(asCurve(columns[N], 0), ZERO);
    residuals.dots(beside(columns[N]), { ...EXAMPLES, name: "residual" });
    residuals.line(asCurve(columns[candidate], b), ORTHOGONAL);

    bumps.title = phrase("orthogonal parts of <count> candidates", { count: shownBumps.size });
    for (const row of shownBumps) bumps.line(asCurve(columns[row]), OTHERS);
    bumps.line(asCurve(columns[candidate]), { ...ORTHOGONAL, name: "orthogonal part" });
    bumps.line(asCurve(yours[0][candidate]), WHOLE_BUMP);

    drawRatios();
    const [mine, theirs] = [yours[M], greedy[M]].map((each) => fixed(unexplained(each), 3));
    const result = phrase("You leave <mine> of the energy unexplained, and OLS leaves <theirs>.", {
      mine,
      theirs,
    });
    if (!M) stage.say(phrase("Click in any panel to add the candidate there."));
    else if (mine < theirs) stage.say(result, phrase("You beat OLS."));
    else stage.say(result);
  };
}
