"""OpenAI's Codex."""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.agents.agent import GITHUB, Agent, HookSettings, InCcusage, Models, Resuming, Signs
from git_kaizen.agents.headless import Headless
from git_kaizen.agents.spelling import with_dash_after, words_without_effort
from git_kaizen.agents.usage import Fields, Reader, Tokens, Usage, amount, counts, inner, name_in


class Output(Reader):
    """`codex exec --json`. Each turn gives the thread's running total, without its subagents'."""

    usage_words = ("turn.completed",)
    _thread: str | None = None
    _has_subagents = False

    def knows(self, row: Fields) -> bool:
        return row.get("type") in ("thread.started", "turn.completed") or _is_subagent_call(row)

    def read(self, row: Fields) -> list[Usage]:
        if row.get("type") == "thread.started":
            self._thread, self._has_subagents = name_in(row, "thread_id"), False
            return []
        if _is_subagent_call(row):
            self._has_subagents = True
            return []
        cache = "cached_input_tokens", "cache_write_input_tokens"
        # Reasoning tokens are among the output tokens.
        found = counts(inner(row, "usage"), "input_tokens", *cache, "output_tokens")
        amount(row["usage"], "reasoning_output_tokens")
        tokens = Tokens.with_cache_in_input(*found)
        return [Usage("codex", "codex", self._thread, tokens, is_incomplete=self._has_subagents)]


def _is_subagent_call(row: Fields) -> bool:
    """Any such call counts: some versions print the wait for a subagent, and not its start."""
    item = row.get("item")
    return isinstance(item, dict) and item.get("type") == "collab_tool_call"


def _spell(name: str) -> str:
    return "-".join(words_without_effort(with_dash_after(name, "gpt")))


def _read_transcript(rows: Sequence[Fields]) -> list[Usage]:
    """It prints usage only when a turn succeeds, but notes it here after every request."""
    totals = (inner(inner(row, "payload"), "info").get("total_token_usage") for row in rows)
    turns = [{"type": "turn.completed", "usage": total} for total in totals if total]
    return Output().read(turns[-1]) if turns else []


_HEADLESS = Headless(
    # It sends no key from the second variable by itself.
    'CODEX_API_KEY="${CODEX_API_KEY:-$OPENAI_API_KEY}" codex exec --json'
    " --dangerously-bypass-approvals-and-sandbox -c web_search=disabled"
    ' ${OPENAI_BASE_URL:+-c "openai_base_url=$OPENAI_BASE_URL"}',
    credentials=["CODEX_API_KEY", "OPENAI_API_KEY"],
    endpoints=["OPENAI_BASE_URL"],
    is_outage=lambda ended: ended.last.get("type") in ("turn.failed", "error"),
    usage_files=".codex/sessions/*/*/*/*.jsonl",
    read_usage_file=_read_transcript,
)

AGENT = Agent(
    Signs(
        emails=["noreply@openai.com", "codex@openai.com"],
        author_emails=["199175422+chatgpt-codex-connector[bot]" + GITHUB],
        aliases=["codex-cli", "codex-cloud", "openai-codex"],
        # OpenAI's skill for publishing a change gives a pull request such a title.
        subject_prefixes=["[codex] "],
        markers=[
            "CODEX_THREAD_ID",
            "CODEX_SESSION_ID",
            "CODEX_VERSION",
            "CODEX_SANDBOX",
            "CODEX_CI",
            "CODEX_INTERNAL_ORIGINATOR_OVERRIDE=codex_web_agent",
            "AI_AGENT=codex*",
        ],
        session_variables=["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
    ),
    hooks=HookSettings(
        ".codex/hooks.json",
        {"SessionStart": "start", "SessionEnd": "end"},
        advice="Codex runs them once you have trusted them with its /hooks command.",
    ),
    resuming=Resuming(by_id=["resume"], latest=["--last"], fork=["fork"]),
    output=Output,
    # It gives the path of a transcript.
    ccusage=InCcusage(id_prefix=r"(?:.*/)?rollout-[\dT-]{19}-"),
    models=Models(r"gpt|o(?=\d)", "openai", spell=_spell),
    headless=_HEADLESS,
)
