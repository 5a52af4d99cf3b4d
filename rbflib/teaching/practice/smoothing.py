"""Ridges, kernels and splines by hand: lessons 10 and 12."""

from decimal import Decimal

import numpy as np

from rbflib.teaching.practice.dice import Dice, Exact
from rbflib.teaching.practice.question import Number, Question, activation, activation_mistakes, template
from rbflib.teaching.practice.writing import added, factor, gaussian, n, products, squares, table


@template(10, "Two close units", minutes=4)
def close_units(dice: Dice) -> Question:
    h, ridge = dice.one_of(0.5, 0.6, 0.75, 0.8, 0.9), dice.one_of(0.1, 0.2, 0.3, 0.4)
    t = dice.some_of(range(1, 7), 2)
    mean = t.sum() / 2
    centered, condition = t[0] - mean, (1 + h) / (1 - h)
    exact, ridged = centered / (1 - h), centered / (1 - h + ridge)
    dice.require(abs(exact) <= 10)

    def mistakes(added_to_diagonal: Exact) -> dict[str, Exact]:
        diagonal = 1 + added_to_diagonal
        return {
            "Subtract the mean target first.": (diagonal * t[0] - h * t[1]) / (diagonal**2 - h**2),
            "The two weights have opposite signs, so the other unit's term is subtracted.": centered
            / (diagonal + h),
        }

    return Question(
        "Two examples have the targets $<t>$, and a Gaussian unit sits on each. Each unit gives $<h>$ at the "
        "other example. The bias is the mean target.",
        [
            Number(
                "Find the condition number of the kernel matrix $K$.",
                condition,
                {"Divide the largest eigenvalue by the smallest, not the other way around.": 1 / condition},
            ),
            Number("Find the weight $v_1$ of exact interpolation.", exact, mistakes(0)),
            Number(
                r"Find $v_1$ by kernel ridge regression, with $\lambda = <ridge>$.",
                ridged,
                mistakes(ridge) | {"Add λ along the diagonal only.": exact},
            ),
        ],
        [
            "$K$ has ones on its diagonal and $<h>$ beside it. It stretches $(1, 1)$ by $1 + <h> = <large>$, "
            "and $(1, -1)$ by $1 - <h> = <small>$. These are its eigenvalues.",
            "The condition number is $<large> / <small> = <condition>$.",
            r"With their mean subtracted, the targets are $\mathbf t_c = <centered> \cdot (1, -1)$. To solve "
            "for the weights, divide that by its eigenvalue: $v_1 = <centered> / <small> = <exact>$.",
            r"In $K + \lambda I$ each eigenvalue is larger by $\lambda$: "
            "$v_1 = <centered> / (<small> + <ridge>) = <ridged>$.",
        ],
        dict(t=t, h=h, ridge=ridge),
        dict(large=1 + h, small=1 - h, condition=condition, centered=centered, exact=exact, ridged=ridged),
    )


@template(10, "A ridge on one weight", minutes=5)
def ridge_weight(dice: Dice) -> Question:
    h, t = dice.some_of([k / 10 for k in range(1, 11)], 4), dice.between(0, 6, shape=4)
    ridge, mean_h, mean_t = dice.one_of(0.2, 0.3, 0.5), h.sum() / 4, t.sum() / 4
    hc, tc = h - mean_h, t - mean_t
    v = hc @ tc / (hc @ hc + ridge)
    bias = mean_t - mean_h * v
    dice.require(h.sum() * 10 % 4 == 0, t.sum() % 2 == 0, Decimal("0.5") < abs(v) < 4)
    weight_mistakes = {
        "The ridge is missing. Add λ to the sum of squares.": hc @ tc / (hc @ hc),
        "The bias is free, so center the activations and the targets first.": h @ t / (h @ h + ridge),
        "The ½ in front of the penalty cancels in the gradient. Add all of λ.": hc
        @ tc
        / (hc @ hc + ridge / 2),
    }
    return Question(
        r"A network computes $o = v_0 + v h$. Fit it to these four examples by minimizing "
        r"$E + \frac{\lambda}{2} v^2$, with $\lambda = <ridge>$."
        + table("Example", {"Activation $h$": h, "Target $t$": t}),
        [
            Number("Find the weight $v$.", v, weight_mistakes),
            Number("Find the bias $v_0$.", bias, {"The unit supplies a part of the mean target.": mean_t}),
        ],
        [
            r"The bias is not penalized, so subtract the means, $\bar h = <mean_h>$ and $\bar t = <mean_t>$."
            + table("Example", {"$h_c$": hc, "$t_c$": tc}),
            rf"$\mathbf h_c^\top \mathbf h_c = {squares(hc)} = {n(hc @ hc)}$.",
            rf"$\mathbf h_c^\top \mathbf t_c = {added(hc * tc)} = {n(hc @ tc)}$.",
            f"$v = {n(hc @ tc)} / ({n(hc @ hc)} + {n(ridge)}) = {n(v)}$.",
            rf"$v_0 = \bar t - \bar h v = {n(mean_t)} - {products([mean_h], [v])} = {n(bias)}$.",
        ],
        dict(h=h, t=t, ridge=ridge),
        dict(mean_h=mean_h, mean_t=mean_t),
    )


@template(10, "Leave-one-out from one fit", minutes=4)
def leave_one_out(dice: Dice) -> Question:
    t, e = dice.between(1, 6, shape=3), dice.some_of([-0.3, -0.2, -0.1, 0.1, 0.2, 0.3, 0.4, -0.4], 3)
    leverage = dice.some_of([0.4, 0.5, 0.6, 0.7, 0.75, 0.8], 3)
    dice.require(e.sum() == 0)  # as they do with a free bias
    left_out = e / (1 - leverage)
    error = left_out @ left_out / 3
    output_mistakes = {
        "That is the leave-one-out residual. Subtract it from the target.": left_out[0],
        "Divide the residual by 1 − S, not by S.": t[0] - e[0] / leverage[0],
        "Without its example the output lies farther from the target, on the same side.": t[0] + left_out[0],
    }
    error_mistakes = {
        "That is the training error. Divide each residual by 1 − S first.": e @ e / 3,
        "Square the whole quotient, and not only the residual.": e @ left_out / 3,
        "Take the mean of the squares, not their sum.": 3 * error,
    }
    return Question(
        "An output layer has been fitted to three examples, with a ridge."
        + table("Example $n$", {"Target $t^n$": t, "Output $o^n$": t - e, "Leverage $S_{nn}$": leverage}),
        [
            Number(
                "What output would example 1 get, if the fit left it out?",
                t[0] - left_out[0],
                output_mistakes,
            ),
            Number("Find the leave-one-out error, as a mean of squares.", error, error_mistakes),
        ],
        [
            "A leave-one-out residual is the training residual divided by $1 - S_{nn}$."
            + table("Example $n$", {"Residual": e, "$1 - S_{nn}$": 1 - leverage, "Left out": left_out}),
            "An output is the target minus the residual: $<target> - <residual> = <output>$.",
            "The leave-one-out error is $(<squares>) / 3 = <error>$.",
        ],
        dict(t=t, o=t - e, leverage=leverage),
        dict(
            target=t[0],
            residual=factor(left_out[0]),
            output=t[0] - left_out[0],
            squares=squares(left_out),
            error=error,
        ),
    )


@template(10, "An error bar", minutes=4)
def error_bar(dice: Dice) -> Question:
    w, r, sigma = dice.between(0, 5), dice.one_of(1, 1.5, 2), dice.one_of(1.5, 2, 2.5)
    t, noise = dice.one_of(-2, -1.5, 1.5, 2), dice.one_of(0.1, 0.2, 0.25, 0.5)
    h = activation(r**2, sigma)
    guess, variance = h * t / (1 + noise), 1 - h**2 / (1 + noise)
    bar = (variance + noise).sqrt()
    guess_mistakes = {
        "The target is noisy, so its variance is 1 + λ. Divide by that.": h * t,
        **activation_mistakes(r**2, sigma, then=lambda wrong: wrong * t / (1 + noise)),
    }
    bar_mistakes = {
        "That is the error bar of the curve. A new measurement also has noise.": variance.sqrt(),
        "That is the variance. Take its root.": variance + noise,
    }
    return Question(
        r"A Gaussian process has the mean 0 and the variance 1. Its kernel is a Gaussian unit with "
        r"$\sigma = <sigma>$, and the noise has the variance $\lambda = <noise>$. It has seen one example: "
        "the target $<t>$ at the input $<w>$.",
        [
            Number("Find its best guess at $x = <x>$.", guess, guess_mistakes),
            Number(
                "Find the curve's variance there.", variance, {"Square the activation.": 1 - h / (1 + noise)}
            ),
            Number("Find the standard deviation of a new measurement there.", bar, bar_mistakes),
        ],
        [
            "The covariance with the example is the activation, $h = <gaussian>$.",
            r"The best guess is $h t / (1 + \lambda) = <product> / <total> = <guess>$.",
            r"The variance left is $1 - h^2 / (1 + \lambda) = 1 - <h>^2 / <total> = <variance>$.",
            r"A measurement adds its noise: $\sqrt{<variance> + <noise>} = <bar>$.",
        ],
        dict(w=w, x=w + r, sigma=sigma, t=t, noise=noise),
        dict(
            gaussian=gaussian(r**2, sigma),
            h=h,
            product=products([h], [t]),
            total=1 + noise,
            guess=guess,
            variance=variance,
            bar=bar,
        ),
    )


@template(12, "Through two points", minutes=6)
def two_points(dice: Dice) -> Question:
    first, gap, t = dice.between(0, 4), dice.between(3, 5), dice.some_of([-2, -1, 1, 2, 3], 2)
    w, x = np.array([first, first + gap]), first + 1
    between, *h = (1 / (1 + r**2).sqrt() for r in (gap, x - w[0], w[1] - x))
    v = (t - between * t[::-1]) / (1 - between**2)
    dice.require(t.sum() != 0)
    weights = [
        Number(
            asks,
            v[j],
            {
                "The other unit contributes at this example too.": t[j],
                "Subtract the other unit's weight times φ, not its target times φ.": t[j]
                - between * t[1 - j],
            },
        )
        for j, asks in enumerate(["Find the weight $v_1$.", "Find the weight $v_2$."])
    ]
    output_mistakes = {"Multiply the activations by the weights, not by the targets.": t @ h}
    return Question(
        r"Interpolate two examples with no bias. Each gets an inverse multiquadric unit, "
        r"$\varphi(r) = 1 / \sqrt{1 + r^2}$, where $r$ is the distance from its center."
        + table("Example", {"Input": w, "Target": t}),
        [*weights, Number("Find the output at $x = <x>$.", v @ h, output_mistakes)],
        [
            r"Each unit gives 1 at its own example, and $\varphi(<gap>) = <between>$ at the other.",
            "So the equations are $v_1 + <between> v_2 = <t1>$ and $<between> v_1 + v_2 = <t2>$.",
            "To eliminate $v_2$, subtract $<between>$ times the second from the first: "
            "$<determinant> v_1 = <side>$.",
            "So $v_1 = <v1>$, and the second equation gives $v_2 = <v2>$.",
            "At $x = <x>$ the units give $<h>$, so $o = <products> = <o>$.",
        ],
        dict(w=w, t=t, x=x),
        dict(
            gap=gap,
            between=between,
            t1=t[0],
            t2=t[1],
            determinant=1 - between**2,
            side=t[0] - between * t[1],
            v1=v[0],
            v2=v[1],
            h=h,
            products=products(v, h),
            o=v @ h,
        ),
    )


@template(12, "A natural cubic spline", minutes=8)
def cubic_spline(dice: Dice) -> Question:
    t = dice.between(-2, 5, shape=3)
    bend, slope = t[0] - 2 * t[1] + t[2], (t[2] - t[0]) / 2
    a = bend / 8
    constant = t[0] - 6 * a
    o = a * Decimal("3.25") + constant + slope / 2
    roughness = 8 * a**2
    dice.require(2 <= abs(bend) <= 6, slope != 0)
    output_mistakes = {
        "That is the straight line between two examples. The spline bends.": (t[0] + t[1]) / 2,
        "The linear term is missing.": o - constant - slope / 2,
        "A unit cubes the distance, which is never negative.": o - a * Decimal("6.25"),
    }
    return Question(
        r"The spline $o(x) = \sum_j v_j \vert x - w_j \vert^3 + c_0 + c_1 x$ has a center on each of these "
        "examples. It passes through all three, and obeys the side conditions."
        + table("Example", {"Input": [0, 1, 2], "Target": t}),
        [
            Number("Find the weight $v_1$.", a, {"That is the middle weight.": -2 * a}),
            Number("Find the output at $x = 0.5$.", o, output_mistakes),
            Number(
                r"Find its roughness, $R = \frac{1}{12} \int o''(x)^2 \, dx$.",
                roughness,
                {"That is the integral. Divide it by 12.": 12 * roughness},
            ),
        ],
        [
            "The side conditions, $v_1 + v_2 + v_3 = 0$ and $v_2 + 2 v_3 = 0$, force "
            r"$\mathbf v = (a, -2a, a)$.",
            "The examples give $6a + c_0 = <t1>$, $2a + c_0 + c_1 = <t2>$ and $6a + c_0 + 2 c_1 = <t3>$.",
            "The first plus the third, less twice the second, is $8a = <bend>$. So $v_1 = a = <a>$.",
            "Then $c_0 = <constant>$ and $c_1 = <slope>$.",
            rf"$o(0.5) = a (0.5^3 - 2 \cdot 0.5^3 + 1.5^3) + c_0 + 0.5 c_1 = {n(o)}$.",
            r"The roughness is $R = \sum_j v_j \, o(w_j)$, and those outputs are the targets. So "
            "$R = <products> = <roughness>$.",
        ],
        dict(t=t),
        dict(
            t1=t[0],
            t2=t[1],
            t3=t[2],
            bend=bend,
            a=a,
            constant=constant,
            slope=slope,
            products=products([a, -2 * a, a], t),
            roughness=roughness,
        ),
    )


@template(12, "Side conditions and smoothing", minutes=4)
def side_conditions(dice: Dice) -> Question:
    w, known = np.array(sorted(dice.some_of(range(7), 4))), dice.some_of([-1, -0.5, 0.5, 1, 1.5], 2)
    t, smoothing = dice.between(1, 9), dice.one_of(0.2, 0.4, 0.6)
    v4 = known @ (w[2] - w[:2]) / (w[3] - w[2])
    v3 = -known.sum() - v4
    dice.require(w[3] - w[2] in (1, 2), v3 != 0, v4 != 0, abs(v3) < 5)
    output_mistakes = {
        "A smoothing spline does not pass through its examples.": t,
        "The residual λv is the target minus the output, so subtract it.": t + smoothing * known[0],
        "The residual is λ times the weight, not the weight itself.": t - known[0],
    }
    return Question(
        r"A cubic spline has been fitted to four examples, with the smoothing $\lambda = <smoothing>$. "
        "Each example has a unit, but two of the weights have been lost. Example 1 has the target $<t>$."
        + table("Unit", {"Center": w, "Weight": [*known, "$v_3$", "$v_4$"]}),
        [
            Number("Find $v_4$.", v4, {"That is v₃.": v3}),
            Number("Find $v_3$.", v3, {"All four weights must add up to 0.": -known.sum()}),
            Number("Find the output at example 1.", t - smoothing * known[0], output_mistakes),
        ],
        [
            r"The side condition $\sum_j v_j = 0$ says that $v_3 + v_4 = <total>$.",
            r"The side condition $\sum_j v_j w_j = 0$ says that $<w3> v_3 + <w4> v_4 = <moment>$.",
            "Together they give $v_4 = <v4>$ and $v_3 = <v3>$.",
            r"An example's residual is $\lambda$ times its unit's weight, so $o = <t> - <product> = <o>$.",
        ],
        dict(w=w, known=known, t=t, smoothing=smoothing),
        dict(
            total=-known.sum(),
            w3=w[2],
            w4=w[3],
            moment=-known @ w[:2],
            v3=v3,
            v4=v4,
            product=products([smoothing], known[:1]),
            o=t - smoothing * known[0],
        ),
    )


TEMPLATES = [close_units, ridge_weight, leave_one_out, error_bar, two_points, cubic_spline, side_conditions]
