"""Where each agent reads its lifecycle hooks from, and in which format."""

from __future__ import annotations

from typing import Any, NamedTuple

HANDLER_MARK = "/kaizen/hooks/agent"
# The most that Codex grants at the end of a session.
_SECONDS = 3


class Dialect(NamedTuple):
    """`events` maps the agent's names to ours. A `nested` event holds groups of handlers."""

    name: str
    path: str
    events: dict[str, str]
    nested: bool
    limit: dict[str, int]
    command_key: str = "command"
    advice: str = ""

    def entry(self, event: str) -> dict[str, Any]:
        """The settings entry for an event. It is silent in a clone where `init` has not run."""
        shim = f'"$(git rev-parse --git-common-dir 2>/dev/null){HANDLER_MARK}"'
        command = f"sh {shim} {self.name} {self.events[event]} 2>/dev/null || true"
        handler = {"type": "command", self.command_key: command, **self.limit}
        if not self.nested:
            return handler
        on_shell = self.events[event].endswith("-shell")
        return (
            {"matcher": "run_shell_command", "hooks": [handler]}
            if on_shell
            else {"hooks": [handler]}
        )


_SESSION = {"SessionStart": "start", "SessionEnd": "end"}
_CAMEL_SESSION = {"sessionStart": "start", "sessionEnd": "end"}

DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect(
            "claude",
            ".claude/settings.local.json",
            {**_SESSION, "Stop": "model", "PermissionDenied": "denial"},
            nested=True,
            limit={"timeout": _SECONDS},
        ),
        Dialect(
            "codex",
            ".codex/hooks.json",
            _SESSION,
            nested=True,
            limit={"timeout": _SECONDS},
            advice="Codex runs them once you have trusted them with its /hooks command.",
        ),
        Dialect(
            "cursor",
            ".cursor/hooks.json",
            {**_CAMEL_SESSION, "postToolUseFailure": "tool-failure"},
            nested=False,
            limit={"timeout": _SECONDS},
        ),
        Dialect(
            "gemini",
            ".gemini/settings.json",
            {
                **_SESSION,
                "BeforeModel": "model",
                "BeforeTool": "before-shell",
                "AfterTool": "after-shell",
            },
            nested=True,
            limit={"timeout": 10_000},
            advice="Gemini CLI runs them once you have trusted this folder.",
        ),
        Dialect(
            "copilot",
            ".github/hooks/git-kaizen.json",
            _CAMEL_SESSION,
            nested=False,
            limit={"timeoutSec": _SECONDS},
            command_key="bash",
        ),
    )
}
