"""Carrying a network between raw and standard units."""

import numpy as np

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array
from rbflib.network import RBFNetwork


def to_raw_units(network: RBFNetwork, inputs: Scaling, targets: Scaling) -> RBFNetwork:
    """Return the network that does for raw data what `network` does for standardized data."""
    bias, linear = network.bias * targets.scale + targets.mean, network.linear
    if linear is not None:
        linear = linear * np.outer(inputs.varies / inputs.scale, targets.scale)
        bias -= inputs.mean @ linear
    return network.replace(
        centers=network.centers * inputs.scale + inputs.mean,
        input_scales=inputs.ignoring_constants(_input_scales(network) * inputs.scale),
        weights=network.weights * targets.scale,
        bias=bias,
        linear=linear,
    )


def to_standard_units(network: RBFNetwork, inputs: Scaling, targets: Scaling) -> RBFNetwork:
    """Undo `to_raw_units`."""
    bias, linear = network.bias, network.linear
    if linear is not None:
        bias = bias + inputs.mean @ linear
        linear = linear * np.outer(inputs.scale, 1 / targets.scale)
    return network.replace(
        centers=inputs.standardize(network.centers),
        input_scales=_input_scales(network) / inputs.scale,
        weights=network.weights / targets.scale,
        bias=(bias - targets.mean) / targets.scale,
        linear=linear,
    )


def _input_scales(network: RBFNetwork) -> Array:
    return np.ones(network.n_features) if network.input_scales is None else network.input_scales
