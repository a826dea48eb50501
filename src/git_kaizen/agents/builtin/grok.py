"""Grok Build."""

from git_kaizen.agents.agent import Agent, HookInput, Models, Signs

AGENT = Agent(
    Signs(
        aliases=["grok-build"],
        # With another value, GROK_AGENT is a person's choice of profile.
        markers=["GROK_AGENT=1", "AI_AGENT=grok*"],
        session_variables=["GROK_SESSION_ID"],
    ),
    hook_input=HookInput(
        session=["sessionId"],
        model=["modelId"],
        tool_call=["toolUseId"],
        is_sender=lambda fields, _: "hookEventName" in fields and "workspaceRoot" in fields,
    ),
    models=Models("grok", "xai"),
)
