"""`demo`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from git_kaizen.cli.output import json_option, print_json, say
from git_kaizen.demo.files import SUGGESTIONS


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@json_option
def demo(folder: Path, as_json: bool) -> None:
    """Build a synthetic repository to try everything on.

    It has real commits, notes and reverts, all invented. Its history ends a month ago, so that
    the work has matured. DIR must be new or empty. DIR/replay is a second one, with tests and two
    scripted agents.
    """
    from git_kaizen.demo.build import build_demo
    from git_kaizen.demo.replay import REPLAY_COMMAND

    built = build_demo(folder)
    if as_json:
        print_json({**built._asdict(), "synthetic": True})
        return
    say(f"Built a synthetic repository: {built.commits:,} commits, {built.sessions:,} sessions.")
    say("Its figures say nothing about any real agent. Try:")
    say()
    for command in (f"cd {shlex.quote(built.path)}", *SUGGESTIONS, REPLAY_COMMAND):
        say(f"  {command}")
