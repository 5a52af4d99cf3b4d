"""Imports run one way, estimators know no trainer's class, and the library alone loads no plotting."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import rbflib

PACKAGE = Path(rbflib.__file__).parent
LAYERS = [
    {"_numerics", "_support"},
    {"radial", "network", "datasets"},
    {"methods"},
    {"auto"},
    {"estimators"},
    {""},  # rbflib/__init__.py, which `from rbflib import OLS` needs
    {"teaching", "course", "upgrade"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
FILES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports(source, package):
    """Every import counts: also one inside a function, and one made only for types."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            found |= {name if (name := f"{origin}.{alias.name}") in FILES else origin for alias in node.names}
    return found


IMPORTS = {
    name: imports(path.read_bytes(), name if path.stem == "__init__" else name.rpartition(".")[0])
    for name, path in FILES.items()
}


def height(module):
    return HEIGHT.get(f"{module}.".split(".")[1], 0)  # a new module starts at the bottom


def test_every_form_of_import_is_seen():
    source = (
        "if TYPE_CHECKING:\n  from rbflib import OLS, radial\ndef f():\n  import tools\n  from . import ols"
    )
    assert imports(source, "rbflib.methods") == {"rbflib", "rbflib.radial", "tools", "rbflib.methods.ols"}


def test_no_layer_imports_one_above_it():
    for module, used in IMPORTS.items():
        assert [name for name in used & set(FILES) if height(name) > height(module)] == [], module
        assert "tools" not in {name.split(".")[0] for name in used}, module


def test_no_imports_run_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(FILES)  # a circle raises, and is named


def test_estimators_know_only_the_base_class_and_their_default():
    used = set().union(*(used for module, used in IMPORTS.items() if module.startswith("rbflib.estimators")))
    trainers = {name for name in used if name.startswith(("rbflib.methods", "rbflib.auto"))}
    assert trainers == {"rbflib.methods.trainer", "rbflib.auto"}


@pytest.mark.slow
def test_importing_the_library_loads_no_plotting():
    loaded = "{'matplotlib', 'ipywidgets', 'anywidget'} & set(sys.modules)"
    code = f"import sys, rbflib, rbflib.datasets; print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
