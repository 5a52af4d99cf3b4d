"""Playgrounds: pictures to take hold of, which run in the browser and need no kernel.

Each is a pair of files. NAME.js draws it and answers the reader. NAME.py has `play`, which shows it in a
notebook, from a state that Python has worked out.
"""

from rbflib.teaching.playgrounds.page import static_html
from rbflib.teaching.playgrounds.playground import Playground

__all__ = ["Playground", "static_html"]
