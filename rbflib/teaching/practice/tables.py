"""Arrays, scores and the preparation of a table: lessons 00 and 11."""

import numpy as np

from rbflib.teaching.practice.dice import Dice
from rbflib.teaching.practice.question import Count, Number, Question, template
from rbflib.teaching.practice.writing import added, squares, table


@template(0, "Residuals and the RMS error", minutes=3)
def rms_error(dice: Dice) -> Question:
    t, e = dice.between(1, 9, shape=4), dice.some_of([-3, -2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2, 3], 4)
    mse = e @ e / 4
    mistakes = {
        "That is the mean of the squares. Take its root.": mse,
        "Average the squares before you take the root. Do not just add them.": (e @ e).sqrt(),
        "Average the squares of the residuals, not their sizes.": abs(e).sum() / 4,
    }
    return Question(
        "A curve has been fitted to four readings. The table gives its height at each."
        + table("Number", {"Reading": t, "Curve": t - e}),
        [
            Number("Find the first residual.", e[0], {"Subtract the curve from the reading.": -e[0]}),
            Number("Find the root mean squared (RMS) error.", mse.sqrt(), mistakes),
        ],
        [
            "A residual is the reading minus the curve." + table("Number", {"Residual": e}),
            "The mean of their squares is $(<squares>) / 4 = <mse>$, and its root is $<rms>$.",
        ],
        dict(t=t, o=t - e),
        dict(squares=squares(e), mse=mse, rms=mse.sqrt()),
    )


@template(0, "Broadcasting", minutes=2)
def broadcasting(dice: Dice) -> Question:
    N, M, d = dice.between(11, 30), dice.between(5, 9), dice.between(2, 4)
    return Question(
        "The array `X` has the shape $(<N>, <d>)$, and `W` has the shape $(<M>, <d>)$. "
        "Let `D = X[:, None] - W`.",
        [
            Count(
                "How many numbers does `D` hold?",
                N * M * d,
                {"That counts the pairs of rows. Each pair has a difference in every column.": N * M},
            ),
            Count(
                "How many numbers does `D.sum(axis=2)` hold?",
                N * M,
                {"Python counts axes from 0, so axis 2 is the last one.": N * d},
            ),
        ],
        [
            "`X[:, None]` has the shape $(<N>, 1, <d>)$. Line it up with $(<M>, <d>)$ from the right.",
            "The axis of length 1 is repeated, so `D` has the shape $(<N>, <M>, <d>)$ and holds <size> "
            "numbers.",
            "Summing over an axis removes it. That leaves the shape $(<N>, <M>)$, with <pairs> numbers.",
        ],
        dict(N=N, M=M, d=d),
        dict(size=N * M * d, pairs=N * M),
    )


@template(11, "Preparing a column", minutes=4)
def prepare_column(dice: Dice) -> Question:
    known, x = dice.some_of(range(1, 15), 3), dice.between(1, 18)
    median = sorted(known)[1]
    column = np.array([*known, median])
    mean = column.sum() / 4
    deviation = ((column - mean) @ (column - mean) / 4).sqrt()
    z = (x - mean) / deviation
    dice.require(deviation > 2, abs(z) < 3)
    with_test = np.array([*column, x]) - (column.sum() + x) / 5
    z_mistakes = {
        "The test row must not help to choose the mean and the deviation.": (
            with_test[4] / (with_test @ with_test / 5).sqrt()
        ),
        "Divide by the standard deviation, not by the variance.": z / deviation,
        "Subtract the mean first.": x / deviation,
    }
    return Question(
        "A pipeline fills the gaps in a column with its median, and then standardizes the column. For "
        "the standard deviation, divide by the number of rows, and not by one fewer. In the one test row, "
        "the column holds $<x>$." + table("Training row", {"Value": [*known, "missing"]}),
        [
            Number("What fills the gap?", median, {"That is the mean. Take the median.": known.sum() / 3}),
            Number("What does the pipeline turn the test row's value into?", z, z_mistakes),
        ],
        [
            "The median of the three known values is $<median>$.",
            "With the gap filled, the training rows have the mean $(<values>) / 4 = <mean>$.",
            r"Their standard deviation is $\sqrt{(<squares>) / 4} = <deviation>$.",
            "The test row is treated with those two numbers: $(<x> - <mean>) / <deviation> = <z>$.",
        ],
        dict(known=known, x=x),
        dict(
            median=median,
            values=added(column),
            mean=mean,
            squares=squares(column - mean),
            deviation=deviation,
            z=z,
        ),
    )


@template(11, "A score beside its baseline", minutes=3)
def confusion_matrix(dice: Dice) -> Question:
    found, missed = dice.between(3, 12), dice.between(3, 12)
    false_alarms, total = dice.between(1, 9), dice.one_of(50, 80, 100)
    quiet = total - found - missed - false_alarms
    accuracy, baseline = (found + quiet) / total, (quiet + false_alarms) / total
    recall = found / (found + missed)
    baseline_mistakes = {
        "Count the rows that truly are in class 1, not those that the network gives to it.": (
            (quiet + missed) / total
        )
    }
    recall_mistakes = {
        "Divide by the rows that truly are in class 2, not by those that the network gives to it.": (
            found / (found + false_alarms)
        )
    }
    rows = {"Truly in class 1": [quiet, false_alarms], "Truly in class 2": [missed, found]}
    return Question(
        "This confusion matrix counts a network's answers on a test set. Give each result as a share, from "
        "0 to 1." + table("Predicted class", rows),
        [
            Number(
                "What share of all rows does the network get right?",
                accuracy,
                {"That is the share of errors.": 1 - accuracy},
            ),
            Number(
                "What share is right if you always guess the commonest class?", baseline, baseline_mistakes
            ),
            Number("What share of class 2 does the network find?", recall, recall_mistakes),
        ],
        [
            "The right answers lie on the diagonal: $(<quiet> + <found>) / <total> = <accuracy>$.",
            "Class 1 is the commonest. The baseline gets $(<quiet> + <false_alarms>) / <total> = "
            "<baseline>$.",
            "The last row of the matrix holds all of class 2: $<found> / (<missed> + <found>) = <recall>$.",
        ],
        dict(quiet=quiet, false_alarms=false_alarms, missed=missed, found=found),
        dict(total=total, accuracy=accuracy, baseline=baseline, recall=recall),
    )


TEMPLATES = [rms_error, broadcasting, prepare_column, confusion_matrix]
