"""A playground's JavaScript as one text, since a page that is opened from a disk can import nothing."""

import json
import re
from pathlib import Path
from typing import Any

from rbflib.teaching.language import SCRIPT_PHRASE, current_language, say, translated

FOLDER = Path(__file__).parent
IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:async function|function|const|class) (\w+))", re.MULTILINE)


def translated_script(source: str) -> str:
    """Return JavaScript with each `phrase("...")` and `later("...")` in the current language."""

    def in_place(call: re.Match[str]) -> str:
        english = json.loads(call[2])
        return call[0] if (theirs := translated(english)) == english else call[1] + _literal(theirs)

    source = source.replace('const LANGUAGE = "en"', f"const LANGUAGE = {_literal(current_language())}")
    return SCRIPT_PHRASE.sub(in_place, source)


def linked(*names: str) -> str:
    """Return a script that puts the exports of each NAME.js, and of all it imports, in `modules.NAME`."""
    scripts: dict[str, str] = {}

    def add(name: str) -> None:
        source = translated_script((FOLDER / f"{name}.js").read_text(encoding="utf-8"))
        for _, needed in IMPORT.findall(source):
            add(needed)
        body = EXPORT.sub("", IMPORT.sub(r"const \1 = modules.\2;", source))
        scripts[name] = (
            f"modules.{name} = (() => {{\n{body}return {{{', '.join(EXPORT.findall(source))}}};\n}})();"
        )

    for name in names:
        add(name)
    return "\n".join(['"use strict";', "const modules = {};", *scripts.values()])


def script(name: str, part: str) -> str:
    """Return a script that defines `playground`, its `css`, and `modules.PART`."""
    if not (name.isidentifier() and all((FOLDER / f"{name}.{kind}").is_file() for kind in ("js", "py"))):
        raise ValueError(f"There is no playground called {name!r}.")
    css = (FOLDER / "style.css").read_text(encoding="utf-8")
    return f"{linked(part, name)}\nconst css = {_literal(css)}, playground = modules.{name}.playground;"


def _literal(value: Any) -> str:
    return json.dumps(value, allow_nan=False).replace("<", "\\u003c")  # or a text could end the script


def widget_module(name: str) -> str:
    """Return the playground as a module for anywidget."""
    return f"{script(name, 'notebook')}\nexport default modules.notebook.widget(playground, css);"


def static_html(name: str, state: dict[str, Any], alt: str = "") -> str:
    """Return the playground as a piece of a UTF-8 web page, which needs no other file and no kernel.

    Its outer element keeps the reader's last change as the property `state`.
    """
    alt = alt or say("A picture that you can change.")
    return f"""<div class="rbf-playground-holder"><script>(() => {{
{script(name, "stage")}
const holder = document.currentScript.parentElement, tell = (state) => {{ holder.state = state; }};
tell({_literal(state)});
modules.stage.mount(holder, playground, {{ css, alt: {_literal(alt)}, start: holder.state, tell }});
}})();</script></div>"""
