"""Who is running this process, by its environment. On the commit path."""

from __future__ import annotations

import os

from git_kaizen.capture import hook_state
from git_kaizen.capture.installed import installed_agents, read_file
from git_kaizen.git.hashes import file_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from git_kaizen.agents.table import AgentTable
    from git_kaizen.git.repository import Repository

OWN_VARIABLES = ("KAIZEN_AGENT", "KAIZEN_SESSION", "KAIZEN_MODEL", "KAIZEN_LABELS")
# Set by `run`: the session of the agent that started it.
OUTER_SESSION = "KAIZEN_OUTER_SESSION"
# In the state folder: what agents' own hooks have told about each session.
SESSIONS = "sessions"
_MAX_TEXT = 256
_MAX_ANCESTORS = 32


class Identity:
    """What is unknown is None. `persona` is the name that KAIZEN_AGENT gives."""

    def __init__(
        self,
        persona: str | None,
        flavor: str | None,
        session_id: str | None,
        model: str | None,
        labels: dict[str, str],
        tool_session_id: str | None = None,
    ) -> None:
        self.persona, self.flavor, self.session_id = persona, flavor, session_id
        self.model, self.labels, self.tool_session_id = model, labels, tool_session_id

    @property
    def agent(self) -> str | None:
        return self.persona or self.flavor

    def fields(self) -> dict[str, Any]:
        """The fields of its records. `new_record` leaves out those that are None."""
        return {
            "agent": self.agent,
            "agent_given": True if self.persona else None,
            "session_id": self.session_id,
            "tool_session_id": self.tool_session_id,
            "flavor": self.flavor,
            "model": self.model,
            "labels": self.labels or None,
        }


def identify(repo: Repository, environ: Mapping[str, str] | None = None) -> Identity | None:
    """The agent session that this process runs in; None for a person."""
    table = installed_agents(repo)
    if environ is None:
        environ = _with_stripped_variables(table)
    persona, session, model = (short_text(environ.get(name)) for name in OWN_VARIABLES[:3])
    labels = parse_labels(environ.get("KAIZEN_LABELS", ""))
    flavor = _flavor(table, environ) or (persona if persona in table else None)
    if not (persona or session or model or labels or flavor):
        return None
    tools_own = _session(table[flavor], environ) if flavor in table else None
    session = session or tools_own
    if not session and (shell := hook_state.read(repo, hook_state.SHELL))[:1] == [flavor]:
        session = " ".join(shell[1:])
    if session and not model:
        model = short_text(read_file(session_file(repo, session, "model")))
    if session:
        labels = saved_labels(repo, session) | labels
    # Usage comes under the tool's own id. Under `run`, that of the tool outside it is inherited.
    is_other = tools_own not in (session, environ.get(OUTER_SESSION))
    return Identity(persona, flavor, session, model, labels, tools_own if is_other else None)


def environment(repo: Repository) -> Mapping[str, str]:
    """This process's, with the variables of a `run` that an agent has stripped from it."""
    return _with_stripped_variables(installed_agents(repo))


def with_copies(repo: Repository, variables: Mapping[str, str]) -> dict[str, str]:
    """Each also under a name that the agents which strip variables let through."""
    prefixes = "", *_kept_prefixes(installed_agents(repo))
    return {prefix + name: value for prefix in prefixes for name, value in variables.items()}


def _with_stripped_variables(table: AgentTable) -> Mapping[str, str]:
    if "KAIZEN_RUN" in os.environ or "KAIZEN_AGENT" in os.environ:
        return os.environ
    for prefix in _kept_prefixes(table):
        if f"{prefix}KAIZEN_RUN" in os.environ:
            copies = (name for name in os.environ if name.startswith(f"{prefix}KAIZEN_"))
            return {name.removeprefix(prefix): os.environ[name] for name in copies} | os.environ
    return os.environ


def _kept_prefixes(table: AgentTable) -> list[str]:
    return [prefix for row in table.values() for prefix in row.get("kept_prefixes", ())]


def session_file(repo: Repository, session_id: str, suffix: str) -> str:
    return os.path.join(repo.state_dir, SESSIONS, f"{file_name(session_id)}.{suffix}")


def saved_labels(repo: Repository, session_id: str) -> dict[str, str]:
    return parse_labels(read_file(session_file(repo, session_id, "labels")))


def parse_labels(text: str) -> dict[str, str]:
    """`prompt=v2,arm=b`. A hook cannot refuse, so a pair without key or value is left out."""
    pairs = (map(short_text, part.partition("=")[::2]) for part in text.split(","))
    return {key: value for key, value in pairs if key and value}


def short_text(value: object) -> str | None:
    """A name or an id, cut to a length that no real one has."""
    return value.strip()[:_MAX_TEXT] or None if isinstance(value, str) else None


def _flavor(table: AgentTable, environ: Mapping[str, str]) -> str | None:
    author = environ.get("GIT_AUTHOR_NAME", "")
    for name, row in table.items():
        if author.endswith(tuple(row.get("author_suffixes", ()))):
            return name
    marked = [name for name, row in table.items() if _is_marked(row, environ)]
    if len(marked) > 1:
        marked = _innermost(marked, table)
        origins = {origin for name in marked for origin in table[name].get("fork_of", ())}
        marked = [name for name in marked if name not in origins]
        announced = {"AI_AGENT": environ.get("AI_AGENT", "")}
        marked.sort(key=lambda name: not _is_marked(table[name], announced))
    return marked[0] if marked else _unknown_tool(environ.get("AI_AGENT", ""))


def _is_marked(row: dict[str, list[str]], environ: Mapping[str, str]) -> bool:
    for marker in row.get("markers", ()):
        name, _, wanted = marker.partition("=")
        value = environ.get(name, "")
        if marker.startswith("/"):
            if os.path.exists(marker):
                return True
        elif value and (
            value.startswith(wanted[:-1]) if wanted.endswith("*") else wanted in ("", value)
        ):
            return True
    return False


def _innermost(marked: list[str], table: AgentTable) -> list[str]:
    """Of nested agents, the one whose markers the nearest ancestor process lacks."""
    pid = str(os.getppid())
    for _ in range(_MAX_ANCESTORS):
        variables = read_file(f"/proc/{pid}/environ").split("\0")
        environ = dict(variable.partition("=")[::2] for variable in variables)
        if ended := [name for name in marked if not _is_marked(table[name], environ)]:
            return ended
        pid = "".join(read_file(f"/proc/{pid}/stat").rpartition(")")[2].split()[1:2])
    return marked


def _unknown_tool(announced: str) -> str | None:
    """AI_AGENT holds a tool's name, perhaps followed by `_` or `@` and a version."""
    name = announced.lower().replace("@", "_").partition("_")[0]
    is_name = name.isascii() and name[:1].isalpha() and name.replace("-", "").isalnum()
    is_switch = name in ("true", "false", "yes", "no", "on", "off", "none")
    return short_text(name) if is_name and not is_switch else None


def _session(row: dict[str, list[str]], environ: Mapping[str, str]) -> str | None:
    for source in row.get("session_variables", ()):
        if found := short_text(
            read_file(source) if source.startswith("/") else environ.get(source)
        ):
            for old, _, new in (pair.partition("=") for pair in row.get("session_prefixes", ())):
                if found.startswith(old):
                    return new + found.removeprefix(old)
            return found
    return None
