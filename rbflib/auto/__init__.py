"""The automatic trainer (lesson 10). It minimizes one cost: -log p(targets | settings) - log p(settings).

The settings are the scales, the ridge, the sizes of the kernel's terms, the shape and the number of units.

prepare.py    rows become examples in standard units, with copies merged; mistakes.py sets wrong targets aside
evidence.py   the model, the priors on its settings, and the cost
search.py     a ladder of starts, and descent on the cost, summed over blocks of neighbors
posterior.py  the network that those settings imply, with as many units as the whole table's cost will pay for
noise.py      sizes the error bars of band.py on leave-one-out residuals, which choose nothing else

leave_one_out.py is the lesson's first half, plain ridge regression. Auto does not use it.
"""

from rbflib.auto.trainer import Auto, CandidateStep

__all__ = ["Auto", "CandidateStep"]
