"""`init`, `uninstall` and `doctor`."""

from __future__ import annotations

import click

from git_kaizen.capture.install import Hooks
from git_kaizen.cli.output import say
from git_kaizen.git.repository import Repository


@click.command()
def init() -> None:
    """Install the hooks that record agents' commits."""
    for route in Hooks(Repository()).install():
        say(f"{route.hook}: {route.path}")


@click.command()
def uninstall() -> None:
    """Undo `init`. The records stay."""
    Hooks(Repository()).uninstall()
