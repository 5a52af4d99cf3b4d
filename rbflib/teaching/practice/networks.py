"""Calculations on a network that is given or built by hand: lessons 01, 02, 03 and 09."""

from decimal import Decimal

import numpy as np

from rbflib.teaching.practice.dice import Dice, apart
from rbflib.teaching.practice.question import (
    Choice,
    Count,
    Number,
    Question,
    activation,
    activation_mistakes,
    template,
)
from rbflib.teaching.practice.writing import added, factor, gaussian, listed, n, products, say, squares, table

SILENT = Decimal("0.05")  # a smaller activation could be guessed


@template(1, "One Gaussian unit", minutes=3)
def one_unit(dice: Dice) -> Question:
    w, x, sigma = dice.between(-3, 3, shape=2), dice.between(-4, 4, shape=2), dice.one_of(1.5, 2, 2.5, 3)
    level = dice.one_of(0.1, 0.2, 0.25, 0.3, 0.4, 0.5)
    u = (x - w) @ (x - w)
    h, logarithm = activation(u, sigma), -level.ln()
    reach = sigma * (2 * logarithm).sqrt()
    dice.require(all(x != w), h > SILENT)
    reach_mistakes = {
        "The 2 is missing: the exponent is −r² / (2σ²).": sigma * logarithm.sqrt(),
        "That is r². Take its root.": reach**2,
        "Use the natural logarithm, ln, not the one to base 10.": sigma * (-2 * level.log10()).sqrt(),
    }
    return Question(
        r"A unit has the center $\mathbf w = <w>$ and the width $\sigma = <sigma>$.",
        [
            Number(r"What is its activation at $\mathbf x = <x>$?", h, activation_mistakes(u, sigma)),
            Number("At what distance from its center does it give $<level>$?", reach, reach_mistakes),
        ],
        [
            r"$\mathbf x - \mathbf w = <offset>$, so the squared distance is $<squares> = <u>$.",
            f"$h = {gaussian(u, sigma)}$.",
            r"Take the logarithm of $\exp(-r^2 / (2\sigma^2)) = <level>$: $r^2 / (2\sigma^2) = -\ln <level> "
            "= <logarithm>$.",
            r"So $r = <sigma> \sqrt{2 \cdot <logarithm>} = <reach>$.",
        ],
        dict(w=w, x=x, sigma=sigma, level=level),
        dict(offset=x - w, squares=squares(x - w), u=u, logarithm=logarithm, reach=reach),
    )


@template(1, "Shaping a bump", minutes=4)
def bump(dice: Dice) -> Question:
    bias, weight = dice.between(1, 6), dice.one_of(-5, -4, -2, 2, 4, 5)
    w, r, h = dice.between(1, 6), dice.between(2, 4), dice.one_of(0.2, 0.3, 0.4, 0.6, 0.7)
    peak, side, logarithm = bias + weight, bias + weight * h, -h.ln()
    sigma = r / (2 * logarithm).sqrt()
    sigma_mistakes = {
        "The 2 is missing: the exponent is −r² / (2σ²).": r / logarithm.sqrt(),
        "That is σ². Take its root.": sigma**2,
        "The distance is measured from the center, not from 0.": (w + r) / (2 * logarithm).sqrt(),
    }
    return Question(
        "A network with one input and one unit computes $o = v_0 + v_1 h(x)$. Its bias is $v_0 = <bias>$, "
        "and the unit's center is $<w>$. The output must be $<peak>$ at $x = <w>$, and $<side>$ at $x = "
        "<x>$.",
        [
            Number("Find the weight $v_1$.", weight, {"The bias supplies a part of the output.": peak}),
            Number(r"Find the width $\sigma$.", sigma, sigma_mistakes),
        ],
        [
            "At its center the unit gives 1, so $v_1 = <peak> - <bias> = <weight>$.",
            "At $x = <x>$ it must give $h = (<side> - <bias>) / <divisor> = <h>$.",
            r"The distance there is $<r>$, so $<r>^2 / (2\sigma^2) = -\ln <h> = <logarithm>$.",
            r"So $\sigma = <r> / \sqrt{2 \cdot <logarithm>} = <sigma>$.",
        ],
        dict(bias=bias, w=w, x=w + r, peak=peak, side=side),
        dict(weight=weight, divisor=factor(weight), h=h, r=r, logarithm=logarithm, sigma=sigma),
    )


@template(2, "A forward pass", minutes=6)
def forward_pass(dice: Dice) -> Question:
    x, W = dice.between(-1, 2, shape=2), dice.between(-2, 3, shape=(2, 2))
    sigma, bias = dice.some_of([1.5, 2, 2.5], 2), dice.some_of([-1, -0.5, 0.5, 1], 2)
    V = dice.some_of([-3, -2, -1, 1, 2, 3], 4).reshape(2, 2)  # V[j, i], as in the library
    u = ((x - W) ** 2).sum(axis=1)
    h = np.array([activation(u[j], sigma[j]) for j in range(2)])
    dice.require((x != W).all(), u[0] != u[1], min(h) > SILENT)
    o = bias + h @ V
    dice.require(apart([*h, *o], 0.025))  # or one part's answer would earn another's point
    outputs = [
        Number(
            say("Find the output $o_<i>$.", i=i + 1),
            o[i],
            {
                "The bias is missing.": o[i] - bias[i],
                "An output takes one weight from each unit: read its row of the table.": bias[i] + h @ V[i],
                "The 2 is missing from the exponents: divide by 2σ², not by σ².": bias[i] + h**2 @ V[:, i],
            },
        )
        for i in range(2)
    ]
    rows = {"Center": W, "Width": sigma, "Weight to output 1": V[:, 0], "Weight to output 2": V[:, 1]}
    return Question(
        "A network has two inputs, two units and two outputs. The biases are $v_{10} = <bias1>$ and "
        r"$v_{20} = <bias2>$. The input is $\mathbf x = <x>$." + table("Unit", rows),
        [
            Number(say("Find the activation $h_<j>$.", j=j + 1), h[j], activation_mistakes(u[j], sigma[j]))
            for j in range(2)
        ]
        + outputs,
        [
            "The squared distances are $u_1 = <squares1> = <u1>$ and $u_2 = <squares2> = <u2>$.",
            *(f"$h_{j + 1} = {gaussian(u[j], sigma[j])}$." for j in range(2)),
            *(f"$o_{i + 1} = {n(bias[i])} + {products(V[:, i], h)} = {n(o[i])}$." for i in range(2)),
        ],
        dict(x=x, W=W, sigma=sigma, V=V, bias=bias),
        dict(
            bias1=bias[0],
            bias2=bias[1],
            squares1=squares(x - W[0]),
            u1=u[0],
            squares2=squares(x - W[1]),
            u2=u[1],
        ),
    )


@template(2, "Which unit responds?", minutes=4)
def strongest_unit(dice: Dice) -> Question:
    x, W = dice.between(-2, 2, shape=2), dice.between(-4, 4, shape=(3, 2))
    sigma = dice.some_of([0.5, 1, 1.5, 2, 2.5, 3], 3)
    u = ((x - W) ** 2).sum(axis=1)
    h = np.array([activation(u[j], sigma[j]) for j in range(3)])
    best, nearest = int(h.argmax()), int(u.argmin())
    nearest_wins = dice.shared.below(3) == 0
    dice.require((x != W).all(), apart(u, 1), apart(sorted(h)[1:], 0.1), (best == nearest) == nearest_wins)
    mistakes = {} if nearest_wins else {"That unit is the nearest, but the widths count too.": nearest + 1}
    return Question(
        r"Three units receive the input $\mathbf x = <x>$." + table("Unit", {"Center": W, "Width": sigma}),
        [
            Count("Which unit responds most strongly?", best + 1, mistakes),
            Number("What is its activation?", h[best], activation_mistakes(u[best], sigma[best])),
        ],
        [
            *(
                say(
                    "$u_<j> = <squares> = <u>$, so $h_<j> = <gaussian>$.",
                    j=j + 1,
                    squares=squares(x - W[j]),
                    u=u[j],
                    gaussian=gaussian(u[j], sigma[j]),
                )
                for j in range(3)
            ),
            "Unit <best> responds most strongly."
            if nearest_wins
            else "Unit <best> responds most strongly. Unit <nearest> is nearer, but it is narrower.",
        ],
        dict(x=x, W=W, sigma=sigma),
        dict(best=best + 1, nearest=nearest + 1),
    )


@template(3, "A unit for a group", minutes=5)
def group_unit(dice: Dice) -> Question:
    w, offsets = dice.between(1, 6, shape=2), dice.between(-2, 2, shape=(4, 2))
    offsets[3] = -offsets[:3].sum(axis=0)  # so that the mean is whole
    X, x = w + offsets, w + dice.some_of([-3, -2, -1, 1, 2, 3], 2)
    dice.require(len(set(map(tuple, X))) == 4, abs(offsets).max() <= 3, w[0] != w[1])
    each = (offsets**2).sum(axis=1)
    variance, u = each.sum() / 4, (x - w) @ (x - w)
    sigma, h = variance.sqrt(), (-u / (2 * variance)).exp()
    dice.require(h > SILENT, min(each) > 0)
    width_mistakes = {
        "That is σ². Take its root.": variance,
        "Divide by the number of points, not by one fewer.": (each.sum() / 3).sqrt(),
        "Average the squared distances, not the distances.": np.sqrt(each).sum() / 4,
        "Take the mean of the squared distances, not their sum.": each.sum().sqrt(),
    }
    return Question(
        "One group of a class consists of the points <points>. Build its unit with no training. Its width "
        "is the group's spread: the root mean squared distance from the center.",
        [
            Number("Find the first coordinate of the center.", w[0], {"Divide the sum by 4.": 4 * w[0]}),
            Number(r"Find the width $\sigma$.", sigma, width_mistakes),
            Number(
                r"To what degree is $\mathbf x = <x>$ a member of the group?",
                h,
                activation_mistakes(u, sigma),
            ),
        ],
        [
            r"The center is the mean: $\mathbf w = <total> / 4 = <w>$.",
            "The points differ from it by <offsets>.",
            r"Their squared distances give $\sigma^2 = (<squared_distances>) / 4 = <variance>$, so $\sigma "
            "= <sigma>$.",
            r"The degree of membership is the activation. With $u = <squares> = <u>$, it is $h = \exp(-<u> "
            r"/ (2 \cdot <variance>)) = <h>$.",
        ],
        dict(X=X, x=x),
        dict(
            points=listed(f"${n(point)}$" for point in X),
            total=X.sum(axis=0),
            w=w,
            offsets=listed(f"${n(offset)}$" for offset in offsets),
            squared_distances=added(each),
            variance=variance,
            sigma=sigma,
            squares=squares(x - w),
            u=u,
            h=h,
        ),
    )


@template(3, "Wiring groups to classes", minutes=3)
def wiring(dice: Dice) -> Question:
    classes = np.array(dice.shuffled([1, 1, 2, 2, 3]), dtype=object)
    h = dice.some_of([k / 100 for k in range(5, 70, 5)], 5)
    o = np.array([h[classes == i].sum() for i in (1, 2, 3)])
    winner, loudest = int(o.argmax()), h.argmax()
    dice.require(apart(o, 0.05), classes[loudest] != winner + 1)
    members = h[classes == winner + 1]
    loudest_loses = "The largest output wins, which need not be the class of the most active unit."
    output_mistakes = {
        "An output adds up the activations of all its class's units.": h[loudest],
        "Each weight is 1, so the activations are added, not averaged.": members.sum() / len(members),
    }
    return Question(
        "Three classes are made of five round groups. A network is built from them with no training: one "
        "unit for each group, one output for each class, weights of 0 or 1, and biases of 0. One input "
        "gives these activations." + table("Group", {"Class": classes, "Activation": h}),
        [
            Number("What is the largest output?", o[winner], output_mistakes),
            Count("Which class does the input get?", winner + 1, {loudest_loses: classes[loudest]}),
        ],
        [
            "Each of the 5 units has weight 1 to its own class's output, and 0 to the other two.",
            "So an output is the sum of its class's activations: $o_1 = <sum1> = <o1>$, $o_2 = <sum2> = "
            "<o2>$ and $o_3 = <o3>$.",
            "Class <winner> wins, although the most active unit belongs to class <loudest>.",
        ],
        dict(classes=classes, h=h),
        dict(
            sum1=added(h[classes == 1]),
            o1=o[0],
            sum2=added(h[classes == 2]),
            o2=o[1],
            o3=o[2],
            winner=winner + 1,
            loudest=classes[loudest],
        ),
    )


@template(3, "XOR with a noisy input", minutes=6)
def xor(dice: Dice) -> Question:
    x = dice.some_of([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9], 2)
    sigma = dice.one_of(0.3, 0.4, 0.6, 0.7)
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], dtype=object)
    u = ((x - corners) ** 2).sum(axis=1)
    h = np.array([activation(distance, sigma) for distance in u])
    pairs = [[0, 3], [1, 2]]
    o = [h[pair].sum() for pair in pairs]
    dice.require(x.sum() != 1, apart(o, 0.1), min(o) > SILENT)
    return Question(
        "The four-unit XOR network has units at $(0, 0)$, $(0, 1)$, $(1, 0)$ and $(1, 1)$. Output 1 stands "
        'for "equal bits" and output 2 for "unequal bits". Each unit has weight 1 to the output of its '
        r"own class and 0 to the other, and the biases are 0. Here every width is $\sigma = <sigma>$, and "
        r"the input is $\mathbf x = <x>$.",
        [
            Number(
                say("Find the output $o_<i>$.", i=i + 1),
                o[i],
                {
                    "That is the other output. The units at (0, 0) and (1, 1) drive output 1.": o[1 - i],
                    "The 2 is missing from the exponents: divide by 2σ², not by σ².": (h[pair] ** 2).sum(),
                },
            )
            for i, pair in enumerate(pairs)
        ],
        [
            *(
                say(
                    "For the unit at $<corner>$, $u_<j> = <squares> = <u>$ and $h_<j> = <gaussian>$.",
                    corner=corners[j],
                    j=j + 1,
                    squares=squares(x - corners[j]),
                    u=u[j],
                    gaussian=gaussian(u[j], sigma),
                )
                for j in range(4)
            ),
            "The centers of units 1 and 4 have equal bits: $o_1 = <sum1> = <o1>$.",
            "The centers of units 2 and 3 have unequal bits: $o_2 = <sum2> = <o2>$.",
        ],
        dict(x=x, sigma=sigma),
        dict(sum1=added(h[pairs[0]]), o1=o[0], sum2=added(h[pairs[1]]), o2=o[1]),
    )


@template(9, "A hyperplane and a sphere", minutes=4)
def mlp_unit(dice: Dice) -> Question:
    w, x = dice.some_of([-2, -1, 1, 2], 2), dice.some_of([-1.5, -1, -0.5, 0.5, 1, 1.5], 2)
    bias, sigma = dice.one_of(-1.5, -1, -0.5, 0.5, 1, 1.5), dice.one_of(1.5, 2, 2.5)
    a, u = bias + w @ x, (x - w) @ (x - w)
    g, h = 1 / (1 + (-a).exp()), activation(u, sigma)
    dice.require(0 < abs(a) < 3, h > SILENT, all(x != w))
    logistic_mistakes = {
        "That is the weighted sum. Pass it through g.": a,
        "The bias is missing from the weighted sum.": 1 / (1 + (bias - a).exp()),
        "The exponent in g is −a, not a.": 1 - g,
    }
    far: dict[str, str | None] = {
        "Both tend to 0.": "Only the RBF unit is local. The MLP unit is on throughout a half-space.",
        "Both tend to 1.": "An RBF unit gives 1 at its center, and falls in every direction from there.",
        "The MLP unit tends to 1, and the RBF unit to 0.": None,
        "The MLP unit tends to 0, and the RBF unit to 1.": "Both the weighted sum and the distance grow.",
    }
    return Question(
        r"A hidden unit of an MLP has the weights $\mathbf w = <w>$ and the bias $w_0 = <bias>$. It passes "
        r"its weighted sum $a$ through $g(a) = 1 / (1 + \exp(-a))$. An RBF unit has the same $\mathbf w$ as "
        r"its center, and the width $\sigma = <sigma>$. The input is $\mathbf x = <x>$.",
        [
            Number("What does the MLP unit give?", g, logistic_mistakes),
            Number("What does the RBF unit give?", h, activation_mistakes(u, sigma)),
            Choice(
                r"What do they give at $\mathbf x = c\, \mathbf w$, as the number $c$ grows without limit?",
                dict(dice.shuffled(far.items())),
            ),
        ],
        [
            "The MLP unit takes a weighted sum: $a = <bias> + <products> = <a>$.",
            rf"$g(a) = 1 / (1 + \exp({n(-a)})) = {n(g)}$.",
            "The RBF unit measures a distance: $u = <squares> = <u>$, and $h = <gaussian>$.",
            r"At $c\, \mathbf w$ the sum is $a = <bias> + <slope> c$, which grows, so $g$ tends to 1. The "
            "distance from the center grows too, so $h$ tends to 0.",
        ],
        dict(w=w, x=x, bias=bias, sigma=sigma),
        dict(
            products=products(w, x),
            a=a,
            squares=squares(x - w),
            u=u,
            gaussian=gaussian(u, sigma),
            slope=w @ w,
        ),
    )


TEMPLATES = [one_unit, bump, forward_pass, strongest_unit, group_unit, wiring, xor, mlp_unit]
