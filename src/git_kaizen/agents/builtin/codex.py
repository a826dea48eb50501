"""OpenAI's Codex."""

from __future__ import annotations

from git_kaizen.agents.agent import Agent, HookSettings, InCcusage, Models, Resuming, Signs
from git_kaizen.agents.spelling import with_dash_after, words_without_effort
from git_kaizen.agents.usage import Fields, Reader, Tokens, Usage, amount, counts, inner, name_in


class Output(Reader):
    """`codex exec --json`. Each turn gives the thread's running total."""

    usage_words = ("turn.completed",)
    _thread: str | None = None

    def knows(self, row: Fields) -> bool:
        return row.get("type") in ("thread.started", "turn.completed")

    def read(self, row: Fields) -> list[Usage]:
        if row["type"] == "thread.started":
            self._thread = name_in(row, "thread_id")
            return []
        cache = "cached_input_tokens", "cache_write_input_tokens"
        # Reasoning tokens are among the output tokens.
        found = counts(inner(row, "usage"), "input_tokens", *cache, "output_tokens")
        amount(row["usage"], "reasoning_output_tokens")
        return [Usage("codex", "codex", self._thread, Tokens.with_cache_in_input(*found))]


def _spell(name: str) -> str:
    return "-".join(words_without_effort(with_dash_after(name, "gpt")))


AGENT = Agent(
    Signs(
        emails=["noreply@openai.com", "codex@openai.com"],
        aliases=["codex-cli", "codex-cloud", "openai-codex"],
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
)
