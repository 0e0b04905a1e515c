"""One HTML file of sections and plots that works offline and runs no script."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Template
from matplotlib.figure import Figure

from triagemap_training.summary import Section


def render_report(title: str, lead: str, sections: Sequence[Section], plots: Mapping[str, Sequence[Figure]]) -> str:
    """`plots` is keyed by the title of the section that shows them."""
    template: Template = Template(Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True)
    images = {section: list(map(_as_address, figures)) for section, figures in plots.items()}
    return template.render(title=title, lead=lead, sections=sections, plots=images)


def _as_address(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
