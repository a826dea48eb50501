"""What a report left out, and how to overrule that, in two sentences."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from git_kaizen.config import CONFIG_PATH
from git_kaizen.metrics.left_out import LeftOut
from git_kaizen.views import figures

_MOST_NAMED, _LONGEST_PATH = 3, 40


def left_out_text(kinds: Sequence[LeftOut]) -> str:
    """Empty if nothing was. It names a file of each kind before a second one of any."""
    if not kinds:
        return ""
    files = [file for row in zip_longest(*(kind.named for kind in kinds)) for file in row if file]
    named = [f"{_shortened(file.path)} ({file.kind})" for file in files[:_MOST_NAMED]]
    if more := sum([kind.files for kind in kinds]) - len(named):
        named.append(f"{more:,} more")
    lines = figures.plural(sum([kind.lines for kind in kinds]), "line")
    return (
        f"Left out {lines}: {', '.join(named)}. "
        f'To score a file, put `generated_paths: ["!PATH"]` in {CONFIG_PATH}.'
    )


def _shortened(path: str) -> str:
    return path if len(path) <= _LONGEST_PATH else f"...{path[3 - _LONGEST_PATH :]}"
