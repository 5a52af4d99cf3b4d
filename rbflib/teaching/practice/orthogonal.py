"""Orthogonal least squares by hand: lesson 08."""

from decimal import Decimal

import numpy as np

from rbflib.teaching.practice.dice import Dice, Exact, apart
from rbflib.teaching.practice.question import Count, Number, Question, template
from rbflib.teaching.practice.writing import added, n, products, say, squares, table


def _candidates(dice: Dice) -> Exact:
    """Return the 4 × 4 activations of units on a rectangle's corners: true Gaussians, in two decimals."""
    a, b = dice.some_of([0.2, 0.3, 0.4, 0.5, 0.6, 0.7], 2)
    one = Decimal(1)
    return np.kron(np.array([[one, a], [a, one]]), np.array([[one, b], [b, one]]))


def _zero_mean_targets(dice: Dice, count: int) -> Exact:
    t = dice.some_of([-3, -2, -1, 1, 2, 3], count)
    t[-1] = -t[:-1].sum()
    dice.require(0 < abs(t[-1]) <= 4)
    return t


def _share(q: Exact, t: Exact) -> Exact:
    return (q @ t) ** 2 / (q @ q) / (t @ t)


@template(8, "The first center of OLS", minutes=7)
def first_center(dice: Dice) -> Question:
    H, t, mean = _candidates(dice)[:3, :3], _zero_mean_targets(dice, 3), dice.between(1, 4)
    shares = np.array([_share(h, t) for h in H])
    best = int(shares.argmax())
    q, targets = H[best], t + mean
    b = q @ t / (q @ q)
    dice.require(apart(sorted(shares)[1:], 0.05))
    raw = "Subtract the targets' mean first."
    b_mistakes = {
        raw: q @ targets / (q @ q),
        "That is qᵀt. Divide it by qᵀq.": q @ t,
        "Divide by qᵀq, not by its root.": q @ t / (q @ q).sqrt(),
    }
    share_mistakes = {
        raw: _share(q, targets),
        "The factor qᵀq is missing from the ratio.": b**2 / (t @ t),
        "That is the part that stays unexplained.": 1 - shares[best],
    }
    working = {
        r"$\mathbf q^\top \mathbf t$": H @ t,
        r"$\mathbf q^\top \mathbf q$": (H**2).sum(axis=1),
        "Ratio": shares,
    }
    return Question(
        "Orthogonal least squares has three examples, and a candidate unit on each. It takes the mean "
        "target as the bias, and fits what is left. The table gives the targets and each candidate's "
        "activations."
        + table("Example", {"Target": targets, **{say("Candidate <j>", j=j + 1): H[j] for j in range(3)}}),
        [
            Count("Which candidate is taken first?", best + 1),
            Number("Find $b_1$, the best weight for it alone.", b, b_mistakes),
            Number(
                r"Find its error reduction ratio $\varepsilon_1$: its share of the energy, from 0 to 1.",
                shares[best],
                share_mistakes,
            ),
        ],
        [
            r"The mean target is $<mean>$. That leaves $\mathbf t = <t>$, with the energy $\mathbf t^\top "
            r"\mathbf t = <energy>$.",
            r"At the first step $\mathbf q$ is the candidate's own vector of activations, and its ratio is "
            r"$(\mathbf q^\top \mathbf t)^2 / (\mathbf q^\top \mathbf q \cdot \mathbf t^\top \mathbf t)$."
            + table("Candidate", working),
            "Candidate <best> has the largest ratio, and $b_1 = <qt> / <qq> = <b>$.",
        ],
        dict(H=H, targets=targets),
        dict(mean=mean, t=t, energy=t @ t, best=best + 1, qt=q @ t, qq=q @ q, b=b),
    )


@template(8, "Gram-Schmidt and the second ratio", minutes=8)
def gram_schmidt(dice: Dice) -> Question:
    H, t = _candidates(dice), _zero_mean_targets(dice, 4)
    shares = [_share(h, t) for h in H]
    q1 = H[np.argmax(shares)]
    others = np.delete(H, np.argmax(shares), axis=0)
    second_ratios = [_share(h - (q1 @ h) / (q1 @ q1) * q1, t) for h in others]
    dice.require(apart(sorted(shares)[-2:], 0.02), apart(sorted(second_ratios)[-2:], 0.02))
    h2 = others[np.argmax(second_ratios)]
    a = q1 @ h2 / (q1 @ q1)
    q2 = h2 - a * q1
    b = q2 @ t / (q2 @ q2)
    share = b**2 * (q2 @ q2) / (t @ t)
    dice.require(q2 @ q2 > Decimal("0.6"), abs(b) < 4)  # or the division would magnify a student's rounding
    raw = "Use q₂, the orthogonal part of h₂, and not h₂ itself."
    a_mistakes = {
        "That is q₁ᵀh₂. Divide it by q₁ᵀq₁.": q1 @ h2,
        "Divide by q₁ᵀq₁, not by its root.": q1 @ h2 / (q1 @ q1).sqrt(),
    }
    b_mistakes = {
        raw: h2 @ t / (h2 @ h2),
        "That is q₂ᵀt. Divide it by q₂ᵀq₂.": q2 @ t,
        "q₂ᵀq₂ has a term for each of the four examples. Some notes stop at the number of units.": (
            q2 @ t / (q2[:2] @ q2[:2])
        ),
    }
    share_mistakes = {raw: _share(h2, t), "The factor q₂ᵀq₂ is missing from the ratio.": b**2 / (t @ t)}
    return Question(
        r"Orthogonal least squares has four examples, with the centered targets $\mathbf t = <t>$. It has "
        r"chosen first the column $\mathbf h_1 = <q1>$, and then $\mathbf h_2 = <h2>$. Write $H = QA$ by "
        "Gram-Schmidt, with ones on the diagonal of $A$.",
        [
            Number("Find $a_{12}$.", a, a_mistakes),
            Number(r"Find $b_2$, the weight of the orthogonal column $\mathbf q_2$.", b, b_mistakes),
            Number(
                r"Find the second unit's error reduction ratio $\varepsilon_2$, from 0 to 1.",
                share,
                share_mistakes,
            ),
        ],
        [
            r"$\mathbf q_1 = \mathbf h_1$, so $\mathbf q_1^\top \mathbf q_1 = <squares> = <q1q1>$.",
            r"$\mathbf q_1^\top \mathbf h_2 = <products> = <q1h2>$, so $a_{12} = <q1h2> / <q1q1> = <a>$.",
            rf"$\mathbf q_2 = \mathbf h_2 - {n(a)} \mathbf q_1 = {n(q2)}$.",
            r"$\mathbf q_2^\top \mathbf t = <terms> = <q2t>$ and $\mathbf q_2^\top \mathbf q_2 = <q2q2>$, "
            "so $b_2 = <b>$.",
            r"The energy is $\mathbf t^\top \mathbf t = <energy>$, so $\varepsilon_2 = b_2^2\, \mathbf "
            r"q_2^\top \mathbf q_2 / \mathbf t^\top \mathbf t = <square> \cdot <q2q2> / <energy> = "
            "<share>$.",
        ],
        dict(h1=q1, h2=h2, t=t),
        dict(
            q1=q1,
            squares=squares(q1),
            q1q1=q1 @ q1,
            products=products(q1, h2),
            q1h2=q1 @ h2,
            a=a,
            terms=added(q2 * t),
            q2t=q2 @ t,
            q2q2=q2 @ q2,
            b=b,
            energy=t @ t,
            square=squares([b]),
            share=share,
        ),
    )


@template(8, "When OLS stops", minutes=4)
def stopping(dice: Dice) -> Question:
    sizes = np.array(sorted(dice.some_of([0.5, 1.5, 2, 2.5, 3, 4], 4), reverse=True))
    b = sizes * np.array([dice.one_of(-1, 1) for _ in sizes])
    norms = np.array([dice.between(1.5, 3, 0.5), *dice.some_of([0.5, 0.6, 1.5, 2, 2.5], 3)])
    explained, rho = b**2 * norms, dice.between(0.1, 0.3, 0.05)
    energy = explained.sum() // 1 + dice.between(2, 6)
    shares = explained / energy
    left = 1 - np.cumsum(shares)
    size = int((left >= rho).sum()) + 1
    dice.require(size in (2, 3), all(np.diff(shares) < 0), all(apart([rest, rho], 0.02) for rest in left))
    share_mistakes = {
        "The factor qᵀq is missing from the ratio.": b[2] ** 2 / energy,
        "Square b.": abs(b[2]) * norms[2] / energy,
        "Divide by the energy tᵀt.": explained[2],
    }
    return Question(
        r"The targets have the energy $\mathbf t^\top \mathbf t = <energy>$. If it never stopped, orthogonal "
        r"least squares would take these units in turn. Its tolerance is $\rho = <rho>$."
        + table("Step $j$", {"$b_j$": b, r"$\mathbf q_j^\top \mathbf q_j$": norms}),
        [
            Number(
                r"Find the third unit's error reduction ratio $\varepsilon_3$, from 0 to 1.",
                shares[2],
                share_mistakes,
            ),
            Count(
                "With how many units does it stop?",
                size,
                {"The unexplained share is still over ρ.": size - 1},
            ),
            Number(
                "What share of the energy is unexplained then?",
                left[size - 1],
                {"That is the explained share. Subtract it from 1.": 1 - left[size - 1]},
            ),
        ],
        [
            *(
                say(
                    r"$\varepsilon_<j> = <square> \cdot <norm> / <energy> = <share>$, which leaves $<left>$ "
                    "unexplained.",
                    j=j + 1,
                    square=squares([b[j]]),
                    norm=norms[j],
                    energy=energy,
                    share=shares[j],
                    left=left[j],
                )
                for j in range(3)
            ),
            r"The unexplained share first falls under $\rho = <rho>$ at step <size>, so the method stops "
            "with <size> units.",
        ],
        dict(b=b, norms=norms, energy=energy, rho=rho),
        dict(size=size),
    )


@template(8, "Back-substitution", minutes=3)
def back_substitution(dice: Dice) -> Question:
    a12, a13, a23 = dice.some_of([0.2, 0.3, 0.4, 0.5, 0.6, 0.8], 3)
    b = dice.some_of([-3, -2, -1.5, -1, 1, 1.5, 2, 3], 3)
    v2 = b[1] - a23 * b[2]
    v1 = b[0] - a12 * v2 - a13 * b[2]
    same, plus = "b belongs to the columns of Q. Solve Av = b for v.", "That is an entry of Ab. Solve Av = b."
    first_mistakes = {
        same: b[0],
        plus: b[0] + a12 * b[1] + a13 * b[2],
        "Substitute the weight v₂ that you have just found, not b₂.": b[0] - a12 * b[1] - a13 * b[2],
    }
    return Question(
        "Orthogonal least squares has chosen three units, with $H = QA$. The matrix $A$ is unit "
        "upper-triangular, with $a_{12} = <a12>$, $a_{13} = <a13>$ and $a_{23} = <a23>$. The weights "
        r"of the orthogonal columns of $Q$ are $\mathbf b = <b>$.",
        [
            Number("Find the output weight $v_2$.", v2, {same: b[1], plus: b[1] + a23 * b[2]}),
            Number("Find the output weight $v_1$.", v1, first_mistakes),
        ],
        [
            r"Solve $A \mathbf v = \mathbf b$ from the last row up. That row says $v_3 = b_3 = <b3>$.",
            f"$v_2 = b_2 - a_{{23}} v_3 = {n(b[1])} - {products([a23], [b[2]])} = {n(v2)}$.",
            f"$v_1 = b_1 - a_{{12}} v_2 - a_{{13}} v_3 = {n(b[0])} - {products([a12], [v2])} - "
            f"{products([a13], [b[2]])} = {n(v1)}$.",
        ],
        dict(a=np.array([a12, a13, a23]), b=b),
        dict(a12=a12, a13=a13, a23=a23, b3=b[2]),
    )


TEMPLATES = [first_center, gram_schmidt, stopping, back_substitution]
