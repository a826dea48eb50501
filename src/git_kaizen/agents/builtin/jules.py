"""Google's Jules."""

from git_kaizen.agents.agent import GITHUB, Agent, Signs

AGENT = Agent(
    Signs(emails=["161369871+google-labs-jules[bot]" + GITHUB], aliases=["google-jules"]),
    has_given_name=True,
)
