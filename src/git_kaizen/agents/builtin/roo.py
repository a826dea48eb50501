"""Roo Code."""

from git_kaizen.agents.agent import GITHUB, Agent, Signs

AGENT = Agent(
    Signs(
        emails=[
            "roomote@roocode.com",
            "roomote[bot]" + GITHUB,
            "219738659+roomote[bot]" + GITHUB,
            "219738659+roomote-v0[bot]" + GITHUB,
        ],
        aliases=["roo-code", "roomote"],
    ),
    has_given_name=True,
)
