"""An author in JSON. It is apart from the reports' JSON so that `blame` loads no metric."""

from __future__ import annotations

from typing import Any

from git_kaizen.attribution.author import Author


def author_json(author: Author) -> dict[str, Any]:
    return author._asdict() | {"labels": dict(author.labels)}
