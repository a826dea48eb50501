"""Kilo Code."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(
    Signs(
        aliases=["kilo-code"],
        markers=["KILO=1", "KILO_PID", "AI_AGENT=kilo*"],
        fork_of=["opencode"],
    )
)
