import os
from collections import Counter

import matplotlib
from hypothesis import settings

from rbflib.teaching.claims import STRICT

matplotlib.use("agg")
os.environ[STRICT] = "1"  # every kernel that a test starts inherits it

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Start with the files that have the most slow tests, so that the quick ones fill the gaps at the end."""
    slow = Counter(item.path for item in items if item.get_closest_marker("slow"))
    items.sort(key=lambda item: -slow[item.path])
