"""Densities, votes and mixtures by hand: lesson 13."""

from decimal import Decimal

import numpy as np

from rbflib.teaching.practice.dice import Dice, Exact
from rbflib.teaching.practice.question import Number, Question, activation, template
from rbflib.teaching.practice.writing import added, products, table

ROOT_OF_TWO_PI = Decimal("2.5066282746310005024")


def _activations(x: Exact, centers: Exact, sigma: Exact) -> Exact:
    return np.array([activation((x - center) ** 2, sigma) for center in centers])


@template(13, "Parzen's density and Bayes' rule", minutes=6)
def parzen_bayes(dice: Dice) -> Question:
    x, sigma, prior = dice.between(2, 6), dice.one_of(0.5, 0.6, 0.8), dice.one_of(0.2, 0.3, 0.7, 0.8)
    X = x + dice.some_of([-1, -0.8, -0.6, -0.4, -0.2, 0.2, 0.4, 0.6, 0.8, 1], 3)
    h = _activations(x, X, sigma)
    area = ROOT_OF_TWO_PI * sigma
    f = np.array([h[:2].sum() / 2, h[2]]) / area
    joint = f * [prior, 1 - prior]
    posterior = joint[0] / joint.sum()
    density_mistakes = {
        "Divide by the area of a bump, √(2π) σ.": f[0] * area,
        "Take the average of the class's bumps, not their sum.": 2 * f[0],
        "Average over this class's two examples, not over all three.": 2 * f[0] / 3,
    }
    posterior_mistakes = {
        "The priors are missing from Bayes' rule.": f[0] / f.sum(),
        "A plain vote takes the priors from the counts. Use those that are given.": h[:2].sum() / h.sum(),
        "Divide by the sum of both classes' products.": joint[0],
    }
    return Question(
        r"Estimate each class's density by Parzen windows, with $\sigma = <sigma>$. The prior of class 1 is "
        "$<prior>$, and there are two classes." + table("Example", {"Input": X, "Class": [1, 1, 2]}),
        [
            Number("Find the density of class 1 at $x = <x>$.", f[0], density_mistakes),
            Number("Find the probability that this input is in class 1.", posterior, posterior_mistakes),
        ],
        [
            r"A bump sits on each example, and its area is $\sqrt{2\pi}\,\sigma = <area>$."
            + table("Example", {"Distance": abs(x - X), "Activation": h}),
            r"Class 1 has two bumps, so its density is $(<bumps>) / (2 \cdot <area>) = <f1>$.",
            "Class 2 has one, so its density is $<bump> / <area> = <f2>$.",
            "Multiply each density by its prior, and divide by the total: "
            "$<joint> / (<total>) = <posterior>$.",
        ],
        dict(X=X, x=x, sigma=sigma, prior=prior),
        dict(
            area=area,
            bumps=added(h[:2]),
            f1=f[0],
            bump=h[2],
            f2=f[1],
            joint=joint[0],
            total=added(joint),
            posterior=posterior,
        ),
    )


@template(13, "A vote for a number", minutes=5)
def grnn_vote(dice: Dice) -> Question:
    x, sigma, t = dice.between(3, 7), dice.one_of(1.5, 2), dice.some_of([-1, 0, 1, 2, 3], 3)
    X = x + np.array(sorted(dice.some_of([-3, -2, -1, 1, 2, 3], 3)))
    h = _activations(x, X, sigma)
    g = h / h.sum()
    unnormalized = "Divide each activation by the sum of all three."
    output_mistakes = {
        unnormalized: h @ t,
        "Near examples have the larger votes, so this is no plain mean.": t.sum() / 3,
        "The 2 is missing from the exponents: divide by 2σ², not by σ².": h**2 @ t / (h @ h),
    }
    return Question(
        r"A general regression neural network (GRNN) has the width $\sigma = <sigma>$, and these examples. "
        "The input is $x = <x>$." + table("Example", {"Input": X, "Target": t}),
        [
            Number("What does the normalized unit $g_1$ give?", g[0], {unnormalized: h[0]}),
            Number("Find the output.", g @ t, output_mistakes),
        ],
        [
            "A unit sits on each example. The activations add up to $<total>$, so $g_n = h_n / <total>$."
            + table("Example", {"Distance": abs(x - X), "$h_n$": h, "$g_n$": g}),
            "The output is the targets' weighted average: $o = <products> = <o>$.",
        ],
        dict(X=X, t=t, x=x, sigma=sigma),
        dict(total=h.sum(), products=products(g, t), o=g @ t),
    )


@template(13, "The E step", minutes=4)
def e_step(dice: Dice) -> Question:
    x, sigma = dice.between(3, 7), dice.some_of([0.5, 1, 1.5], 2)
    w = x + np.array([dice.one_of(-1.5, -1, -0.5), dice.one_of(0.5, 1, 1.5)])
    first = dice.one_of(0.2, 0.3, 0.4, 0.6, 0.7, 0.8)
    shares, h = (
        np.array([first, 1 - first]),
        np.array([activation((x - w[j]) ** 2, sigma[j]) for j in (0, 1)]),
    )
    terms = shares * h / (ROOT_OF_TWO_PI * sigma)
    dice.require(terms.sum() > Decimal("0.2"))  # or the division would magnify a student's rounding
    g = terms[0] / terms.sum()
    mistakes = {
        "The widths differ, so divide each bump by its own area.": shares[0] * h[0] / (shares @ h),
        "The shares α are missing: they are the priors.": h[0] / sigma[0] / (h / sigma).sum(),
    }
    return Question(
        "A Gaussian mixture has two bumps on a line. One example has the input $x = <x>$."
        + table("Bump", {r"Share $\alpha_j$": shares, "Center": w, "Width": sigma}),
        [
            Number(
                "Find the mixture's density there.",
                terms.sum(),
                {"Divide each bump by its area, √(2π) σ.": shares @ h},
            ),
            Number("Find the responsibility of bump 1 for this example.", g, mistakes),
        ],
        [
            r"Each bump contributes the term $\alpha_j h_j / (\sqrt{2\pi}\,\sigma_j)$."
            + table("Bump", {"$h_j$": h, r"$\sqrt{2\pi}\,\sigma_j$": ROOT_OF_TWO_PI * sigma, "Term": terms}),
            "The density is their sum, $<f>$.",
            "By Bayes' rule, the responsibility is the bump's part of that sum: $<term> / <f> = <g>$.",
        ],
        dict(x=x, w=w, sigma=sigma, shares=shares),
        dict(f=terms.sum(), term=terms[0], g=g),
    )


@template(13, "The M step", minutes=5)
def m_step(dice: Dice) -> Question:
    X = np.array(sorted(dice.some_of(range(8), 4)))
    g = np.array(sorted(dice.some_of([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9], 4), reverse=True))
    size = g.sum()
    w = g @ X / size
    variance = g @ (X - w) ** 2 / size
    divisor = "Divide by the sum of the responsibilities, not by the number of examples."
    center_mistakes = {divisor: g @ X / 4, "Weight each example by its responsibility.": X.sum() / 4}
    width_mistakes = {"That is σ². Take its root.": variance, divisor: (variance * size / 4).sqrt()}
    return Question(
        "EM fits a Gaussian mixture to four examples on a line. The E step has given one bump these "
        "responsibilities. Carry out the M step for that bump."
        + table("Example", {"Input": X, "Responsibility": g}),
        [
            Number(r"Find its share $\alpha$.", size / 4, {"Divide by the number of examples.": size}),
            Number("Find its center.", w, center_mistakes),
            Number("Find its width.", variance.sqrt(), width_mistakes),
        ],
        [
            r"The bump holds $<terms> = <size>$ examples of the four, so $\alpha = <share>$.",
            "Its center is their weighted mean: $w = (<products>) / <size> = <w>$.",
            r"The weighted mean of the squared distances from that center is $\sigma^2 = <variance>$, so "
            r"$\sigma = <sigma>$." + table("Example", {"$(x - w)^2$": (X - w) ** 2}),
        ],
        dict(X=X, g=g),
        dict(
            terms=added(g),
            size=size,
            share=size / 4,
            products=products(g, X),
            w=w,
            variance=variance,
            sigma=variance.sqrt(),
        ),
    )


TEMPLATES = [parzen_bayes, grnn_vote, e_step, m_step]
