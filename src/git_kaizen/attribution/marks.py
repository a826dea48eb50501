"""The marks that agents leave in a commit's author and message."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from git_kaizen.agents.table import Table
from git_kaizen.attribution.author import BOT, UNATTRIBUTED, UNKNOWN, Author
from git_kaizen.git.commits import Commit

_IDENTITY = re.compile(r"([^<>]*)<([^<>]*)>")
_TOOL_AND_MODEL = re.compile(r"([A-Za-z][\w -]*):([A-Za-z0-9][^\s<>]*)(?: [^<>]*)?")
_BOT = re.compile(
    r"\[bot\]|(?:^|[ _.-])(?:ro)?bot(?:$|@)|^github[ -]actions?\b|^actions?@github\.com$"
)
_CLAUDE_SESSION_URL = "https://claude.ai/code/session_"
# Alone in `Assisted-by`, these may well be people.
_GIVEN_NAMES = {"claude", "devin", "jules"}

# A tool, then a model and a session id where the mark has them.
_Mark = tuple[str, str | None, str | None]


class Marks:
    def __init__(self, table: Table) -> None:
        def column(name: str) -> dict[str, str]:
            return {value.lower(): tool for tool, row in table.items() for value in row[name]}

        self._emails, self._trailers = column("emails"), column("session_trailers")
        self._aliases = {_slug(tool): tool for tool in table} | {
            _slug(alias): tool for alias, tool in column("aliases").items()
        }
        self._suffixes, self._prefixes = column("author_suffixes"), column("subject_prefixes")
        self._marks = column("message_marks") | {_CLAUDE_SESSION_URL: "claude"}
        self._models = {t: list(map(re.compile, row["model_patterns"])) for t, row in table.items()}
        keys = ["co-authored-by", "assisted-by", "made-with", "agent-logs-url", *self._trailers]
        starts = [f"{key}:" for key in keys] + list(self._marks)
        # Git's trailer parser reads the last paragraph only, and misses a sixth of these.
        self._line = re.compile(
            rf"\n[^\w\n>]{{0,12}}({'|'.join(map(re.escape, starts))})(.{{0,500}})", re.IGNORECASE
        )

    def tool_named(self, name: str) -> str:
        """Our name for what another program calls a tool."""
        return self._aliases.get(_slug(name), name)

    def authors(self, commit: Commit) -> list[Author]:
        """At least one: a commit without an agent's mark is a bot's or unattributed."""
        models: dict[str, list[str]] = {}
        sessions: dict[str, list[str]] = {}
        for tool, model, session in self._find(commit):
            models.setdefault(tool, []).extend(filter(None, [model]))
            sessions.setdefault(tool, []).extend(filter(None, [session]))
        if not models:
            return [_unmarked(commit.author_name, commit.author_email)]
        return [
            Author(tool, "commit", tool, model, session)
            for tool in models
            for model in _distinct_or_none(models[tool])
            for session in _distinct_or_none(sessions[tool])
        ]

    def _find(self, commit: Commit) -> list[_Mark]:
        own = list(self._identity(commit.author_name, commit.author_email))
        for suffix, tool in self._suffixes.items():
            if commit.author_name.lower().endswith(suffix):
                own.append((tool, None, None))
        for prefix, tool in self._prefixes.items():
            if commit.message[:100].lower().startswith(prefix):
                own.append((tool, None, None))
        logs = []
        for start, rest in self._line.findall(commit.message):
            start, value = start.lower(), rest.strip()
            key, last_part = start.removesuffix(":"), _last_part(value)
            if key == "agent-logs-url":
                logs.append(last_part)
            elif key in self._trailers:
                own.append((self._trailers[key], None, last_part))
            elif start == _CLAUDE_SESSION_URL:
                own.append(("claude", None, "session_" + re.split(r"\W", value)[0]))
            elif start in self._marks:
                own.append((self._marks[start], None, None))
            elif identity := _IDENTITY.match(value):
                own += self._identity(identity[1].strip(), identity[2])
            elif key != "co-authored-by":
                own += self._named_tool(value, may_be_person=key == "assisted-by")
        # `Agent-Logs-Url` names no agent, so its session goes to the first one found.
        return own + [(own[0][0], None, session) for session in logs if own]

    def _identity(self, name: str, email: str) -> Iterator[_Mark]:
        if tool := self._emails.get(email.strip().lower()):
            yield tool, self._model(tool, name), None

    def _model(self, tool: str, name: str) -> str | None:
        found = next(filter(None, (p.fullmatch(name) for p in self._models[tool])), None)
        return found[found.lastindex or 0] if found else None

    def _named_tool(self, value: str, may_be_person: bool) -> Iterator[_Mark]:
        slug = _slug(value)
        if pair := _TOOL_AND_MODEL.fullmatch(value):
            if _slug(pair[1]) in self._aliases or " " not in pair[1]:
                yield self.tool_named(pair[1].lower()), pair[2], None
        elif value.split()[:1] == ["LLM"]:
            yield UNKNOWN, None, None
        elif slug in self._aliases and not (may_be_person and slug in _GIVEN_NAMES):
            yield self._aliases[slug], None, None
        else:
            yield from ((t, model, None) for t in self._models if (model := self._model(t, value)))


@lru_cache(maxsize=4096)
def _unmarked(name: str, email: str) -> Author:
    by_bot = _BOT.search(name.lower()) or _BOT.search(email.lower())
    return Author(BOT if by_bot else UNATTRIBUTED, "commit")


def _distinct_or_none(values: list[str]) -> list[str | None]:
    return list(dict.fromkeys(values)) if values else [None]


def _last_part(url: str) -> str:
    return re.split(r"[?#]", url)[0].rstrip("/").rpartition("/")[2]


def _slug(name: str) -> str:
    return re.sub(r"[\s_]+", "-", name.strip().lower())
