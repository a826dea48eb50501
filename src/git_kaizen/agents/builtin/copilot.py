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
    context_for_session_start,
)
from git_kaizen.agents.headless import Ended, Headless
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
    """The CLI and VS Code run Claude's hooks too, and add a time. So does Grok, with a root."""
    return installed_for == "claude" and "timestamp" in fields and "workspaceRoot" not in fields


def _context(brief: str, sent: Fields) -> Fields:
    """VS Code reads the CLI's file, but names the event and takes its answer in Claude's form."""
    is_vs_code = "hook_event_name" in sent or "hookEventName" in sent
    return context_for_session_start(brief, sent) if is_vs_code else {"additionalContext": brief}


def _is_outage(ended: Ended) -> bool:
    errors = [row.get("data") for row in ended.rows if row.get("type") == "session.error"]
    causes = "authentication", "authorization", "quota", "rate_limit"
    return any(isinstance(error, dict) and error.get("errorType") in causes for error in errors)


_HEADLESS = Headless(
    "copilot --allow-all --no-ask-user --no-auto-update --excluded-tools=web_fetch,web_search"
    ' --disable-builtin-mcps --output-format json --usage-output-file "$HOME/usage.json"',
    # Not GH_TOKEN or GITHUB_TOKEN, with which it could read the repository's future.
    credentials=["COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY"],
    endpoints=["COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_TYPE", "COPILOT_OFFLINE"],
    is_outage=_is_outage,
    usage_files="usage.json",
    read_usage_file=lambda rows: [usage for row in rows for usage in Output().read(row)],
)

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
        context=_context,
        tells_model=False,
    ),
    hook_input=HookInput(session=["session_id", "sessionId"], is_sender=_is_sender),
    resuming=Resuming(by_id=["--resume"], latest=["--continue"]),
    output=Output,
    entire_counts_cache_twice=True,
    headless=_HEADLESS,
)
