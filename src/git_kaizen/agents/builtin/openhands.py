"""OpenHands."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(
    Signs(
        emails=["openhands@all-hands.dev"],
        markers=["AI_AGENT=openhands*"],
        session_variables=["OPENHANDS_SESSION_ID"],
    )
)
