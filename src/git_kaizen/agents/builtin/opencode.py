"""OpenCode."""

from __future__ import annotations

from git_kaizen.agents.agent import GITHUB, Agent, Resuming, Signs
from git_kaizen.agents.headless import PROVIDER_KEYS, Headless
from git_kaizen.agents.usage import (
    Fields,
    Reader,
    Tokens,
    Usage,
    counts,
    digest,
    inner,
    moment,
    name_in,
    price,
)


class Output(Reader):
    """`opencode run --format json`. Each step gives its own usage; those of a turn are one part.

    The steps of subagents are not printed.
    """

    usage_words = ("step_finish",)

    def __init__(self) -> None:
        self._turns: dict[str | None, Usage] = {}
        self._steps: set[tuple[str | None, str]] = set()
        self._with_subagents: set[str | None] = set()

    def knows(self, row: Fields) -> bool:
        return "sessionID" in row and "part" in row

    def read(self, row: Fields) -> list[Usage]:
        if row.get("type") == "tool_use" and inner(row, "part").get("tool") == "task":
            self._with_subagents.add(name_in(row, "sessionID"))
        if row.get("type") != "step_finish":
            return []
        step, session = inner(row, "part"), name_in(row, "sessionID")
        if step_id := name_in(step, "id"):
            if (session, step_id) in self._steps:
                return []
            self._steps.add((session, step_id))
        counted = inner(step, "tokens")
        fresh, output, reasoning = counts(counted, "input", "output", "reasoning")
        read, write = counts({"read": 0, **inner(counted, "cache")}, "read", "write")
        tokens, usd = Tokens(fresh, read, write, output + reasoning), price(step, "cost")
        part = step_id or digest([counted, row.get("timestamp"), len(self._steps)])
        self._steps.add((session, part))
        turn = Usage(
            "opencode", "opencode", session, tokens, None, usd, part, moment(row, "timestamp")
        )
        if (earlier := self._turns.pop(session, None)) and sum(earlier.tokens):
            is_priced = earlier.usd is not None and (usd is not None or not sum(tokens))
            usd = (earlier.usd or 0) + (usd or 0) if is_priced else None
            tokens = Tokens.added([earlier.tokens, tokens])
            turn = turn._replace(tokens=tokens, usd=usd, part=earlier.part)
        if step.get("reason") != "stop":
            self._turns[session] = turn
        return [turn._replace(is_incomplete=session in self._with_subagents)]


_HEADLESS = Headless(
    "opencode run --auto --format json",
    credentials=[*PROVIDER_KEYS, "OPENCODE_API_KEY"],
    env={
        "OPENCODE_CONFIG_CONTENT": '{"autoupdate": false, "share": "disabled", '
        '"permission": {"webfetch": "deny", "websearch": "deny"}}'
    },
    gives_dollars=True,
    # On a spent quota it may hang without a word.
    is_outage=lambda ended: ended.last.get("type") in (None, "error"),
)

AGENT = Agent(
    Signs(
        emails=["noreply@opencode.ai", "opencode-agent[bot]" + GITHUB],
        markers=["OPENCODE=1", "AI_AGENT=opencode*"],
    ),
    resuming=Resuming(by_id=["--session"], latest=["--continue"], fork=["--fork"]),
    output=Output,
    headless=_HEADLESS,
)
