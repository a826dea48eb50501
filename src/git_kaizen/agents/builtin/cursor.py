"""Cursor: its editor and its CLI."""

from git_kaizen.agents.agent import GITHUB, Agent, HookInput, HookSettings, Models, Signs

AGENT = Agent(
    Signs(
        emails=["cursoragent@cursor.com"],
        author_emails=["206951365+cursor[bot]" + GITHUB],
        aliases=["cursor-agent", "cursor-cli"],
        markers=["CURSOR_AGENT=1", "CURSOR_EXTENSION_HOST_ROLE=agent-exec", "AI_AGENT=cursor*"],
        session_variables=["CURSOR_CONVERSATION_ID"],
    ),
    hooks=HookSettings(
        ".cursor/hooks.json",
        {"sessionStart": "start", "sessionEnd": "end", "postToolUseFailure": "tool-failure"},
        nested=False,
        context=lambda brief, _: {"additional_context": brief},
    ),
    hook_input=HookInput(
        session=["conversation_id", "session_id"],
        model=["model_id", "model"],
        is_denial=lambda fields: fields.get("failure_type") == "permission_denied",
        is_sender=lambda fields, _: "cursor_version" in fields or "conversation_id" in fields,
    ),
    models=Models("composer"),
)
