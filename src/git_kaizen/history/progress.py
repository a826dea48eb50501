"""How a long reading of history tells its progress."""

from __future__ import annotations

from collections.abc import Callable

# Called with the commits read so far, and with how many there are.
Progress = Callable[[int, int], None]
