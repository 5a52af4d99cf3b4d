"""Every calculation's answers, found again in floating point by rbflib, SciPy or scikit-learn."""

from itertools import islice

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.interpolate import CubicSpline, RBFInterpolator
from scipy.linalg import null_space, solve_triangular
from scipy.optimize import approx_fprime, brentq
from scipy.special import expit, factorial, softmax
from scipy.stats import norm
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.neighbors import KernelDensity, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rbflib import OLS, GrowPrune, JointGradient, Platt, RBFNetwork, SizeSearch, TwoStage
from rbflib.teaching.practice.catalog import TEMPLATES
from rbflib.teaching.practice.question import Choice

SEEDS = 30
CALCULATIONS = [template for template in TEMPLATES if not template.name.endswith("-ideas")]


def hidden(centers, widths, x):
    centers = np.reshape(centers, (-1, np.size(x)))
    return RBFNetwork(centers, widths, np.ones((len(centers), 1)), [0]).hidden([np.ravel(x)])[0]


def distance_for(h):
    """How far from its center a unit of width 1 gives h."""
    return np.sqrt(-2 * np.log(h))


def descended(network, X, T, rate):
    return JointGradient(start=network, learning_rate=rate, epochs=1).train(X, T)


def one_unit(w, x, sigma, level):
    return hidden(w, sigma, x)[0], brentq(lambda r: hidden(0, sigma, r)[0] - level, 0, 20)


def bump(bias, w, x, peak, side):
    def miss(sigma):
        return RBFNetwork([[w]], sigma, [[peak - bias]], [bias]).predict([[x]]).item() - side

    return peak - bias, brentq(miss, 0.5, 10)


def forward_pass(x, W, sigma, V, bias):
    network = RBFNetwork(W, sigma, V, bias)
    return *network.hidden([x])[0], *network.predict([x])[0]


def strongest_unit(x, W, sigma):
    h = hidden(W, sigma, x)
    return h.argmax() + 1, h.max()


def group_unit(X, x):
    network = RBFNetwork.from_groups(X, [0] * 4, [0] * 4)
    return network.centers[0, 0], network.widths[0], network.hidden([x]).item()


def wiring(classes, h):
    o = h @ RBFNetwork.from_groups(np.arange(5.0)[:, None], range(5), classes.astype(int)).weights
    return o.max(), o.argmax() + 1


def xor(x, sigma):
    network = RBFNetwork.from_groups([[0, 0], [0, 1], [1, 0], [1, 1]], range(4), [0, 1, 1, 0])
    return network.replace(widths=sigma).predict([x])[0]


def parameter_count(d, M, p):
    d, M, p = int(d), int(M), int(p)
    network = RBFNetwork(np.zeros((M, d)), 1, np.zeros((M, p)), np.zeros(p))
    return network.weights.size + network.bias.size, network.n_parameters


def output_step(h, v, bias, t, rate):
    network = RBFNetwork(distance_for(h)[:, None], 1, v[:, None], [bias])
    after = descended(network, [[0]], [t], rate)
    return network.error([[0]], [t]), after.weights[0, 0], after.bias[0]


def unit_gradient(w, sigma, x, v, t, rate):
    network = RBFNetwork([w], sigma, [v], [0, 0])
    gradient = network.gradient([x], [t])
    delta = (gradient.weights @ v).item()  # ∂E/∂v_i = e_i h
    return delta, gradient.widths[0], descended(network, [x], [t], rate).centers[0, 0]


def batch_or_sequential(h, t, v, rate):
    X = distance_for(h)[:, None]

    def step(weight, rows):
        return descended(RBFNetwork([[0]], 1, [[weight]], [0]), X[rows], t[rows], rate).weights.item()

    return step(v, [0, 1]), step(step(v, [0]), [1])


def k_means(X, W):
    cluster = np.array([hidden(W, 5, x).argmax() for x in X])
    centers = RBFNetwork.from_groups(X, cluster, cluster).centers
    np.testing.assert_allclose(
        KMeans(2, init=W, n_init=1, max_iter=1).fit(X).cluster_centers_, centers, atol=1e-9
    )
    return (cluster == 0).sum(), centers[0, 0], centers[1, 1]


def lvq(X, W, rate):
    for x in X:
        winner = hidden(W, 5, x).argmax()
        W[winner] = np.average([W[winner], x], weights=[1 - rate, rate], axis=0)
    return winner + 1, *W[winner]


def cluster_widths(X):
    groups = [0, 0, 0, 1, 1, 2]
    network = RBFNetwork.from_groups(X[:, None], groups, groups)
    assert (
        network.replace(widths=10).hidden(X[:, None]).argmax(axis=1).tolist() == groups
    )  # k-means is at rest
    return network.widths


def size_search(smallest, mse, goal):
    class FromTheTable(TwoStage):
        def train(self, X, T):
            miss = np.sqrt(mse[self.n_units - int(smallest)])
            return RBFNetwork(X[: self.n_units], 1, np.zeros((self.n_units, 1)), [miss])

    X, t = np.arange(40.0)[:, None], np.zeros(40)
    return [
        SizeSearch(FromTheTable(), goal, int(smallest) + k).train(X, t).n_units for k in (0, len(mse) - 1)
    ]


def prune_or_grow(before, after, theta, epsilon):
    change = np.linalg.norm(after - before, 1)
    return np.count_nonzero(np.abs(after) < theta), change, 2 * (change < epsilon)


def new_centers(X, t, o):
    return X[np.argsort(t - o)[[-1, 0]]]


def platt_threshold(largest, smallest, tau, early, late):
    X = np.zeros((int(late) + 1, 1))
    deltas = [step.delta for step in Platt(0, largest, smallest, tau, learning_rate=0.1).steps(X, X)]
    return deltas[int(early)], deltas[int(late)]


def platt_stream(X, largest, smallest, tau):
    *_, last = Platt(0, largest, smallest, tau).steps(X[:, None], np.zeros(6))  # no error, so no center moves
    return last.distance, last.network.n_units


def platt_unit(X, t, kappa, rate):
    *_, last = islice(Platt(0, 1, 1, kappa=kappa, learning_rate=rate).steps(X[:, None], t), 3)
    assert last.network.n_units == 2
    return last.network.widths[1], last.prediction[0], last.network.weights[1, 0]


def first_center(H, targets):
    X = np.array([[0, 0], [0, distance_for(H[0, 1])], [distance_for(H[0, 2]), 0]])
    np.testing.assert_allclose([hidden(X, 1, x) for x in X], H)
    step = next(OLS(width=1, tol=0, bias=False).steps(X, targets))
    return step.row + 1, step.network.weights.item(), step.share


def gram_schmidt(h1, h2, t):
    own = h1.argmax()  # the rectangle's sides lead to the corners whose numbers differ from this one by a bit
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * distance_for(h1[[own ^ 2, own ^ 1]])
    first, second = islice(OLS(width=1, tol=0, bias=False).steps(X, t), 2)
    np.testing.assert_allclose(second.network.hidden(X).T, [h1, h2])
    v1, v2 = second.network.weights.ravel()
    return (first.network.weights.item() - v1) / v2, v2, second.share  # b1 = v1 + a12 v2, and b2 = v2


def stopping(b, norms, energy, rho):
    Q = np.eye(5, 4) * np.sqrt(norms)
    t = Q @ b
    t[4] = np.sqrt(energy - t @ t)
    left = [np.linalg.lstsq(Q[:, :size], t)[1].item() / energy for size in (1, 2, 3, 4)]
    size = next(size for size, rest in enumerate(left, start=1) if rest < rho)
    return left[1] - left[2], size, left[size - 1]


def back_substitution(a, b):
    return solve_triangular([[1, a[0], a[1]], [0, 1, a[2]], [0, 0, 1]], b)[[1, 0]]


def mlp_unit(w, x, bias, sigma):
    far = f"The MLP unit tends to {expit(bias + 100 * w @ w):.0f}, and the RBF unit to "
    return expit(bias + w @ x), hidden(w, sigma, x)[0], f"{far}{hidden(w, sigma, 100 * w)[0]:.0f}."


def rls_step(h, v, p11, p12, p22, t):
    """Batch least squares, on earlier examples that would have led to this P and these weights."""
    earlier = np.linalg.cholesky(np.linalg.inv([[p11, p12], [p12, p22]])).T
    inverse = np.linalg.pinv(np.vstack([earlier, h]))
    return inverse[0, -1], inverse[0] @ [*(earlier @ v), t], inverse[0] @ inverse[0]


def rms_error(t, o):
    return t[0] - o[0], metrics.root_mean_squared_error(t, o)


def broadcasting(N, M, d):
    D = np.zeros((int(N), int(d)))[:, None] - np.zeros((int(M), int(d)))
    return D.size, D.sum(axis=2).size


def prepare_column(known, x):
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    pipeline.fit(np.append(known, np.nan)[:, None])
    return pipeline[0].statistics_[0], pipeline.transform([[x]]).item()


def confusion_matrix(quiet, false_alarms, missed, found):
    counts = np.array([quiet, false_alarms, missed, found], dtype=int)
    true, said = np.repeat([1, 1, 2, 2], counts), np.repeat([1, 2, 1, 2], counts)
    baseline = DummyClassifier().fit(true, true).score(true, true)
    return metrics.accuracy_score(true, said), baseline, metrics.recall_score(true, said, pos_label=2)


def close_units(t, h, ridge):
    K = [[1, h], [h, 1]]
    weights = [KernelRidge(a, kernel="precomputed").fit(K, t - t.mean()).dual_coef_[0] for a in (0, ridge)]
    return np.linalg.cond(K), *weights


def ridge_weight(h, t, ridge):
    fit = Ridge(ridge).fit(h[:, None], t)
    return fit.coef_[0], fit.intercept_


def leave_one_out(t, o, leverage):
    """Real refits, of a weighted mean in which the example has this leverage and gets this output."""

    def refit(target, output, weight):
        rest = brentq(lambda m: np.average([target, m], weights=[weight, 1 - weight]) - output, -50, 50)
        return np.average([target, rest], weights=[0, 1 - weight])

    left_out = list(map(refit, t, o, leverage))
    return left_out[0], metrics.mean_squared_error(t, left_out)


def error_bar(w, x, sigma, t, noise):
    process = GaussianProcessRegressor(RBF(sigma), alpha=noise, optimizer=None).fit([[w]], [t])
    (guess,), (deviation,) = process.predict([[x]], return_std=True)
    return guess, deviation**2, np.hypot(deviation, np.sqrt(noise))


def two_points(w, t, x):
    surface = RBFInterpolator(w[:, None], t, kernel="inverse_multiquadric", epsilon=1, degree=-1)
    return *np.linalg.solve(1 / np.hypot(1, w[:, None] - w), t), surface([[x]]).item()


def cubic_spline(t):
    spline = CubicSpline([0, 1, 2], t, bc_type="natural")
    roughness = quad(lambda x: spline(x, 2) ** 2, 0, 2, points=[1])[0] / 12
    return spline(0.5, 3) / 12, spline(0.5), roughness  # the third derivative steps by 12 v


def side_conditions(w, known, t, smoothing):
    allowed = null_space([np.ones(4), w])
    v = allowed @ np.linalg.solve(allowed[:2], known)
    targets = abs(w[:, None] - w) ** 3 @ v + smoothing * v  # those that give these weights
    spline = RBFInterpolator(w[:, None], targets - targets[0] + t, kernel="cubic", smoothing=smoothing)
    return v[3], v[2], spline(w[:1, None]).item()


def parzen_bayes(X, x, sigma, prior):
    f = [np.exp(KernelDensity(bandwidth=sigma).fit(rows[:, None]).score([[x]])) for rows in (X[:2], X[2:])]
    return f[0], expit(np.log(f[0] / f[1] * prior / (1 - prior)))


def grnn_vote(X, t, x, sigma):
    voters = KNeighborsRegressor(3, weights=lambda r: norm.pdf(r, scale=sigma))
    return voters.fit(X[:, None], np.column_stack([[1, 0, 0], t])).predict([[x]])[0]


def e_step(x, w, sigma, shares):
    return shares @ norm.pdf(x, w, sigma), softmax(np.log(shares) + norm.logpdf(x, w, sigma))[0]


def m_step(X, g):
    tenths = np.repeat(X, np.round(10 * g).astype(int))  # each example, as ten pieces of which it holds some
    return len(tenths) / (10 * len(X)), *norm.fit(tenths)


def softmax_loss(o, h):
    def loss(change):
        return metrics.log_loss([0], [softmax(o + [change * h, 0, 0])], labels=[0, 1, 2])

    return softmax(o)[0], loss(0), approx_fprime([-1e-5], lambda change: loss(change[0]), 2e-5).item()


def hinge_loss(X, t, theta, bias, C):
    total = 3 * metrics.hinge_loss(t, bias + X @ theta)
    edges = [np.linalg.lstsq([theta], [o - bias])[0] for o in (-1, 1)]  # their points nearest to the origin
    return np.linalg.norm(edges[1] - edges[0]), total, C * total + np.linalg.norm(theta) ** 2 / 2


def support_vectors(known, t, k, C, bias):
    """A real SVM, on features that are made to have this solution."""
    alpha = np.append(known, brentq(lambda last: np.append(known, last) @ t, 0, C))
    margins = np.select([alpha == 0, alpha == C], [2, 0.5], 1)
    # Each support vector gets an axis of its own, and the other examples lie beyond the margin.
    features = np.diag(np.sqrt((margins - t * bias) / np.where(alpha > 0, alpha, 1)) * (alpha > 0))
    theta = (alpha * t) @ features
    for row in np.flatnonzero(alpha == 0):
        features[row] = (2 * t[row] - bias) * theta / (theta @ theta)
    machine = SVC(C=C, kernel="precomputed", tol=1e-9).fit(features @ features.T, t)
    found = dict(zip(machine.support_, abs(machine.dual_coef_[0])))
    return found[4], len(found), machine.decision_function([k]).item()


def gaussian_features(x, y):
    j = np.arange(60)
    z = [np.exp(-(point**2) / 2) * point**j / np.sqrt(factorial(j)) for point in (x, y)]
    return z[0][:3] @ z[1][:3], z[0] @ z[1]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")  # one step is all that we take
@pytest.mark.parametrize("template", CALCULATIONS, ids=lambda template: template.name)
def test_answers(template):
    solve = globals()[template.write.__name__]
    for seed in range(SEEDS):
        question = next(template.variants("test", seed))
        given = {name: np.array(value, dtype=float)[()] for name, value in question.given.items()}
        for part, expected in zip(question.parts, solve(**given), strict=True):
            if isinstance(part, Choice):
                assert part.lettered[part.answer] == expected
            else:
                assert float(part.value) == pytest.approx(expected, abs=1e-6), (seed, part.asks)


def test_the_rules_for_growing_above_are_the_librarys():
    """GrowPrune cannot start from a table of weights, so the two solvers are held against a real run."""
    X = np.linspace(0, 20, 60)[:, None]
    t = np.sin(X[:, 0])
    run = GrowPrune(0.01, stall_threshold=0.3, prune_threshold=0.1, cycle_epochs=10, random_state=0)
    steps = list(islice(run.steps(X, t), 30))[:-1]
    for previous, step in zip(steps, steps[1:]):
        decided = prune_or_grow(previous.network.weights.ravel(), step.trained.weights.ravel(), 0.1, 0.3)
        assert decided == pytest.approx((len(step.removed), step.weight_change, len(step.added)))
        if len(step.added):
            assert np.array_equal(new_centers(X, t, step.network.predict(X).ravel()), X[step.added])
    assert any(len(step.added) for step in steps[1:]) and any(len(step.removed) for step in steps[1:])
