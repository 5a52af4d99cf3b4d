"""Decisions of networks that choose their own size: lessons 06 and 07."""

from decimal import Decimal

import numpy as np

from rbflib.teaching.practice.dice import Dice, Exact, apart
from rbflib.teaching.practice.question import (
    Count,
    Number,
    Question,
    activation,
    activation_mistakes,
    template,
)
from rbflib.teaching.practice.writing import added, factor, gaussian, listed, n, products, table


@template(6, "Searching for a size", minutes=3)
def size_search(dice: Dice) -> Question:
    # The error dips under the goal, rises over it once, and then stays under: the two searches end apart.
    smallest, dip = int(dice.between(2, 20)), int(dice.between(2, 3))
    rise, goal = dip + int(dice.between(1, 2)), dice.between(0.3, 0.5, 0.05)
    margins = [k / 100 for k in range(2, 25)]
    over = sorted(goal + dice.some_of(margins, dip + 1), reverse=True)
    under = sorted(goal - dice.some_of(margins, 8 - dip), reverse=True)
    mse = [*over[:dip], *under[: rise - dip], over[dip], *under[rise - dip :]]
    largest, up, failed = smallest + 8, smallest + dip, smallest + rise
    best_fit = "The search wants a small network that meets the goal, not the lowest error."
    up_mistakes = {best_fit: largest, "That size still misses the goal.": up - 1}
    down_mistakes = {
        "That size misses the goal. Keep the last acceptable one.": failed,
        "The search ends at its first failure, so it never tries that size.": up,
        best_fit: largest,
    }
    return Question(
        "The simplest search for a size adds or removes one unit at a time, and trains again. Its goal is "
        "a mean squared training error (MSE) of at most $<goal>$. The table shows what each size would "
        "give." + table("Units", {"MSE": mse}, first=smallest),
        [
            Count("Which size does the search keep if it starts with <smallest> units?", up, up_mistakes),
            Count("Which size does it keep if it starts with <largest> units?", failed + 1, down_mistakes),
        ],
        [
            "With <smallest> units the error is too large, so the search adds units. The first acceptable "
            "size is <up>, with $<error_up>$.",
            "With <largest> units the error is acceptable, so the search removes units. It first fails at "
            "<failed>, with $<error_failed>$, and keeps the last acceptable size, <down>.",
        ],
        dict(smallest=smallest, mse=np.array(mse), goal=goal),
        dict(
            largest=largest, up=up, error_up=mse[dip], failed=failed, error_failed=mse[rise], down=failed + 1
        ),
    )


@template(6, "Prune, and grow?", minutes=4)
def prune_or_grow(dice: Dice) -> Question:
    theta = dice.one_of(0.1, 0.15, 0.2)
    after = np.array(
        dice.shuffled(
            [dice.between(-0.25, 0.25, 0.01) for _ in range(2)]
            + [dice.between(-1.5, -0.4, 0.1), dice.between(0.4, 1.5, 0.1), dice.between(0.3, 0.9, 0.1)]
        )
    )
    changes = dice.some_of([k / 100 for k in range(-12, 13) if k], 5)
    before, moved = after - changes, abs(changes).sum()
    epsilon = round(moved, 1) + dice.one_of(-0.2, 0.1)
    small, stalled = abs(after) < theta, moved < epsilon
    dice.require(small.any(), all(after), epsilon > 0, changes.sum() < epsilon)
    dice.require(all(apart([abs(weight), theta], 0.02) for weight in after))
    # The decision must not hang on whether the pruned units' changes are counted.
    dice.require(stalled or abs(changes[~small]).sum() > epsilon)
    removed, signed, new = int(small.sum()), int((after < theta).sum()), 2 * int(stalled)
    rule = "The network grows when the sum of |Δv| is under ε, and only then."
    return Question(
        "The adaptive method has finished a cycle of training, and the error goal is not met. Its "
        r"threshold for pruning is $\theta = <theta>$, and its threshold for stalled weights is "
        r"$\varepsilon = <epsilon>$."
        + table("Unit", {"Weight before the cycle": before, "Weight after the cycle": after}),
        [
            Count(
                "How many units are removed?",
                removed,
                {"Compare the size of a weight, |v|, with θ. A large negative weight matters.": signed},
            ),
            Number(
                r"What total change of the five weights is compared with $\varepsilon$?",
                moved,
                {"Add the sizes of the changes, |Δv|. With their signs they cancel.": changes.sum()},
            ),
            Count("How many units are added?", new, {rule: 2 - new, "New units come in pairs.": 1}),
        ],
        [
            r"A unit is removed if $\vert v \vert \lt <theta>$ after the cycle. The table marks those."
            + table("Unit", {"Removed?": ["yes" if is_small else "no" for is_small in small]}),
            rf"$\sum \vert \Delta v \vert = {added(abs(changes))} = {n(moved)}$.",
            r"That is under $\varepsilon = <epsilon>$: the weights have stalled, so two units are added."
            if stalled
            else r"That is over $\varepsilon = <epsilon>$: the weights still move, so none is added.",
        ],
        dict(before=before, after=after, theta=theta, epsilon=epsilon),
    )


@template(6, "Where new units go", minutes=3)
def new_centers(dice: Dice) -> Question:
    X = np.array(sorted(dice.some_of(range(1, 13), 6)))
    t, e = dice.between(-2, 2, 0.1, shape=6), dice.some_of([k / 10 for k in range(-9, 10) if k], 6)
    high, low = e.argmax(), e.argmin()
    # Neither the two largest misses nor the extreme targets are the right pair.
    dice.require(e[high] > 0 > e[low], set(np.argsort(abs(e), kind="stable")[-2:]) != {high, low})
    dice.require(apart(abs(e), 0.1), apart(t, 0.1))
    sign = "That is the other new center. A residual is target minus output."
    extreme = "Look for the extreme residual, not for the extreme target."
    return Question(
        "The adaptive method has decided to grow. An example's residual, or error, is $e = t - o$."
        + table("Example", {"Input $x$": X, "Target $t$": t, "Output $o$": t - e}),
        [
            Count(
                "At what $x$ is the center of the unit that must raise the output?",
                X[high],
                {sign: X[low], extreme: X[t.argmax()]},
            ),
            Count(
                "At what $x$ is the center of the unit that must lower it?",
                X[low],
                {sign: X[high], extreme: X[t.argmin()]},
            ),
        ],
        [
            "Subtract each output from its target." + table("Example", {"$e$": e}),
            "The most positive residual is $<e_high>$. The output is too low there, at $x = <x_high>$.",
            "The most negative residual is $<e_low>$. The output is too high there, at $x = <x_low>$.",
        ],
        dict(X=X, t=t, o=t - e),
        dict(e_high=e[high], x_high=X[high], e_low=e[low], x_low=X[low]),
    )


@template(7, "Platt's shrinking threshold", minutes=3)
def platt_threshold(dice: Dice) -> Question:
    largest, smallest = dice.between(1.5, 4, 0.5), dice.between(0.3, 0.8, 0.1)
    tau, early, late = dice.one_of(10, 20, 25), dice.between(4, 18), dice.between(30, 60, 5)
    curve = [largest * (-time / tau).exp() for time in (early, late)]
    dice.require(curve[0] > smallest > curve[1], early != tau)
    early_mistakes = {
        "Take the larger of the two values. The floor does not apply yet.": smallest,
        "The exponent is −n/τ, not −τ/n.": largest * (-tau / early).exp(),
        "The exponent is negative: the threshold shrinks.": largest * (early / tau).exp(),
    }
    return Question(
        r"Platt's method adds a unit when the nearest center is farther than the threshold $\delta(n)$, "
        r"where the time $n$ counts the examples. Here $\delta_{\max} = <largest>$, "
        r"$\delta_{\min} = <smallest>$ and $\tau = <tau>$.",
        [
            Number(r"Find $\delta(<early>)$.", curve[0], early_mistakes),
            Number(r"Find $\delta(<late>)$.", smallest, {"δ never falls below its floor.": curve[1]}),
        ],
        [
            r"The threshold is $\delta(n) = \max(\delta_{\max} \exp(-n / \tau), \delta_{\min})$.",
            r"$<largest> \exp(-<early> / <tau>) = <delta_early>$ is over the floor, so it is "
            r"$\delta(<early>)$.",
            r"$<largest> \exp(-<late> / <tau>) = <delta_late>$ is under the floor, so $\delta(<late>) = "
            "<smallest>$.",
        ],
        dict(largest=largest, smallest=smallest, tau=tau, early=early, late=late),
        dict(delta_early=curve[0], delta_late=curve[1]),
    )


@template(7, "Platt's method on a stream", minutes=6)
def platt_stream(dice: Dice) -> Question:
    largest, smallest, tau = dice.one_of(2.5, 3, 4), dice.one_of(1, 1.2), dice.one_of(3, 4)
    X = dice.some_of([k / 10 for k in range(71)], 6)
    deltas = [max(largest * (-time / tau).exp(), smallest) for time in range(6)]

    def allocate(thresholds: list[Exact]) -> tuple[list[Exact], list[Exact], list[bool]]:
        centers, distances, added = [X[0]], [], []
        for x, threshold in zip(X[1:], thresholds[1:], strict=True):
            distances.append(min(abs(x - center) for center in centers))
            added.append(distances[-1] > threshold)
            centers += [x] * added[-1]
        return centers, distances, added

    centers, r, allocated = allocate(deltas)
    dice.require(len(centers) in (3, 4), all(apart(pair, 0.1) for pair in zip(r, deltas[1:], strict=True)))
    count_mistakes = {"The threshold shrinks with time.": len(allocate([largest] * 6)[0])}
    distance_mistakes = {
        "Measure to the nearest center. Not every earlier example became one.": min(abs(X[5] - X[:5]))
    }
    working = {
        "Input $x$": X,
        r"$\delta(n)$": deltas,
        "Distance $r$": [r"$\infty$", *r],
        "New unit?": ["yes" if new else "no" for new in [True, *allocated]],
    }
    return Question(
        "Platt's method starts with no units, and sees these inputs in order. It decides on distance "
        r"alone, with $\delta_{\max} = <largest>$, $\delta_{\min} = <smallest>$ and $\tau = <tau>$. Assume "
        "that its gradient steps do not move the centers." + table("Time $n$", {"Input $x$": X}, first=0),
        [
            Number(
                "How far is the last input from the nearest center when it arrives?", r[-1], distance_mistakes
            ),
            Count("How many units are there at the end?", len(centers), count_mistakes),
        ],
        [
            r"An input becomes a center if its distance $r$ to the nearest center so far is over $\delta(n) "
            r"= \max(<largest> \exp(-n / <tau>), <smallest>)$. The first one always does."
            + table("Time $n$", working, first=0),
            "The <size> centers are <centers>.",
        ],
        dict(X=X, largest=largest, smallest=smallest, tau=tau),
        dict(size=len(centers), centers=listed(f"${n(center)}$" for center in centers)),
    )


@template(7, "A new unit, and then a step", minutes=7)
def platt_unit(dice: Dice) -> Question:
    first, r, offset = dice.between(0, 3), dice.one_of(2, 2.5, 3), dice.one_of(-0.9, -0.8, 0.8, 0.9)
    X, t = np.array([first, first + r, first + r + offset]), dice.some_of([-2, -1, 1, 2, 3], 3)
    kappa, rate = dice.one_of(0.6, 0.7, 0.8), dice.one_of(0.1, 0.2)
    v, sigma = t[1] - t[0], kappa * r / Decimal(2).sqrt()
    h = activation(offset**2, sigma)
    o = t[0] + v * h
    e = t[2] - o
    weight = v + rate * e * h
    dice.require(abs(v) <= 3, abs(e) > Decimal("0.5"))
    width_mistakes = {
        "The √2 is missing from the width.": kappa * r,
        "r is the distance to the nearest center, not the threshold.": kappa / Decimal(2).sqrt(),
    }
    output_mistakes = {
        "The bias is missing.": v * h,
        "The new unit's weight is the residual, not the target.": t[0] + t[1] * h,
        **activation_mistakes(offset**2, sigma, then=lambda wrong: t[0] + v * wrong),
    }
    weight_mistakes = {
        "That step goes uphill. With e = t − o, add η e h.": v - rate * e * h,
        "A weight's step has its unit's activation as a factor.": v + rate * e,
        "The learning rate is missing from the step.": v + e * h,
    }
    return Question(
        "Platt's method has one unit, at $<x1>$ and with weight 0, and the bias $<bias>$. An example "
        r"becomes a new unit if its distance $r$ to the nearest center is over $\delta = 1$. That unit's "
        r"weight is the residual $e = t - o$, and its width is $\kappa r / \sqrt 2$, with "
        r"$\kappa = <kappa>$. "
        r"Any other example causes a gradient step with $\eta = <rate>$. Two examples arrive: first $x = "
        "<x2>$ with the target $<t2>$, and then $x = <x3>$ with the target $<t3>$.",
        [
            Number("Find the width of the unit that is added.", sigma, width_mistakes),
            Number("Find the output for the second example, before it is learned.", o, output_mistakes),
            Number("Find the added unit's weight after both examples.", weight, weight_mistakes),
        ],
        [
            r"The first example has $r = <r> \gt 1$, so it becomes a unit. The output there was the bias, "
            "so the weight is $v = <t2> - <output> = <v>$.",
            r"Its width is $\sigma = <kappa> \cdot <r> / \sqrt 2 = <sigma>$.",
            r"The second example has $r = <distance> \lt 1$, so it causes a step. The new unit gives $h = "
            "<gaussian>$.",
            "The old unit has weight 0, so $o = <bias> + <product> = <o>$ and $e = t - o = <e>$.",
            rf"$v \leftarrow v + \eta e h = {n(v)} + {n(rate)} \cdot {products([e], [h])} = {n(weight)}$.",
        ],
        dict(X=X, t=t, kappa=kappa, rate=rate),
        dict(
            x1=X[0],
            bias=t[0],
            x2=X[1],
            t2=t[1],
            x3=X[2],
            t3=t[2],
            r=r,
            output=factor(t[0]),
            v=v,
            sigma=sigma,
            distance=abs(offset),
            gaussian=gaussian(offset**2, sigma),
            product=products([v], [h]),
            o=o,
            e=e,
        ),
    )


@template(7, "A step of recursive least squares", minutes=6)
def rls_step(dice: Dice) -> Question:
    h, v = dice.some_of([0.2, 0.4, 0.5, 0.6, 0.8], 2), dice.some_of([-2, -1, 1, 2], 2)
    (p11, p22), p12, t = dice.some_of([2, 3, 4], 2), dice.one_of(-1, -0.5), dice.between(-2, 3)
    Ph, e = np.array([[p11, p12], [p12, p22]]) @ h, t - h @ v
    divisor = 1 + h @ Ph
    gain = Ph[0] / divisor
    dice.require(Decimal("0.5") < abs(e) < 3, Ph[0] > 0)
    gain_mistakes = {
        "That is the first entry of Ph. Divide it by 1 + hᵀPh.": Ph[0],
        "The 1 is missing from the divisor.": Ph[0] / (h @ Ph),
    }
    weight_mistakes = {
        "The residual is target minus output.": v[0] - gain * e,
        "The gain multiplies the residual, not the target.": v[0] + gain * t,
    }
    return Question(
        "Recursive least squares updates an output layer after each example. With the activations "
        r"$\mathbf h$, the residual $e = t - o$ and a matrix $P$ that it keeps, it computes the gain "
        r"$\mathbf g = P \mathbf h / (1 + \mathbf h^\top P \mathbf h)$. Then it adds $\mathbf g e$ to the "
        r"weights, and subtracts $\mathbf g \mathbf h^\top P$ from $P$."
        "\n\n"
        r"A network with no bias has $\mathbf v = <v>$, $P_{11} = <p11>$, $P_{12} = P_{21} = <p12>$ and "
        r"$P_{22} = <p22>$. An example arrives, with $\mathbf h = <h>$ and the target $<t>$.",
        [
            Number("Find $g_1$, the first entry of the gain.", gain, gain_mistakes),
            Number("Find $v_1$ after the update.", v[0] + gain * e, weight_mistakes),
            Number(
                "Find $P_{11}$ after the update.",
                p11 - gain * Ph[0],
                {"The factor P is missing from what you subtract.": p11 - gain * h[0]},
            ),
        ],
        [
            r"First, $P \mathbf h = <Ph>$ and $1 + \mathbf h^\top P \mathbf h = <divisor>$.",
            f"$g_1 = {n(Ph[0])} / {n(divisor)} = {n(gain)}$.",
            "The output is $<products> = <o>$, so $e = t - o = <e>$.",
            rf"$v_1 \leftarrow {n(v[0])} + {products([gain], [e])} = {n(v[0] + gain * e)}$.",
            r"$P$ is symmetric, so $\mathbf h^\top P$ has the entries of $P \mathbf h$.",
            rf"$P_{{11}} \leftarrow {n(p11)} - {products([gain], Ph[:1])} = {n(p11 - gain * Ph[0])}$.",
        ],
        dict(h=h, v=v, p11=p11, p12=p12, p22=p22, t=t),
        dict(Ph=Ph, divisor=divisor, products=products(v, h), o=h @ v, e=e),
    )


TEMPLATES = [size_search, prune_or_grow, new_centers, platt_threshold, platt_stream, platt_unit, rls_step]
