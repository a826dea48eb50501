"""The agents' signs as the shims were installed with them. On the commit path.

Importing every agent's module would slow each commit, so the signs that a commit needs are saved
beside the shims, as `agent<TAB>column<TAB>value` lines.
"""

from __future__ import annotations

import os

from git_kaizen.agents import checksum_of_agents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.agents.table import AgentTable
    from git_kaizen.git.repository import Repository

# Raise the number when the shims in `hooks/` change. A hook that others call then replaces them.
SHIM_VERSION = f"4-{checksum_of_agents()}"
# In the state folder. The first begins with SHIM_VERSION; the second has what the config adds.
BUILT_IN_MARKS, CONFIGURED_MARKS = "hooks/built-in-marks", "hooks/configured-marks"
COLUMNS = (
    "markers",
    "session_variables",
    "session_prefixes",
    "author_suffixes",
    "fork_of",
    "kept_prefixes",
)


def installed_agents(repo: Repository) -> AgentTable:
    """The built-in agents, with the marks that `init` took from the config."""
    built_in = read_file(os.path.join(repo.state_dir, BUILT_IN_MARKS))
    if not built_in.startswith(f"{SHIM_VERSION}\n"):
        built_in = built_in_marks()
    table: AgentTable = {}
    for line in (built_in + read_file(os.path.join(repo.state_dir, CONFIGURED_MARKS))).split("\n"):
        if line.count("\t") == 2:
            name, column, value = line.split("\t")
            table.setdefault(name, {}).setdefault(column, []).append(value)
    return table


def built_in_marks() -> str:
    from git_kaizen.agents.known import AGENTS

    lines = [SHIM_VERSION]
    for name, agent in AGENTS.items():
        # An agent without such signs is still a tool that KAIZEN_AGENT can name.
        lines.append(f"{name}\taliases\t{name}")
        lines += (f"{name}\t{c}\t{value}" for c in COLUMNS for value in getattr(agent.signs, c))
    return "".join(f"{line}\n" for line in lines)


def read_file(path: str) -> str:
    """Empty if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
