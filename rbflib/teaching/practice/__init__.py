"""Questions on every lesson, drawn afresh from templates: for practice, papers and Moodle."""

from rbflib.teaching.practice.notebook import Practice, ask, topics

__all__ = ["Practice", "ask", "topics"]
