"""The coding agents that we know: one module each in `builtin/`. On the commit path."""

from __future__ import annotations

import os
import zlib

_FOLDER = os.path.join(os.path.dirname(__file__), "builtin")


def agent_names() -> list[str]:
    """An agent's name is that of its module."""
    files = os.listdir(_FOLDER)
    return sorted(name[:-3] for name in files if name.endswith(".py") and name[0].isalpha())


def checksum_of_agents() -> str:
    """It changes with any agent's module, and is much quicker than importing them."""
    checksum = 0
    for name in agent_names():
        with open(os.path.join(_FOLDER, f"{name}.py"), "rb", buffering=0) as file:
            checksum = zlib.crc32(name.encode() + file.read(), checksum)
    return f"{checksum:08x}"
