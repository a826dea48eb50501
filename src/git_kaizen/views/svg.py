"""Matplotlib figures as inline SVG that takes its colours and its type from the page."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

import matplotlib
import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Drawn as wide as a phone shows it, in CSS pixels; wider screens scale it up.
WIDTH = 340
_POINTS_AN_INCH = 72
SERIES = tuple(f"series-{n}" for n in range(6))
# Matplotlib knows no CSS variables, so it draws with a stand-in for each.
PAINT = {
    name: f"#abcd{n:02x}"
    for n, name in enumerate(("ink", "muted", "rule", "card", "young", "rest", *SERIES))
}
_VARIABLES = {stand_in: f"var(--{name})" for name, stand_in in PAINT.items()}
_FONT = re.compile(r"font(-family|-size)?:[^;]*;? ?")
_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.color": PAINT["ink"],
    "axes.edgecolor": PAINT["rule"],
    "axes.labelcolor": PAINT["muted"],
    "axes.axisbelow": True,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "lines.solid_capstyle": "butt",  # Any other would draw an interval longer than it is.
    "grid.color": PAINT["rule"],
    "grid.linewidth": 0.6,
    "xtick.color": PAINT["muted"],
    "xtick.major.size": 0,
    "xtick.major.pad": 6,
    "ytick.color": PAINT["muted"],
    "ytick.major.size": 0,
    "font.size": 12,
}


class Drawing:
    """Margins are in pixels, from the top clockwise."""

    def __init__(self, height: int, margins: tuple[int, int, int, int]) -> None:
        top, right, bottom, left = margins
        self._figure = Figure(figsize=(WIDTH / _POINTS_AN_INCH, height / _POINTS_AN_INCH))
        inner = (WIDTH - left - right) / WIDTH, (height - top - bottom) / height
        self.axes: Axes = self._figure.add_axes((left / WIDTH, bottom / height, *inner))

    def inline(self, description: str) -> Markup:
        # All of a page's drawings share one space of ids.
        with matplotlib.rc_context({"svg.hashsalt": description}):
            self._figure.savefig(text := io.StringIO(), format="svg", transparent=True)
        root = ElementTree.fromstring(text.getvalue())
        for element in list(root.iter()):
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {k.rpartition("}")[2]: v for k, v in element.items()}
            element[:] = [e for e in element if not e.tag.endswith(("}metadata", "}style"))]
            if element.tag == "g":
                element.attrib.pop("id", None)
            if style := element.get("style"):
                style = re.sub("#[0-9a-f]{6}", lambda c: _VARIABLES.get(c[0], c[0]), style)
                element.set("style", _FONT.sub("", style))
        root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": description}
        return Markup(" ".join(ElementTree.tostring(root, encoding="unicode").split()))


@contextmanager
def drawing(height: int, margins: tuple[int, int, int, int]) -> Iterator[Drawing]:
    """The user's own matplotlib settings do not apply."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser sets the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Drawing(height, margins)
