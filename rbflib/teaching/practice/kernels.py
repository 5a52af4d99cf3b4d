"""Softmax outputs, margins and kernels by hand: lesson 14."""

from decimal import Decimal

import numpy as np

from rbflib.teaching.practice.dice import Dice
from rbflib.teaching.practice.question import Count, Number, Question, template
from rbflib.teaching.practice.writing import added, gaussian, products, squares, table


@template(14, "Softmax and the log loss", minutes=4)
def softmax_loss(dice: Dice) -> Question:
    o, h = dice.some_of([-1, -0.5, 0, 0.5, 1, 1.5, 2], 3), dice.one_of(0.4, 0.5, 0.6, 0.8)
    powers = np.exp(o)
    P = powers[0] / powers.sum()
    dice.require(P > Decimal("0.2"))  # or the logarithm would magnify a student's rounding
    loss_mistakes = {
        "Use the natural logarithm, ln, not the one to base 10.": -P.log10(),
        "The loss is minus the logarithm, so it is never negative.": P.ln(),
    }
    slope_mistakes = {
        "That is the derivative with respect to the output. Multiply it by the activation.": P - 1,
        "The derivative with respect to an output is P − t, not t − P.": (1 - P) * h,
        "Use the probability, not the linear output.": (o[0] - 1) * h,
    }
    return Question(
        "A network passes three linear outputs through a softmax, and is trained on the log loss. For an "
        r"example of class 1, the linear outputs are $\mathbf o = <o>$, and unit $j$ gives $h_j = <h>$.",
        [
            Number(
                "Find the probability $P_1$.", P, {"Divide by the sum over all three classes.": powers[0]}
            ),
            Number("Find this example's log loss, with the natural logarithm.", -P.ln(), loss_mistakes),
            Number("Find the derivative of that loss with respect to $v_{1j}$.", (P - 1) * h, slope_mistakes),
        ],
        [
            "The exponentials of the outputs are $<powers>$, so $P_1 = <power> / <total> = <P>$.",
            r"Only the true class counts in the loss: $-\ln <P> = <loss>$.",
            r"The derivative is $(P_1 - t_1) h_j = (<P> - 1) \cdot <h> = <slope>$.",
        ],
        dict(o=o, h=h),
        dict(powers=powers, power=powers[0], total=powers.sum(), P=P, loss=-P.ln(), slope=(P - 1) * h),
    )


@template(14, "The margin and the hinge loss", minutes=5)
def hinge_loss(dice: Dice) -> Question:
    theta, bias = dice.some_of([-1, -0.5, 0.5, 1, 1.5], 2), dice.one_of(-1, -0.5, 0.5, 1)
    X, t = (
        dice.between(-2, 3, shape=(3, 2)),
        np.array(dice.shuffled([1, -1, dice.one_of(-1, 1)]), dtype=object),
    )
    C, o = dice.one_of(2, 3, 4), bias + X @ theta
    wrong, inside, outside = sorted(t * o)
    dice.require(-2 < wrong < 0 < inside < 1 < outside)
    losses = np.maximum(0, 1 - t * o)
    length, total = (theta @ theta).sqrt(), losses.sum()
    E = C * total + theta @ theta / 2
    width_mistakes = {
        "That is half the margin, which reaches from o = −1 to o = 1.": 1 / length,
        "Divide by the length of θ, not by its square.": 2 / (theta @ theta),
    }
    loss_mistakes = {
        "An example inside the margin costs something, even on the correct side.": 1 - wrong,
        "An example beyond the margin costs 0. It earns nothing back.": (1 - t * o).sum(),
    }
    error_mistakes = {
        "C multiplies the hinge losses, not the penalty.": total + C * (theta @ theta) / 2,
        "The penalty ½‖θ‖² is missing.": C * total,
    }
    return Question(
        r"A linear support vector machine computes $o = v_0 + \boldsymbol\theta \cdot \mathbf x$, with "
        r"$v_0 = <bias>$ and $\boldsymbol\theta = <theta>$."
        + table("Example", {r"Input $\mathbf x$": X, "Target $t$": t}),
        [
            Number("How wide is the margin, from edge to edge?", 2 / length, width_mistakes),
            Number("Find the sum of the three hinge losses.", total, loss_mistakes),
            Number("Find the whole cost that training minimizes, if $C = <C>$.", E, error_mistakes),
        ],
        [
            r"The margin is the strip $-1 \lt o \lt 1$. Its width is "
            r"$2 / \Vert \boldsymbol\theta \Vert = 2 / \sqrt{<squares>} = <width>$.",
            r"An example's hinge loss is $\max(0, 1 - t o)$. The three add up to $<total>$."
            + table("Example", {"$o$": o, "$t o$": t * o, "Loss": losses}),
            r"The cost is $C$ times that, plus $\frac12 \Vert \boldsymbol\theta \Vert^2$: "
            r"$<C> \cdot <total> + <penalty> = <E>$.",
        ],
        dict(X=X, t=t, theta=theta, bias=bias, C=C),
        dict(squares=squares(theta), width=2 / length, total=total, penalty=theta @ theta / 2, E=E),
    )


@template(14, "From the dual to a network", minutes=4)
def support_vectors(dice: Dice) -> Question:
    C, bias = dice.one_of(2, 3), dice.one_of(-0.4, -0.2, 0.2, 0.4)
    t = np.array(dice.shuffled([1, 1, -1, -1, dice.one_of(-1, 1)]), dtype=object)
    others = [0, C, dice.one_of(0.4, 0.8, 1.5), dice.one_of(0, 0.6, 1.2, float(C))]
    known, k = np.array(dice.shuffled(others), dtype=object), dice.some_of([k / 10 for k in range(1, 10)], 5)
    last = -t[4] * (known @ t[:4])
    dice.require(0 < last < C)
    alpha = np.array([*known, last])
    v, size = alpha * t, int((alpha > 0).sum())
    output_mistakes = {"A weight is α times the target.": bias + alpha @ k, "The bias is missing.": v @ k}
    size_mistakes = {
        "An example with α = 0 gets no unit.": 5,
        "An example with α = C is a support vector too.": size - int((alpha == C).sum()),
    }
    rows = {"Target $t^n$": t, r"$\alpha_n$": [*known, r"$\alpha_5$"], r"$k(\mathbf x, \mathbf x^n)$": k}
    return Question(
        "A support vector machine with $C = <C>$ has been trained on five examples, and its bias is "
        r"$v_0 = <bias>$. The last row gives the kernel's value for each example and a new input "
        r"$\mathbf x$." + table("Example $n$", rows),
        [
            Number(r"Find $\alpha_5$.", last, {"No α is negative. The sign belongs to the target.": -last}),
            Count("The machine is an RBF network. How many units does it need?", size, size_mistakes),
            Number(r"Find its output at $\mathbf x$.", bias + v @ k, output_mistakes),
        ],
        [
            r"The dual requires $\sum_n \alpha_n t^n = 0$. The first four terms add up to $<total>$, so "
            r"$\alpha_5 = <last>$.",
            r"Only the support vectors, with $\alpha_n \gt 0$, become units. There are <size>.",
            r"The weights are $v_n = \alpha_n t^n$, so $o = <bias> + <products> = <o>$.",
        ],
        dict(known=known, t=t, k=k, C=C, bias=bias),
        dict(total=known @ t[:4], last=last, size=size, products=products(v, k), o=bias + v @ k),
    )


@template(14, "The Gaussian's features", minutes=5)
def gaussian_features(dice: Dice) -> Question:
    x, y = dice.some_of([k / 10 for k in range(6, 20)], 2)
    scale = (-(x**2 + y**2) / 2).exp()
    terms = np.array([1, x * y, (x * y) ** 2 / 2])
    partial, whole = scale * terms.sum(), (-((x - y) ** 2) / 2).exp()
    partial_mistakes = {
        "The features start at j = 0.": scale * terms[1:].sum(),
        "Both features are divided by √(j!), so their product is divided by j!.": scale
        * (terms.sum() + terms[2]),
    }
    whole_mistakes = {"The three terms are only the start of the series. Use the kernel itself.": partial}
    dice.require(x * y < 2)
    return Question(
        r"With one input and $\sigma = 1$, the Gaussian kernel has the features "
        r"$z_j(x) = \exp(-x^2 / 2) \, x^j / \sqrt{j!}$, for $j = 0, 1, 2, \dots$ Take $x = <x>$ and "
        "$y = <y>$.",
        [
            Number(
                "Find the sum of $z_j(x) z_j(y)$ over the first three features.", partial, partial_mistakes
            ),
            Number("Find that sum over all the features.", whole, whole_mistakes),
        ],
        [
            r"Each product is $\exp(-(x^2 + y^2) / 2) \, (xy)^j / j!$. The first factor is $<scale>$.",
            r"With $xy = <xy>$, the first three give $<scale> \cdot (<terms>) = <partial>$.",
            r"The whole series is that of $\exp(xy)$, so the sum is the kernel, $\exp(-(x - y)^2 / 2)$.",
            f"$k(x, y) = {gaussian((x - y) ** 2, Decimal(1))}$.",
        ],
        dict(x=x, y=y),
        dict(scale=scale, xy=x * y, terms=added(terms), partial=partial),
    )


TEMPLATES = [softmax_loss, hinge_loss, support_vectors, gaussian_features]
