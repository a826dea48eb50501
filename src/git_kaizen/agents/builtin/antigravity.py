"""Google's Antigravity."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(
    Signs(aliases=["google-antigravity"], markers=["ANTIGRAVITY_AGENT=1", "AI_AGENT=antigravity*"])
)
