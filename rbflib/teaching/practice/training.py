"""Steps of gradient descent and of two-stage training: lessons 04 and 05."""

from decimal import Decimal

import numpy as np

from rbflib.teaching.practice.dice import Dice, Exact, apart
from rbflib.teaching.practice.question import Count, Number, Question, activation, template
from rbflib.teaching.practice.writing import added, factor, gaussian, listed, n, products, say, squares, table

UPHILL = "That step goes uphill. With e = o − t, subtract η times the gradient."
NO_RATE = "The learning rate is missing from the step."
SIGN = "The sign is wrong. Check that e is output minus target."


@template(4, "Counting parameters", minutes=2)
def parameter_count(dice: Dice) -> Question:
    d, M, p = dice.between(3, 9), dice.between(6, 20), dice.between(2, 5)
    hidden, output = M * (d + 1), (M + 1) * p
    total_mistakes = {
        "That is (M + 1)(d + p), as some notes print it. It omits the widths, and gives the bias a center.": (
            (M + 1) * (d + p)
        ),
        "The widths are missing: each unit has one.": hidden + output - M,
        "The biases are missing: each output has one.": hidden + output - p,
        "A unit has one width, not one for each input.": 2 * M * d + output,
    }
    output_mistakes = {
        "The biases are missing: each output has one.": M * p,
        "Each output has a bias of its own.": M * p + 1,
    }
    return Question(
        "A network has $d = <d>$ inputs, $M = <M>$ units and $p = <p>$ outputs. Each unit has its own "
        "center and its own width, and each output has a bias.",
        [
            Count("How many parameters does the output layer have?", output, output_mistakes),
            Count("How many numbers does joint training adjust in all?", hidden + output, total_mistakes),
        ],
        [
            r"Each output has $M$ weights and a bias: $(M + 1)p = <per_output> \cdot <p> = <output>$.",
            r"Each unit has $d$ coordinates and a width: $M(d + 1) = <M> \cdot <per_unit> = <hidden>$.",
            "In all, $L = <hidden> + <output> = <total>$.",
        ],
        dict(d=d, M=M, p=p),
        dict(per_output=M + 1, output=output, per_unit=d + 1, hidden=hidden, total=hidden + output),
    )


@template(4, "A gradient step on the output layer", minutes=4)
def output_step(dice: Dice) -> Question:
    h, v = dice.some_of([0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8], 2), dice.some_of([-2, -1.5, -1, 1, 1.5, 2], 2)
    bias, t, rate = dice.one_of(-1, -0.5, 0.5, 1), dice.between(-2, 3), dice.one_of(0.1, 0.2, 0.4)
    o = bias + h @ v
    e = o - t
    dice.require(Decimal("0.5") < abs(e) < 3)
    weight, new_bias = v[0] - rate * e * h[0], bias - rate * e
    weight_mistakes = {
        UPHILL: v[0] + rate * e * h[0],
        NO_RATE: v[0] - e * h[0],
        "A weight's gradient is e times its unit's activation, not e alone.": v[0] - rate * e,
    }
    error_mistakes = {"The ½ is missing from E.": e**2, "Square the difference o − t.": abs(e) / 2}
    return Question(
        "A network with one output has the weights $v_1 = <v1>$ and $v_2 = <v2>$, and the bias $v_0 = "
        "<bias>$. An example with the target $t = <t>$ gives the activations $h_1 = <h1>$ and $h_2 = "
        r"<h2>$. Take one step of gradient descent on this example, with $\eta = <rate>$.",
        [
            Number("Find the error $E$ before the step.", e**2 / 2, error_mistakes),
            Number("Find $v_1$ after the step.", weight, weight_mistakes),
            Number("Find $v_0$ after the step.", new_bias, {UPHILL: bias + rate * e, NO_RATE: bias - e}),
        ],
        [
            "$o = <bias> + <products> = <o>$, so $e = o - t = <e>$.",
            f"$E = e^2 / 2 = {n(e**2 / 2)}$.",
            r"$\partial E / \partial v_1 = e h_1 = <gradient>$, so $v_1 \leftarrow <v1> - <weight_step> = "
            "<weight>$.",
            r"$\partial E / \partial v_0 = e$, so $v_0 \leftarrow <bias> - <bias_step> = <new_bias>$.",
        ],
        dict(h=h, v=v, bias=bias, t=t, rate=rate),
        dict(
            v1=v[0],
            v2=v[1],
            h1=h[0],
            h2=h[1],
            products=products(v, h),
            o=o,
            e=e,
            gradient=e * h[0],
            weight_step=products([rate], [e * h[0]]),
            weight=weight,
            bias_step=products([rate], [e]),
            new_bias=new_bias,
        ),
    )


@template(4, "The gradient of a center and a width", minutes=7)
def unit_gradient(dice: Dice) -> Question:
    w, sigma = dice.between(-2, 2, shape=2), dice.one_of(1.5, 2, 2.5)
    x, v = w + dice.some_of([-2, -1, 1, 2], 2), dice.some_of([-2, -1, 1, 2], 2)
    t, rate = dice.some_of([-1, 0, 1, 2], 2), dice.one_of(0.1, 0.2, 0.4)
    u = (x - w) @ (x - w)
    h = activation(u, sigma)
    e = v * h - t
    delta = h * (e @ v)
    by_center, by_width = delta * (x[0] - w[0]) / sigma**2, delta * u / sigma**3
    center = w[0] - rate * by_center
    dice.require(min(abs(e)) > Decimal("0.1"), abs(by_center) > Decimal("0.2"), abs(delta) < 3)
    center_mistakes = {
        "The center went the wrong way. Its gradient has x − w, and the step subtracts it.": 2 * w[0]
        - center,
        "The center's gradient divides by σ², not by 2σ².": w[0] - rate * by_center / 2,
        NO_RATE: w[0] - by_center,
    }
    width_mistakes = {
        "That is half the true value. Some notes divide by 2σ³, but σ³ is right.": by_width / 2,
        "The width's gradient divides by σ³, not by σ².": by_width * sigma,
        SIGN: -by_width,
    }
    delta_mistakes = {
        "The factor h is missing from δ.": e @ v,
        "The unit feeds both outputs, so δ has a term for each.": h * e[0] * v[0],
        SIGN: -delta,
    }
    return Question(
        r"A network has one unit, with the center $\mathbf w = <w>$ and the width $\sigma = <sigma>$. Its "
        "weights to the two outputs are $v_{11} = <v1>$ and $v_{21} = <v2>$, and the biases are 0. The "
        r"only example is $\mathbf x = <x>$, with the target $\mathbf t = <t>$.",
        [
            Number(r"Find $\delta = h \sum_i e_i v_{i1}$, where $e_i = o_i - t_i$.", delta, delta_mistakes),
            Number(r"Find $\partial E / \partial \sigma$.", by_width, width_mistakes),
            Number(
                r"Find the center's first coordinate after one step of descent with $\eta = <rate>$.",
                center,
                center_mistakes,
            ),
        ],
        [
            r"$\mathbf x - \mathbf w = <offset>$, so $u = <u>$ and $h = <gaussian>$.",
            r"The outputs are $\mathbf o = <o>$, so $\mathbf e = \mathbf o - \mathbf t = <e>$.",
            rf"$\delta = {n(h)} \cdot ({products(e, v)}) = {n(delta)}$.",
            r"$\partial E / \partial \sigma = \delta u / \sigma^3 = "
            f"{products([delta], [u])} / {n(sigma**3)} = {n(by_width)}$.",
            r"For the first coordinate, $\partial E / \partial w_1 = \delta (x_1 - w_1) / \sigma^2 = "
            "<product> / <variance> = <by_center>$.",
            rf"$w_1 \leftarrow {n(w[0])} - {products([rate], [by_center])} = {n(center)}$.",
        ],
        dict(w=w, sigma=sigma, x=x, v=v, t=t, rate=rate),
        dict(
            v1=v[0],
            v2=v[1],
            offset=x - w,
            u=u,
            gaussian=gaussian(u, sigma),
            o=v * h,
            e=e,
            product=products([delta], [x[0] - w[0]]),
            variance=sigma**2,
            by_center=by_center,
        ),
    )


@template(4, "Batch and sequential updates", minutes=5)
def batch_or_sequential(dice: Dice) -> Question:
    h, t = dice.some_of([0.4, 0.5, 0.6, 0.8, 0.9], 2), dice.some_of([-2, -1, 1, 2, 3], 2)
    v, rate = dice.one_of(-2, -1, 1, 2), dice.one_of(0.2, 0.4, 0.5)
    e = v * h - t
    batch, halfway = v - rate * (e @ h), v - rate * e[0] * h[0]
    second_miss = halfway * h[1] - t[1]
    sequential = halfway - rate * second_miss * h[1]
    dice.require(min(abs(e)) > Decimal("0.1"))
    batch_mistakes = {
        UPHILL: 2 * v - batch,
        "E is a sum over the examples: add their gradients, and do not average them.": (v + batch) / 2,
        "That is the sequential result. A batch step takes both gradients at the old weight.": sequential,
    }
    sequential_mistakes = {
        "That is the batch result. The second example must see the weight that the first one left.": batch,
        "That is the weight after the first example. An epoch visits both.": halfway,
    }
    return Question(
        "A network computes $o = v h$, with one unit and no bias. Only the weight is trained, from $v = "
        r"<v>$ and with $\eta = <rate>$. There are two examples, and $E$ is summed over them."
        + table("Example", {"Activation $h$": h, "Target $t$": t}),
        [
            Number("Find $v$ after one epoch of batch descent.", batch, batch_mistakes),
            Number(
                "Start again. Find $v$ after one sequential epoch, example 1 first.",
                sequential,
                sequential_mistakes,
            ),
        ],
        [
            "At $v = <v>$ the differences $e = vh - t$ are $<e1>$ and $<e2>$.",
            r"Batch descent adds both gradients, $<products> = <gradient>$. So $v \leftarrow <v> - "
            "<batch_step> = <batch>$.",
            r"Sequential descent starts with example 1 alone: $v \leftarrow <v> - <rate> \cdot <gradient1> = "
            "<halfway>$.",
            r"Example 2 now has $e = <output2> - <t2> = <second_miss>$, so $v \leftarrow <halfway> - "
            r"<rate> \cdot <gradient2> = <sequential>$.",
        ],
        dict(h=h, t=t, v=v, rate=rate),
        dict(
            e1=e[0],
            e2=e[1],
            products=products(e, h),
            gradient=e @ h,
            batch_step=products([rate], [e @ h]),
            batch=batch,
            gradient1=products(e[:1], h[:1]),
            halfway=halfway,
            output2=products([halfway], h[1:]),
            t2=factor(t[1]),
            second_miss=second_miss,
            gradient2=products([second_miss], h[1:]),
            sequential=sequential,
        ),
    )


def _squared_distances(X: Exact, W: Exact) -> Exact:
    return ((X[:, None] - W) ** 2).sum(axis=2)


@template(5, "A round of k-means", minutes=6)
def k_means(dice: Dice) -> Question:
    X, W = dice.between(0, 7, shape=(5, 2)), dice.between(0, 7, shape=(2, 2))
    U = _squared_distances(X, W)
    cluster = U.argmin(axis=1)
    dice.require(len(set(map(tuple, [*X, *W]))) == 7, all(U[:, 0] != U[:, 1]), cluster.sum() in (2, 3))
    members = [X[cluster == j] for j in range(2)]
    means = [points.sum(axis=0) / len(points) for points in members]

    def coordinate(asks: str, j: int, k: int) -> Number:
        total, size = members[j][:, k].sum(), len(members[j])
        mistakes = {
            "The old center is not an example: leave it out of the mean.": (total + W[j, k]) / (size + 1),
            "Divide by the size of the cluster, not by the number of all points.": total / 5,
        }
        return Number(asks, means[j][k], mistakes)

    return Question(
        r"K-means has the centers $\mathbf w_1 = <w1>$ and $\mathbf w_2 = <w2>$. Carry out one round on "
        "these five points: form the clusters, and then move the centers."
        + table("Point", {r"$\mathbf x$": X}),
        [
            Count("How many points join cluster 1?", len(members[0])),
            coordinate("Find the first coordinate of center 1.", 0, 0),
            coordinate("Find the second coordinate of center 2.", 1, 1),
        ],
        [
            "Each point joins its nearest center. Squared distances are enough to tell which."
            + table(
                "Point", {"To center 1": U[:, 0], "To center 2": U[:, 1], "Cluster": (cluster + 1).tolist()}
            ),
            *(
                say(
                    "Cluster <j> has the points <points>. Its center moves to their mean, $<total> / "
                    "<size> = <mean>$.",
                    j=j + 1,
                    points=listed(np.flatnonzero(cluster == j) + 1),
                    total=members[j].sum(axis=0),
                    size=len(members[j]),
                    mean=means[j],
                )
                for j in range(2)
            ),
        ],
        dict(X=X, W=W),
        dict(w1=W[0], w2=W[1]),
    )


@template(5, "Two steps of LVQ", minutes=5)
def lvq(dice: Dice) -> Question:
    X, W = dice.between(0, 8, shape=(2, 2)), dice.between(0, 8, shape=(2, 2))
    rate, centers, winners, steps = dice.one_of(0.2, 0.3, 0.4), W.copy(), [], []
    for x in X:
        u = ((x - centers) ** 2).sum(axis=1)
        j = int(u.argmin())
        dice.require(apart(u, 1), all(x != centers[j]))
        moved = centers[j] + rate * (x - centers[j])
        steps += [
            say(
                "From $<x>$ the squared distances are $<squares1> = <u1>$ and $<squares2> = <u2>$, so "
                "center <j> wins.",
                x=x,
                squares1=squares(x - centers[0]),
                u1=u[0],
                squares2=squares(x - centers[1]),
                u2=u[1],
                j=j + 1,
            ),
            say(
                r"Only it moves: $\mathbf w_<j> \leftarrow <w> + <rate> \cdot <offset> = <moved>$.",
                j=j + 1,
                w=centers[j],
                rate=rate,
                offset=x - centers[j],
                moved=moved,
            ),
        ]
        centers[j] = moved
        winners.append(j)
    dice.require(winners[0] == winners[1], X[0, 0] != X[1, 0])  # so that the second step needs the first
    halfway = W[j] + rate * (X[0] - W[j])
    away = W[j] - rate * (X[0] - W[j])

    def coordinate(asks: str, k: int) -> Number:
        mistakes = {
            "The second step starts from where the first one left the center.": (
                halfway[k] + rate * (X[1, k] - W[j, k])
            ),
            "The winner moves toward the example: add η(x − w).": away[k] - rate * (X[1, k] - away[k]),
            "That is the center after the first example. Present the second too.": halfway[k],
        }
        return Number(asks, moved[k], mistakes)

    return Question(
        r"LVQ, in its unsupervised, competitive form, has the centers $\mathbf w_1 = <w1>$ and $\mathbf w_2 "
        r"= <w2>$, and the rate $\eta = <rate>$. It sees the example $<x1>$, and then $<x2>$.",
        [
            Count("Which center wins the second example?", j + 1, {"The nearest center wins.": 2 - j}),
            coordinate("Find that center's first coordinate at the end.", 0),
            coordinate("Find that center's second coordinate at the end.", 1),
        ],
        steps,
        dict(X=X, W=W, rate=rate),
        dict(w1=W[0], w2=W[1], x1=X[0], x2=X[1]),
    )


@template(5, "Widths from clusters", minutes=4)
def cluster_widths(dice: Dice) -> Question:
    offsets = dice.some_of(range(-6, 7), 3)
    offsets[2] = -offsets[:2].sum()  # so that the mean is whole
    dice.require(len({0, *offsets}) == 4, abs(offsets[2]) <= 6)
    first, half = dice.between(6, 12), dice.between(1.5, 3.5, 0.5)
    second = first + dice.between(13, 16, 0.5)
    lone = second + dice.between(12, 16)
    clusters = [sorted(first + offsets), [second - half, second + half], [lone]]
    each = (np.array(clusters[0]) - first) ** 2
    variance = each.sum() / 3
    spread_mistakes = {
        "That is σ². Take its root.": variance,
        "Divide by the number of points, not by one fewer.": (each.sum() / 2).sqrt(),
        "Average the squared distances, not the distances.": abs(offsets).sum() / 3,
    }
    pair_mistakes = {
        "Measure from the center, not from one point to the other.": 2 * half,
        "Divide by the number of points, not by one fewer.": (2 * half**2).sqrt(),
    }
    lone_mistakes = {
        "A width of 0 would divide by zero. Use the rule for a cluster of one point.": 0,
        "Measure to the nearest other center, not to the nearest example.": lone - second - half,
    }
    return Question(
        "K-means has ended with three clusters of inputs on a line. Give each unit its cluster's spread as "
        "its width. A cluster of one point takes the distance to the nearest other center instead."
        + table("Cluster", {"Inputs": [listed(f"${n(x)}$" for x in cluster) for cluster in clusters]}),
        [
            Number(r"Find $\sigma_1$.", variance.sqrt(), spread_mistakes),
            Number(r"Find $\sigma_2$.", half, pair_mistakes),
            Number(r"Find $\sigma_3$.", lone - second, lone_mistakes),
        ],
        [
            "The centers are the means: $<first>$, $<second>$ and $<lone>$.",
            r"$\sigma_1^2$ is the mean squared distance from the center, $(<squared_distances>) / 3 = "
            r"<variance>$, so $\sigma_1 = <sigma1>$.",
            r"Both points of cluster 2 lie $<half>$ from its center, so $\sigma_2 = <half>$.",
            r"Cluster 3 has no spread, so $\sigma_3 = <lone> - <second> = <sigma3>$.",
        ],
        dict(X=np.concatenate(clusters)),
        dict(
            first=first,
            second=second,
            lone=lone,
            squared_distances=added(each),
            variance=variance,
            sigma1=variance.sqrt(),
            half=half,
            sigma3=lone - second,
        ),
    )


TEMPLATES = [parameter_count, output_step, unit_gradient, batch_or_sequential, k_means, lvq, cluster_widths]
