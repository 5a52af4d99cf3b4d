"""The last import of the process that all answers are forked from. What it does, none has to do again."""

import gc

from rbflib.teaching.language import languages, speaking, translated
from tools.grade.inside import in_ipython

in_ipython()
for language in languages():  # the catalogs hold solutions too, so the sandbox will not let them be read
    with speaking(language):
        translated("")
gc.freeze()  # or a collection in an answer's process would copy all the pages that it shares
