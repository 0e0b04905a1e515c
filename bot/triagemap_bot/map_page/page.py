"""Put the map page together as one HTML file that loads nothing."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

from triagemap.model.model import Model
from triagemap_bot.map_page.content import page_content
from triagemap_bot.map_page.masking import Mask

# Joined in this order into one module, so each sees what the earlier ones declare.
SCRIPTS = ("history", "view", "colourings", "search", "plot", "timeline", "pieces", "report", "panel", "main")


def render_page(model: Model, mask: Mask, live: bool = False) -> str:
    """A `live` page asks the routes beside it for searches by meaning and for suggestions."""
    library = f"/*\n{_static('vendor/d3.LICENSE')}*/\n{_static('vendor/d3.min.js')}"
    script = "\n".join(_static(f"{name}.js") for name in SCRIPTS)
    content = page_content(model, mask) | {"live": live}
    policy = [
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'",
        f"script-src {_digest(library)} {_digest(script)}",
        "connect-src 'self'" if live else "connect-src 'none'",
    ]
    return Template(_static("page.html")).substitute(
        policy="; ".join(policy),
        style=_static("page.css"),
        library=library,
        script=script,
        # Without a "<", no title can end the element that holds it.
        content=json.dumps(content, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text("utf-8")


def _digest(script: str) -> str:
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
