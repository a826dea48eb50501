"""Devin."""

from git_kaizen.agents.agent import GITHUB, Agent, Signs

AGENT = Agent(
    Signs(
        emails=["158243242+devin-ai-integration[bot]" + GITHUB],
        aliases=["devin-ai"],
        markers=["/opt/.devin", "AI_AGENT=devin*"],
        session_variables=["/opt/.devin/devin_id"],
    ),
    has_given_name=True,
)
