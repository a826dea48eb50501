"""Pair the sessions that a message names with their models.

A squashed message holds one block of trailers for each of the commits that it joins.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple


class Mark(NamedTuple):
    """One sign of a tool in a commit. Marks with no prose between them share a `section`."""

    tool: str
    model: str | None = None
    session: str | None = None
    section: int = 0
    paragraph: int = 0


@dataclass
class _Block:
    section: int
    models: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)


Pair = tuple[str | None, str | None]


def models_and_sessions(marks: Iterable[Mark]) -> list[Pair]:
    """The distinct (model, session) pairs of one tool's marks; at least one."""
    blocks = _blocks(marks)
    pairs = [pair for block in blocks for pair in _pair_up(block.models, block.sessions)]
    paired_models, paired_sessions = ({pair[side] for pair in pairs} for side in (0, 1))
    models = [model for block in blocks for model in block.models]
    sessions = _distinct(s for b in blocks for s in b.sessions if s not in paired_sessions)
    # A host's squash moves the co-author lines of all its commits to the end of the message.
    if not pairs and models and sessions and 1 in (len(set(models)), len(sessions)):
        return _pair_up(models, sessions)
    pairs += [(None, session) for session in sessions]
    pairs += [(model, None) for model in models if model not in paired_models]
    return list(dict.fromkeys(pairs)) or [(None, None)]


def _blocks(marks: Iterable[Mark]) -> list[_Block]:
    """A paragraph is a block. One with only sessions joins a neighbour with only models."""
    paragraphs: dict[int, _Block] = {}
    for mark in marks:
        if mark.model or mark.session:
            block = paragraphs.setdefault(mark.paragraph, _Block(mark.section))
            block.models += filter(None, [mark.model])
            block.sessions += filter(None, [mark.session])
    blocks: list[_Block] = []
    for block in paragraphs.values():
        last = blocks[-1] if blocks and blocks[-1].section == block.section else None
        if last and not (last.models and block.models) and not (last.sessions and block.sessions):
            last.models += block.models
            last.sessions += block.sessions
        else:
            blocks.append(block)
    return blocks


def _pair_up(models: list[str], sessions: list[str]) -> list[Pair]:
    if len(set(models)) == 1 or len(set(sessions)) == 1:
        return list(product(_distinct(models), _distinct(sessions)))
    return list(zip(models, sessions, strict=True)) if len(models) == len(sessions) else []


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))
