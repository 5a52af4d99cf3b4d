"""Pictures, explorers and claims for the lessons. The methods are in the lessons and in rbflib."""

from rbflib.teaching.claims import claim
from rbflib.teaching.diagram import plot_network
from rbflib.teaching.explorer import Explorer, choice, explore, slider
from rbflib.teaching.language import use_language
from rbflib.teaching.plots import (
    plot_bumps,
    plot_classes,
    plot_data,
    plot_field,
    plot_fit,
    plot_regions,
    plot_table,
    plot_units,
)
from rbflib.teaching.style import BLUE, GRAY, GREEN, ORANGE, PINK, RED, SKY, panels, show

__all__ = [
    "BLUE",
    "GRAY",
    "GREEN",
    "ORANGE",
    "PINK",
    "RED",
    "SKY",
    "Explorer",
    "choice",
    "claim",
    "explore",
    "panels",
    "plot_bumps",
    "plot_classes",
    "plot_data",
    "plot_field",
    "plot_fit",
    "plot_network",
    "plot_regions",
    "plot_table",
    "plot_units",
    "show",
    "slider",
    "use_language",
]
