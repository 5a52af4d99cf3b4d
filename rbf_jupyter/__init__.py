"""A Jupyter Server extension that makes a saved lesson keep its pictures.

An explorer or a playground is a live widget with a still picture behind it. The widget dies with its kernel,
and JupyterLab would then show an error in the picture's place. So only the picture is saved.

Installing the package turns this on, through rbf_jupyter.json. It stands outside rbflib so that a server does
not load scikit-learn.
"""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def keep_pictures(notebook: dict[str, Any]) -> None:
    """Take out each widget that has a still picture, or that covers one. Other widgets stay."""
    for cell in notebook.get("cells", []):
        outputs = cell.get("outputs", [])
        outputs[:] = [output for output in outputs if "has_still" not in output.get("metadata", {})]
        for output in outputs:
            if "alt" in output.get("metadata", {}).get("image/png", {}):
                output["data"].pop(WIDGET_VIEW, None)


def _before_saving(model: dict[str, Any], **_context: Any) -> None:
    if model.get("type") == "notebook" and model.get("content"):
        keep_pictures(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(_before_saving)
