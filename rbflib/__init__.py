"""Radial basis function networks: one network, and many ways to train it."""

from rbflib.auto import Auto
from rbflib.estimators import RBFClassifier, RBFRegressor
from rbflib.methods import clustering as clustering
from rbflib.methods.grow_prune import GrowPrune
from rbflib.methods.interpolation import Interpolation
from rbflib.methods.joint_gradient import JointGradient
from rbflib.methods.ols import OLS
from rbflib.methods.platt import Platt
from rbflib.methods.size_search import SizeSearch
from rbflib.methods.two_stage import TwoStage
from rbflib.network import RBFNetwork

__all__ = [
    "OLS",
    "Auto",
    "GrowPrune",
    "Interpolation",
    "JointGradient",
    "Platt",
    "RBFClassifier",
    "RBFNetwork",
    "RBFRegressor",
    "SizeSearch",
    "TwoStage",
]
