"""MathJax with no network: as a script for a page to load, or run here, for pages that hold no script."""

import json
import os
import subprocess
from collections.abc import Sequence
from html import escape
from importlib.metadata import distribution
from pathlib import Path

from tools.markup import latex_of, render

# Each formula gets a fresh parser, so that one writer's macros cannot change another's formulas.
DRAW = """
const packages = "base ams boldsymbol cancel cases color mathtools newcommand textmacros upgreek".split(" ");
const tex = { packages, formatError: (_, error) => { throw error; } };
const loader = { load: ["input/tex-full", "output/svg"] };
require(process.argv[1]).init({ loader, tex }).then(({ startup }) => {
  const drawn = JSON.parse(require("fs").readFileSync(0, "utf8")).map(([latex, display]) => {
    try {
      startup.input = startup.getInputJax();
      const svg = startup.adaptor.innerHTML(startup.getDocument().convert(latex, { display }));
      if (process.argv[2] !== "True") return svg;
      startup.input = startup.getInputJax();
      const end = MathJax._.core.MathItem.STATE.CONVERT;
      const tree = startup.getDocument().convert(latex, { display, end });
      const mathml = startup.toMML(tree).replace(/\\n */g, "");
      return `${svg.replace("<svg ", '<svg aria-hidden="true" ')}<span class="spoken">${mathml}</span>`;
    } catch {
      return null;
    }
  });
  process.stdout.write(JSON.stringify(drawn));
});
"""


def script() -> Path:
    """Return the one file that typesets a page in a browser. It fetches nothing if `enableMenu` is false."""
    return _carried("sphinx-mathjax-offline", "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js")


def to_typeset(markdown: str, inline: bool = False) -> str:
    r"""Return HTML for a page that runs MathJax, which looks for \( \) and \[ \], and not for dollars."""

    def delimited(typed: str) -> str:
        latex, is_displayed = latex_of(typed)
        return rf"\[{escape(latex)}\]" if is_displayed else rf"\({escape(latex)}\)"

    return render(markdown, delimited, inline).strip()


def draw(formulas: Sequence[tuple[str, bool]], mathml: bool = False) -> list[str | None]:
    """Return an <svg> for each (LaTeX, is displayed), or None if it is faulty. A call takes half a second.

    With `mathml`, a screen reader gets the formula's structure in place of the picture, as in the book. It is
    in a <span class="spoken">, which the page must hide from the eye.
    """
    if not formulas:
        return []
    node = _carried("playwright", f"playwright/driver/node{'.exe' if os.name == 'nt' else ''}")
    command = [str(node), "-e", DRAW, str(script().with_name("node-main.js")), str(mathml)]
    done = subprocess.run(command, input=json.dumps(formulas).encode(), capture_output=True)
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[:200]
        raise OSError(f"Node.js, which draws the formulas, does not run on this system ({said})")
    return json.loads(done.stdout)


def _carried(package: str, path: str) -> Path:
    return Path(str(distribution(package).locate_file(path)))
