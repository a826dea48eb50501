"""What the shims call if the Python that ran `init` is gone and git-kaizen is on PATH."""

from __future__ import annotations

import click

from git_kaizen.capture.hook import main


@click.command(
    hidden=True, add_help_option=False, context_settings={"ignore_unknown_options": True}
)
@click.argument("arguments", nargs=-1, required=True)
def hook(arguments: tuple[str, ...]) -> None:
    main(list(arguments))
