"""Augment Code and its CLI, Auggie."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(
    Signs(aliases=["augment-code", "auggie"], markers=["AUGMENT_AGENT=1", "AI_AGENT=augment*"])
)
