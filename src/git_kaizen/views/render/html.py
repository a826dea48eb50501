"""A document as one HTML file that needs neither a network nor scripts."""

from __future__ import annotations

from jinja2 import Environment, PackageLoader, StrictUndefined

from git_kaizen.views import figures
from git_kaizen.views.document import Document, unabridged, with_code, words
from git_kaizen.views.plain import plain
from git_kaizen.views.render import axes


def render(document: Document, *, full: bool = False) -> str:
    environment = Environment(
        loader=PackageLoader("git_kaizen.views.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.globals |= {"axes": axes, "figures": figures, "full": full}
    environment.filters |= {"unabridged": unabridged, "words": words, "with_code": with_code}
    environment.filters["kind"] = lambda part: type(part).__name__
    return environment.get_template("page.html").render(document=document)
