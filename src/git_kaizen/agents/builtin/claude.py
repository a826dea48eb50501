"""Claude Code."""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.agents.agent import GITHUB, Agent, HookSettings, InCcusage, Models, Resuming, Signs
from git_kaizen.agents.headless import Ended, Headless
from git_kaizen.agents.spelling import with_dash_after, words_without_effort
from git_kaizen.agents.usage import (
    Fields,
    InvalidUsage,
    Reader,
    Tokens,
    Usage,
    amount,
    counts,
    inner,
    main_model,
    name_in,
    price,
)

_SIZES = "haiku", "sonnet", "opus", "fable"


class Output(Reader):
    """`claude -p --output-format json` or `stream-json`. Totals run on in a resume or fork."""

    usage_words = "total_cost_usd", "modelUsage"

    def knows(self, row: Fields) -> bool:
        if row.get("type") == "system":
            return "session_id" in row and "subtype" in row
        return "modelUsage" in row or {"total_cost_usd", "usage"} <= row.keys()

    def read(self, row: Fields) -> list[Usage]:
        if row.get("type") == "system":
            return []
        models = inner(row, "modelUsage")
        by_model = self._by_model(models)
        # `usage` leaves out subagents and earlier turns, so it only stands in.
        tokens = Tokens.added(by_model.values()) if models else self._main_loop(row)
        costs = [amount(models[model], "costUSD") for model in models]
        # For a model that it does not know, Claude Code borrows another model's price.
        is_guessed = any(models[model].get("costBasis") == "unknown" for model in models)
        has_free = any(
            cost == 0 and sum(by_model[m]) for m, cost in zip(models, costs, strict=True)
        )
        usd = price(row, "total_cost_usd")
        usd = None if is_guessed or has_free else usd
        session = name_in(row, "session_id")
        model, earlier = main_model(by_model), self._earlier(row, tokens)
        return [Usage("claude", "claude", session, tokens, model, usd, earlier=earlier)]

    def _earlier(self, row: Fields, total: Tokens) -> Tokens | None:
        try:
            added = self._by_model(inner(row, "model_usage_since_last_result"))
            own = Tokens.added(added.values()) if added else self._main_loop(row)
        except InvalidUsage:
            return None
        earlier = Tokens(*(whole - part for whole, part in zip(total, own, strict=True)))
        return earlier if any(earlier) and min(earlier) >= 0 else None

    @staticmethod
    def _by_model(models: Fields) -> dict[str, Tokens]:
        names = "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens"
        return {model: Tokens(*counts(inner(models, model), *names)) for model in models}

    @staticmethod
    def _main_loop(row: Fields) -> Tokens:
        cache = "cache_read_input_tokens", "cache_creation_input_tokens"
        return Tokens(*counts(inner(row, "usage"), "input_tokens", *cache, "output_tokens"))


def _is_its_row(row: Fields, models: Sequence[str]) -> bool:
    return "projectPath" in row or any(name.startswith("claude") for name in models)


def _spell(name: str) -> str:
    """Its size and its version come in either order."""
    words = words_without_effort(
        with_dash_after(name, f"(?:claude-)?(?:claude|{'|'.join(_SIZES)})")
    )
    kept = [word for word in words if word not in ("claude", "max", "1m")]
    versions = [word.removesuffix(".0") for word in kept if word[:1].isdigit()]
    return "-".join(["claude", *(word for word in kept if not word[:1].isdigit()), *versions])


def _is_outage(ended: Ended) -> bool:
    """A time limit may end it while it is still trying again."""
    last = ended.last
    return last.get("terminal_reason") == "api_error" or last.get("subtype") == "api_retry"


_HEADLESS = Headless(
    "claude -p --dangerously-skip-permissions --disallowedTools=WebSearch,WebFetch"
    " --output-format stream-json --verbose",
    credentials=["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN"],
    endpoints=["ANTHROPIC_BASE_URL"],
    env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "IS_SANDBOX": "1"},
    gives_dollars=True,
    budget_option="--max-budget-usd",
    sample_models=["opus", "sonnet"],
    is_outage=_is_outage,
)

AGENT = Agent(
    Signs(
        emails=[
            "noreply@anthropic.com",
            "242468646+claude" + GITHUB,
            "41898282+claude[bot]" + GITHUB,
            "209825114+claude[bot]" + GITHUB,
        ],
        aliases=["claude-code", "claude-web"],
        model_patterns=[
            r"Claude (?:[A-Z][a-z]+ )?\d[^<]*",
            r"(?:Claude )?(?:Opus|Sonnet|Haiku)(?: \d[^<]*)?",
            r"claude-[a-z-]*\d[\w.-]*",
        ],
        session_trailers=["Claude-Session"],
        session_urls=["https://claude.ai/code/session_"],
        # CLAUDECODE is no proof: IDE extensions set it in terminals where a person types.
        markers=[
            "CLAUDE_CODE_CHILD_SESSION=1",
            "CLAUDE_CODE_SESSION_ID",
            "CLAUDE_CODE_REMOTE_SESSION_ID",
            "CLAUDE_CODE_BRIDGE_SESSION_ID",
            "CLAUDE_CODE_REMOTE=true",
            "AI_AGENT=claude*",
        ],
        session_variables=[
            "CLAUDE_CODE_SESSION_ID",
            "CLAUDE_CODE_BRIDGE_SESSION_ID",
            "CLAUDE_CODE_REMOTE_SESSION_ID",
        ],
        session_prefixes=["cse_=session_"],
    ),
    has_given_name=True,
    hooks=HookSettings(
        ".claude/settings.local.json",
        {
            "SessionStart": "start",
            "SessionEnd": "end",
            "Stop": "model",
            "PermissionDenied": "denial",
        },
        # It has git ignore this file only if it creates the file itself.
        is_personal=True,
    ),
    resuming=Resuming(
        by_id=["--resume", "-r"], latest=["--continue", "-c"], fork=["--fork-session"]
    ),
    output=Output,
    ccusage=InCcusage(is_its_row=_is_its_row, worktrees=".claude/worktrees/"),
    models=Models("claude", "anthropic", _SIZES, _spell),
    headless=_HEADLESS,
)
