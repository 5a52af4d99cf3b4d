"""A lesson's checks of its own text. A student's edit may overtake one, and must not lose the later cells."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rbflib.teaching.language import later, say

STRICT = "RBF_STRICT_CLAIMS"  # the environment variable by which `refresh` and the tests make a claim raise

FALSE = later("This is not true of your run: <sentence>")
UNCHECKED = later("This could not be checked in your run: <sentence>\nThe check stopped with <error>")
ADVICE = later(
    "The text describes the lesson's original numbers and code. If you changed any, that may be the reason.\n"
    "If you did not, restart the kernel and run all cells."
)


@contextmanager
def claim(sentence: str) -> Iterator[None]:
    """Hold `sentence` by the asserts in the block. If they fail, say so, and let the notebook go on."""
    try:
        yield
    except Exception as error:
        if os.environ.get(STRICT):
            error.add_note(f"The lesson claims: {sentence}")
            raise
        verdict = FALSE if isinstance(error, AssertionError) else UNCHECKED
        print(say(verdict, sentence=sentence, error=repr(error)), say(ADVICE), sep="\n", file=sys.stderr)
