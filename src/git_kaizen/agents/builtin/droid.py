"""Factory's Droid."""

from git_kaizen.agents.agent import GITHUB, Agent, Signs

AGENT = Agent(
    Signs(
        emails=["138933559+factory-droid[bot]" + GITHUB],
        aliases=["factory-droid", "factory-ai-droid"],
    )
)
