"""GitHub Copilot: its CLI, its cloud agent and its agent in VS Code."""

from __future__ import annotations

from git_kaizen.agents.agent import (
    GITHUB,
    HOOK_SECONDS,
    Agent,
    HookInput,
    HookSettings,
    Resuming,
    Signs,
)
from git_kaizen.agents.usage import (
    Fields,
    Reader,
    Tokens,
    Usage,
    counts,
    inner,
    main_model,
    moment,
    name_in,
)


class Output(Reader):
    """The file of `copilot --usage-output-file`, with running totals and no session id.

    The id is in the last line of `--output-format json`, which has no tokens.
    """

    file_option = "--usage-output-file"

    def knows(self, row: Fields) -> bool:
        is_event = {"type", "data", "parentId"} <= row.keys()
        return is_event or "modelMetrics" in row or {"sessionId", "exitCode", "usage"} <= row.keys()

    def read(self, row: Fields) -> list[Usage]:
        if "modelMetrics" not in row:
            session = name_in(row, "sessionId")
            return [Usage("copilot", "copilot", session, Tokens())] if session else []
        models = inner(row, "modelMetrics")
        names = "inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"
        by_model = {
            model: Tokens.with_cache_in_input(*counts(inner(inner(models, model), "usage"), *names))
            for model in models
        }
        tokens, session = Tokens.added(by_model.values()), name_in(row, "sessionId")
        time = moment(row, "sessionStartTime")
        return [Usage("copilot", "copilot", session, tokens, main_model(by_model), time=time)]


def _is_sender(fields: Fields, installed_for: str) -> bool:
    """To a hook in Claude's settings it sends Claude's fields, with a time and no transcript."""
    is_like_claudes = installed_for == "claude" and "hookEventName" not in fields
    return is_like_claudes and "timestamp" in fields and "transcript_path" not in fields


AGENT = Agent(
    Signs(
        emails=["223556219+copilot" + GITHUB, "198982749+copilot" + GITHUB],
        aliases=[
            "github-copilot",
            "github-copilot-agent",
            "github-copilot-cli",
            "copilot-cli",
            "copilot-chat",
        ],
        session_trailers=["Copilot-Session"],
        markers=[
            "COPILOT_CLI=1",
            "COPILOT_AGENT_SESSION_ID",
            "COPILOT_AGENT_PROMPT",
            "COPILOT_AGENT=1",
            "AI_AGENT=github-copilot*",
            "AI_AGENT=github_copilot*",
            "AI_AGENT=copilot*",
        ],
        session_variables=["COPILOT_AGENT_SESSION_ID"],
    ),
    hooks=HookSettings(
        ".github/hooks/git-kaizen.json",
        {"sessionStart": "start", "sessionEnd": "end"},
        nested=False,
        time_limit=("timeoutSec", HOOK_SECONDS),
        command_key="bash",
        context=lambda brief: {"additionalContext": brief},
    ),
    hook_input=HookInput(session=["session_id", "sessionId"], is_sender=_is_sender),
    resuming=Resuming(by_id=["--resume"], latest=["--continue"]),
    output=Output,
)
