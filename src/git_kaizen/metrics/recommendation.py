"""What to choose, or else the cheapest step that would tell."""

from __future__ import annotations

from typing import Literal, NamedTuple

Action = Literal["prefer", "lean", "either", "test", "record"]
LEAN_CHANCE = 0.9


class Recommendation(NamedTuple):
    """`basis` is the outcome that decided, and `chance` that `choice` is the better in it.

    `next` is a command. The first of the `sentences` gives the decision. `groups` are those
    of a report that they name.
    """

    action: Action
    choice: str | None
    basis: str | None
    sentences: tuple[str, ...]
    chance: float | None = None
    next: str | None = None
    groups: tuple[str, ...] = ()
