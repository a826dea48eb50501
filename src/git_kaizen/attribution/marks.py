"""The marks that agents leave in a commit's author and message."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from git_kaizen.agents.table import Table
from git_kaizen.attribution.assisted import read_assistant
from git_kaizen.attribution.author import BOT, UNATTRIBUTED, Author
from git_kaizen.attribution.blocks import Mark, models_and_sessions
from git_kaizen.attribution.bots import is_bot
from git_kaizen.git.commits import Commit
from git_kaizen.history.message import Message, line_beginnings

_IDENTITY = re.compile(r"([^<>]*)<([^<>]*)>")
_FREE_TEXT_KEYS = ("assisted-by", "ai-assisted-by", "ai-assisted", "generated-by", "made-with")
_BLANK_LINE = re.compile(r"\n[ \t\r]*(?=\n|$)")
# A line that is neither blank nor a trailer. A squashed commit's subject begins with `* `.
_PROSE_LINE = re.compile(r"\n[ \t]*(?![A-Z][\w-]*: )\S")


class Marks:
    def __init__(self, table: Table) -> None:
        def column(name: str) -> dict[str, str]:
            return {value.lower(): tool for tool, row in table.items() for value in row[name]}

        self._emails, self._trailers = column("emails"), column("session_trailers")
        self._aliases = {_letters(tool): tool for tool in table} | {
            _letters(alias): tool for alias, tool in column("aliases").items()
        }
        self._tool_names = frozenset(self._aliases)
        self._suffixes, self._prefixes = column("author_suffixes"), column("subject_prefixes")
        self._marks = column("message_marks")
        self._urls = column("session_urls")
        self._models = {t: list(map(re.compile, row["model_patterns"])) for t, row in table.items()}
        keys = ["co-authored-by", "agent-logs-url", *_FREE_TEXT_KEYS, *self._trailers]
        self._beginnings = line_beginnings(
            [*(f"{key}:" for key in keys), *self._urls, *self._marks]
        )

    def tool_named(self, name: str) -> str:
        """Our name for what another program calls a tool."""
        return self._aliases.get(_letters(name), name)

    def authors(self, commit: Commit) -> list[Author]:
        """At least one: a commit without an agent's mark is a bot's or unattributed."""
        by_tool: dict[str, list[Mark]] = {}
        for mark in self._find(commit):
            by_tool.setdefault(mark.tool, []).append(mark)
        if not by_tool:
            return [_unmarked(commit.author_name, commit.author_email, self._tool_names)]
        return [
            Author(tool, "commit", tool, model, session)
            for tool, marks in by_tool.items()
            for model, session in models_and_sessions(marks)
        ]

    def _find(self, commit: Commit) -> list[Mark]:
        message = Message(commit.message)
        marks = list(self._identity(commit.author_name, commit.author_email))
        for suffix, tool in self._suffixes.items():
            if commit.author_name.lower().endswith(suffix):
                marks.append(Mark(tool))
        for prefix, tool in self._prefixes.items():
            if message.text[:100].lower().startswith(prefix):
                marks.append(Mark(tool))
        logs = []
        section = paragraph = previous_end = 0
        for start, value, line_start, line_end in message.lines(self._beginnings):
            between = message.body[previous_end : max(line_start - 1, 0)]
            is_after_prose = not previous_end or bool(_PROSE_LINE.search(between))
            section += is_after_prose
            paragraph += is_after_prose or bool(_BLANK_LINE.search(between))
            previous_end = line_end
            if start == "agent-logs-url:":
                logs.append(Mark("", None, _last_part(value), section, paragraph))
            else:
                marks += (Mark(*mark[:3], section, paragraph) for mark in self._read(start, value))
        # `Agent-Logs-Url` names no agent, so its session goes to the first one found.
        return marks + [log._replace(tool=marks[0].tool) for log in logs if marks]

    def _read(self, start: str, value: str) -> Iterator[Mark]:
        key = start.removesuffix(":")
        if key in self._trailers:
            yield Mark(self._trailers[key], None, _last_part(value))
        elif start in self._urls:
            session = start.rpartition("/")[2] + re.split(r"[^\w-]", value)[0]
            yield Mark(self._urls[start], None, session)
        elif start in self._marks:
            yield Mark(self._marks[start])
        elif identity := _IDENTITY.match(value):
            marks = list(self._identity(identity[1].strip(), identity[2]))
            if not marks and key in _FREE_TEXT_KEYS:
                named = read_assistant(identity[1].strip(), self._tool_for)
                marks = [Mark(*named)] if named else []
            yield from marks
        elif key in _FREE_TEXT_KEYS:
            yield from self._free_text(key, value)

    def _identity(self, name: str, email: str) -> Iterator[Mark]:
        if tool := self._emails.get(email.strip().lower()):
            named = read_assistant(name, self._tool_for)
            model = named[1] if named and named[0] == tool else None
            yield Mark(tool, self._model(tool, name) or model)

    def _model(self, tool: str, name: str) -> str | None:
        found = next(filter(None, (p.fullmatch(name) for p in self._models[tool])), None)
        return found[found.lastindex or 0] if found else None

    def _free_text(self, key: str, value: str) -> Iterator[Mark]:
        named = read_assistant(value, self._tool_for)
        # Compilers and code generators write `Generated-by` too.
        if named and (key != "generated-by" or named[0] in self._models):
            yield Mark(*named)
        elif key != "assisted-by" and (tool := self._tool_for(value)):
            yield Mark(tool)
        else:
            yield from (Mark(t, model) for t in self._models if (model := self._model(t, value)))

    def _tool_for(self, name: str) -> str | None:
        """Our name for a tool, also as `Cursor AI` or `OpenAI Codex CLI`."""
        short = re.sub(r"(?i)[ -](?:ai|cli|ide)$", "", name)
        return self._aliases.get(_letters(name)) or self._aliases.get(_letters(short))


@lru_cache(maxsize=4096)
def _unmarked(name: str, email: str, tools: frozenset[str]) -> Author:
    return Author(BOT if is_bot(name, email, tools) else UNATTRIBUTED, "commit")


def _last_part(url: str) -> str:
    return re.split(r"[?#]", url)[0].rstrip("/").rpartition("/")[2]


def _letters(name: str) -> str:
    """The same key for `Claude Code`, `claude-code` and `ClaudeCode`."""
    return re.sub(r"[\s_-]+", "", name.lower())
