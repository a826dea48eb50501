"""An agent's written memory, in `.kaizen/agents/AGENT/`."""

from __future__ import annotations

import os
from pathlib import Path

from git_kaizen.errors import BadInput
from git_kaizen.executions.folder import (
    EXECUTIONS_FILE,
    METRICS_PATH,
    ignore_all_in,
    is_inside,
    make_inside,
)
from git_kaizen.git.repository import Repository
from git_kaizen.text import read_text

AGENTS_PATH = ".kaizen/agents"
MEMORY_FILE = "memory.md"
_TEMPLATE = """\
# Memory of {agent}

## Project context

## What works

## What to avoid

## Open threads
"""


def create_memory(repo: Repository, agent: str, *, metrics: bool) -> dict[str, bool]:
    """Create the agent's missing files. Returns each path, and whether it is new."""
    if not repo.work_tree:
        raise BadInput("a bare repository has no place for memory", hint="run this in a clone")
    root = Path(repo.work_tree)
    templates = {f"{AGENTS_PATH}/{agent}/{MEMORY_FILE}": _TEMPLATE.format(agent=agent)}
    if metrics:
        templates[f"{METRICS_PATH}/{agent}/{EXECUTIONS_FILE}"] = ""
    created = {}
    for name, text in templates.items():
        path = root / name
        created[name] = not os.path.lexists(path)
        if created[name]:
            # A team that already keeps memories may have chosen to commit them.
            ignored = name.startswith(METRICS_PATH) or not (root / AGENTS_PATH).exists()
            make_inside(root, path.parent)
            if ignored:
                ignore_all_in(path.parents[1])
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    return created


def read_memory(repo: Repository, agent: str) -> str | None:
    """`memory.md`, then the folder's other Markdown files. None if there are none."""
    if not repo.work_tree:
        return None
    root = Path(repo.work_tree)
    pages = [p for p in (root / AGENTS_PATH / agent).glob("*.md") if p.is_file()]
    pages.sort(key=lambda page: (page.name != MEMORY_FILE, page.name))
    for page in pages:
        if not is_inside(root, page):
            raise BadInput(
                f"{page} is reached through a symbolic link", hint="replace the link with a copy"
            )
    return "\n\n".join(read_text(page).strip() for page in pages) if pages else None
