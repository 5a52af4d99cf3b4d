// The mathematics of every playground. Browser tests hold each function equal to rbflib.
// A matrix is a list of rows. A network is {centers, widths, weights, bias}, shaped as in RBFNetwork,
// and may also have `radial` and `linear`. No function changes its arguments.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const dot = (a, b) => a.reduce((total, value, k) => total + value * b[k], 0);
export const minus = (a, b) => a.map((value, k) => value - b[k]);
export const column = (matrix, k) => matrix.map((row) => row[k]);
export const transpose = (matrix) => (matrix[0] ?? []).map((_, k) => column(matrix, k));
export const argmax = (values) => values.indexOf(Math.max(...values));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const linspace = (from, to, count) =>
  Array.from({ length: count }, (_, n) => from + ((to - from) * n) / (count - 1));

// The forward pass (lesson 02).

export const squaredDistance = (a, b) => a.reduce((total, value, k) => total + (value - b[k]) ** 2, 0);

// Each takes s = ‖x - w‖² / σ², as in rbflib/radial.py.
const RADIALS = {
  gaussian: (s) => Math.exp(-s / 2),
  inverse_multiquadric: (s) => 1 / Math.sqrt(1 + s),
  multiquadric: (s) => Math.sqrt(1 + s),
  thin_plate: (s) => (s > 0 ? (s * Math.log(s)) / 2 : 0),
  cubic: (s) => s ** 1.5,
};

/** h_j for one input x. */
export function activations({ centers, widths, radial = "gaussian" }, x) {
  return centers.map((center, j) => RADIALS[radial](squaredDistance(x, center) / widths[j] ** 2));
}

/** o_i = v_i0 + Σ_j v_ij h_j for one input x. */
export function outputs(network, x) {
  const { weights, bias, linear } = network;
  const h = activations(network, x);
  return bias.map((v0, i) => v0 + dot(h, column(weights, i)) + (linear ? dot(x, column(linear, i)) : 0));
}

/** E = ½ Σ_n Σ_i (o_i - t_i)². */
export const error = (network, X, T) => sum(X.map((x, n) => squaredDistance(outputs(network, x), T[n]))) / 2;
export const rmsError = (network, X, T) => Math.sqrt((2 * error(network, X, T)) / (T.length * T[0].length));

/** The derivatives of E for Gaussian units, shaped like the network (lesson 04). */
export function gradient(network, X, T) {
  const { centers, widths, weights, bias } = network;
  const H = X.map((x) => activations(network, x));
  const errors = X.map((x, n) => minus(outputs(network, x), T[n]));
  const deltas = weights.map((v, j) => errors.map((e, n) => H[n][j] * dot(e, v))); // δ_j = h_j Σ_i e_i v_ij
  const overExamples = (term) => sum(X.map(term));
  return {
    centers: centers.map((w, j) =>
      w.map((wk, k) => overExamples((x, n) => deltas[j][n] * (x[k] - wk)) / widths[j] ** 2),
    ),
    widths: centers.map(
      (w, j) => overExamples((x, n) => deltas[j][n] * squaredDistance(x, w)) / widths[j] ** 3,
    ),
    weights: weights.map((v, j) => v.map((_, i) => overExamples((_x, n) => errors[n][i] * H[n][j]))),
    bias: bias.map((_, i) => sum(column(errors, i))),
  };
}

/** θ ← θ - η ∂E/∂θ. As in rbflib, a step never takes away more than half of a width. */
export function gradientStep(network, slopes, rate) {
  const moved = (values, by) => values.map((value, k) => value - rate * by[k]);
  return {
    centers: network.centers.map((w, j) => moved(w, slopes.centers[j])),
    widths: moved(network.widths, slopes.widths).map((width, j) => Math.max(width, network.widths[j] / 2)),
    weights: network.weights.map((v, j) => moved(v, slopes.weights[j])),
    bias: moved(network.bias, slopes.bias),
  };
}

// Least squares (lessons 05, 08 and 10).

/** `vector` less its mean, which is its projection on the bias's column of ones. */
export function centered(vector) {
  const middle = mean(vector);
  return vector.map((value) => value - middle);
}

/** Each column less its projection on column `j`. Dot products run over the first `rows` entries only. */
export function orthogonalized(columns, j, rows) {
  const q = columns[j].slice(0, rows);
  return columns.map((values) => {
    const along = dot(q, values) / dot(q, q);
    return values.map((value, n) => value - along * columns[j][n]);
  });
}

/** The share of the energy of `t` that `q` explains. If nothing is left of a column, it explains none. */
export const share = (q, t) => (dot(q, q) < 1e-12 ? 0 : dot(q, t) ** 2 / (dot(q, q) * dot(t, t)));

/** Jacobi's SVD: turn pairs of columns until all are orthogonal. Returns the columns of UΣ and of V. */
function svd(columns) {
  const A = columns.map((values) => [...values]);
  const V = columns.map((_, j) => columns.map((_other, k) => Number(j === k)));
  for (let sweep = 0, turned = true; turned && sweep < 40; sweep++) {
    turned = false;
    for (let j = 0; j < A.length; j++) {
      for (let k = 0; k < j; k++) {
        const [jj, kk, jk] = [dot(A[j], A[j]), dot(A[k], A[k]), dot(A[j], A[k])];
        if (Math.abs(jk) <= 1e-14 * Math.sqrt(jj * kk)) continue;
        const angle = Math.atan((2 * jk) / (jj - kk)) / 2;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        for (const [a, b] of [A, V].map((matrix) => [matrix[j], matrix[k]])) {
          for (let n = 0; n < a.length; n++) {
            const old = a[n];
            a[n] = cos * old + sin * b[n];
            b[n] = cos * b[n] - sin * old;
          }
        }
        turned = true;
      }
    }
  }
  return [A, V];
}

/** Return a function from targets t to the shortest v that minimizes ‖t - Σ_j v_j column_j‖² + ridge ‖v‖². */
export function leastSquares(columns, ridge = 0, noise = roundingNoise(columns)) {
  const [A, V] = svd(columns);
  return (t) => {
    const along = A.map((a) => (dot(a, a) > noise ** 2 ? dot(a, t) / (dot(a, a) + ridge) : 0));
    return transpose(V).map((row) => dot(row, along));
  };
}

function roundingNoise(columns) {
  const size = Math.max(columns.length, columns[0]?.length ?? 0);
  return Number.EPSILON * size * Math.sqrt(sum(columns.map((values) => dot(values, values))));
}

/** The network with the best weights and bias for its units. The bias carries no penalty. */
export function fitOutputLayer(network, X, T, ridge = 0) {
  const columns = transpose(X.map((x) => activations(network, x)));
  const solve = leastSquares(columns.map(centered), ridge, roundingNoise(columns));
  const targets = transpose(T);
  const byOutput = targets.map((t) => solve(centered(t)));
  const bias = targets.map((t, i) => mean(t) - dot(columns.map(mean), byOutput[i]));
  return { ...network, weights: transpose(byOutput), bias };
}

// k-means and the widths (lesson 05).

/** For each example, the index of its nearest center. */
export const nearestCenters = (X, centers) =>
  X.map((x) => argmax(centers.map((center) => -squaredDistance(x, center))));

/** Each center moved to the mean of its cluster. One with no examples stays. */
export function clusterMeans(X, centers, clusterOf) {
  return centers.map((center, j) => {
    const members = X.filter((_, n) => clusterOf[n] === j);
    return members.length ? transpose(members).map(mean) : center;
  });
}

/** Each center's distance to the nearest one elsewhere. A lone center gets the spread of X. */
export function neighborWidths(X, centers) {
  const middle = transpose(X).map(mean);
  const spread = Math.sqrt(mean(X.map((x) => squaredDistance(x, middle)))) || 1;
  return centers.map((center) => {
    const gaps = centers.map((other) => Math.sqrt(squaredDistance(center, other))).filter((gap) => gap > 0);
    return gaps.length ? Math.min(...gaps) : spread;
  });
}

/** The root mean squared distance of each cluster from its center; with none, the neighbor's distance. */
export function spreadWidths(X, centers, clusterOf) {
  const gaps = neighborWidths(X, centers);
  return centers.map((center, j) => {
    const members = X.filter((_, n) => clusterOf[n] === j);
    const distinct = members.some((x) => squaredDistance(x, members[0]) > 0);
    return distinct ? Math.sqrt(mean(members.map((x) => squaredDistance(x, center)))) : gaps[j];
  });
}

/** σ = d_max / √(2M) for every unit. Centers that all coincide get the spread of X. */
export function commonWidths(X, centers) {
  const farthest = Math.max(...centers.flatMap((a) => centers.map((b) => squaredDistance(a, b))));
  return farthest
    ? centers.map(() => Math.sqrt(farthest / (2 * centers.length)))
    : neighborWidths(X, centers);
}

// Splines (lesson 12).

/** A unit on every example: (H + λI) v + P c = t and Pᵀv = 0. P's rows are (1, x), or 1 with no linear term. */
export function spline(X, T, { radial = "thin_plate", width = 1, smoothing = 0 } = {}) {
  const units = { centers: X.map((x) => [...x]), widths: X.map(() => width), radial };
  const sloped = ["thin_plate", "cubic"].includes(radial);
  const price = radial === "multiquadric" ? -smoothing : smoothing; // its vᵀHv is negative
  const P = X.map((x) => (sloped ? [1, ...x] : [1]));
  const zeros = P[0].map(() => 0);
  const solve = leastSquares([
    ...X.map((x, n) => [...activations(units, x).map((h, j) => h + price * (j === n)), ...P[n]]),
    ...transpose(P).map((values) => [...values, ...zeros]),
  ]); // the matrix is symmetric, so these rows are also its columns
  const rows = transpose(transpose(T).map((t) => solve([...t, ...zeros])));
  const [bias, ...linear] = rows.slice(X.length);
  return { ...units, weights: rows.slice(0, X.length), bias, ...(sloped && { linear }) };
}

/** `count` standard normal numbers, always the same for one whole number `seed`. */
export function normals(seed, count) {
  let state = Math.imul(seed + 1, 2654435761);
  const uniform = () => {
    state = (Math.imul(state ^ (state >>> 15), 1664525) + 1013904223) | 0;
    return ((state >>> 0) + 0.5) / 2 ** 32;
  };
  // Box and Muller's rule
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return Array.from({ length: count }, normal);
}

// The support vector machine (lesson 14).

/** The α that maximize Σ α_n - ½ Σ α_n α_m t_n t_m K_nm with 0 ≤ α_n ≤ C and Σ α_n t_n = 0, and the bias.
 * Each t_n is -1 or 1. This is sequential minimal optimization: a step moves weight between two examples. */
export function solveDual(K, t, C) {
  const v = t.map(() => 0); // v_n = α_n t_n
  const residuals = [...t]; // t_n - Σ_m v_m K_nm, the slope of the objective along v_n
  const [lows, highs] = [Math.min, Math.max].map((bound) => t.map((sign) => bound(0, C * sign)));
  const curvature = (n, m) => Math.max(K[n][n] + K[m][m] - 2 * K[n][m], 1e-12);
  // Plain loops, since mixed classes and a large C can take 100,000 steps in one frame.
  for (let step = 0; ; step++) {
    let [up, down, widest, gain] = [-1, -1, -Infinity, 0];
    for (let n = 0; n < t.length; n++) if (v[n] < highs[n] && (up < 0 || residuals[n] > residuals[up])) up = n;
    for (let n = 0; n < t.length; n++) {
      if (v[n] <= lows[n]) continue;
      const gap = residuals[up] - residuals[n];
      widest = Math.max(widest, gap);
      if (gap <= 0 || (gap * gap) / curvature(up, n) <= gain) continue;
      gain = (gap * gap) / curvature(up, n);
      down = n;
    }
    if (widest < 1e-7 || step === 1e6) {
      const alphas = v.map((value) => (Math.abs(value) > C * (1 - 1e-12) ? C : Math.abs(value)));
      return { alphas, bias: residuals[up] - widest / 2 };
    }
    const best = (residuals[up] - residuals[down]) / curvature(up, down);
    const moved = Math.min(best, highs[up] - v[up], v[down] - lows[down]);
    v[up] += moved;
    v[down] -= moved;
    for (let n = 0; n < t.length; n++) residuals[n] -= moved * (K[up][n] - K[down][n]);
  }
}

/** Each example's α, and the machine as a network. A Gaussian one has a unit wherever α is not 0. */
export function supportVectorMachine(X, t, { kernel, width, C }) {
  const units = { centers: X, widths: X.map(() => width) };
  const K = X.map((x) => (kernel === "linear" ? X.map((other) => dot(x, other)) : activations(units, x)));
  const { alphas, bias } = solveDual(K, t, C);
  const v = alphas.map((alpha, n) => alpha * t[n]);
  const rows = kernel === "linear" ? [] : [...X.keys()].filter((n) => alphas[n] > 0);
  const [centers, weights] = [rows.map((n) => [...X[n]]), rows.map((n) => [v[n]])];
  const network = { centers, widths: rows.map(() => width), weights, bias: [bias] };
  if (kernel === "linear") network.linear = transpose(X).map((values) => [dot(v, values)]);
  return { alphas, network };
}
