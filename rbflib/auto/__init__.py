"""The automatic trainer (lesson 10). It minimizes one cost: -log p(targets | settings) - log p(settings).

prepare.py    rows become examples in standard units, with copies merged; mistakes.py sets wrong targets aside
evidence.py   the model, the priors on its settings, and the cost
search.py     a ladder of starts, and descent on the cost
posterior.py  the network that those settings imply, with as many units as the cost will pay for
band.py       its error bars
"""

from rbflib.auto.trainer import Auto, CandidateStep

__all__ = ["Auto", "CandidateStep"]
