"""Gemini CLI."""

from __future__ import annotations

from git_kaizen.agents.agent import Agent, HookInput, HookSettings, Models, Resuming, Signs
from git_kaizen.agents.headless import Headless
from git_kaizen.agents.spelling import with_dash_after, words_without_effort
from git_kaizen.agents.usage import (
    Fields,
    Reader,
    Tokens,
    Usage,
    counts,
    digest,
    inner,
    main_model,
    moment,
    name_in,
)


class Output(Reader):
    """`gemini -o json` or `stream-json`. A resumed session counts from zero again."""

    usage_words = "candidates", "total_tokens"
    _session: str | None = None

    def knows(self, row: Fields) -> bool:
        if row.get("type") == "init":
            return "session_id" in row and "model" in row
        return isinstance(row.get("stats"), dict) and "models" in row["stats"]

    def read(self, row: Fields) -> list[Usage]:
        if row.get("type") == "init":
            self._session = name_in(row, "session_id")
            return []
        models = inner(row["stats"], "models")
        by_model = {model: self._tokens(inner(models, model)) for model in models}
        tokens, session = Tokens.added(by_model.values()), name_in(row, "session_id")
        part, time = digest([row["stats"], row.get("timestamp")]), moment(row, "timestamp")
        model = main_model(by_model)
        return [
            Usage("gemini", "gemini", session or self._session, tokens, model, None, part, time)
        ]

    @staticmethod
    def _tokens(model: Fields) -> Tokens:
        if "tokens" not in model:
            names = "input_tokens", "cached", "output_tokens", "total_tokens"
            prompt, cached, output, total = counts(model, *names)
            # The stream has thoughts only in its total.
            return Tokens.with_cache_in_input(prompt, cached, 0, max(output, total - prompt))
        more = "cached", "tool", "candidates", "thoughts", "total"
        prompt, fresh, cached, tool, reply, thoughts, _ = counts(
            inner(model, "tokens"), "prompt", "input", *more
        )
        return Tokens.with_cache_in_input(
            (prompt or fresh + cached) + tool, cached, 0, reply + thoughts
        )


def _spell(name: str) -> str:
    return "-".join(words_without_effort(with_dash_after(name, "gemini")))


_OUT_OF_TURNS = 53
_HEADLESS = Headless(
    "gemini --approval-mode=yolo --skip-trust --output-format json",
    credentials=["GEMINI_API_KEY"],
    endpoints=["GOOGLE_GEMINI_BASE_URL"],
    files={
        ".gemini/settings.json": '{"tools": {"exclude": ["google_web_search", "web_fetch"]}, '
        '"security": {"auth": {"selectedType": "gemini-api-key"}}}'
    },
    is_outage=lambda ended: ended.status not in (None, 0, _OUT_OF_TURNS),
)

AGENT = Agent(
    Signs(
        aliases=["gemini-cli"],
        markers=["GEMINI_CLI=1", "AI_AGENT=gemini*"],
        session_variables=["GEMINI_SESSION_ID"],
        # In GitHub Actions its shell and its hooks get few other variables.
        kept_prefixes=["GEMINI_CLI_"],
    ),
    hooks=HookSettings(
        ".gemini/settings.json",
        # It switches git's hooks off, and does not tell its shell the session.
        {
            "SessionStart": "start",
            "SessionEnd": "end",
            "BeforeModel": "model",
            "BeforeTool": "before-shell",
            "AfterTool": "after-shell",
        },
        time_limit=("timeout", 10_000),
        shell_tool="run_shell_command",
        advice="Gemini CLI runs them once you have trusted this folder.",
    ),
    hook_input=HookInput(model=["llm_request.model", "model"]),
    resuming=Resuming(by_id=["--resume", "-r"]),
    output=Output,
    entire_counts_cache_twice=True,
    models=Models("gemini", "google", spell=_spell),
    headless=_HEADLESS,
)
