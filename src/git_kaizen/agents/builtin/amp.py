"""Amp."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(
    Signs(
        emails=["amp@ampcode.com"],
        session_trailers=["Amp-Thread-ID"],
        markers=["AGENT=amp", "AMP_CURRENT_THREAD_ID", "AI_AGENT=amp"],
        session_variables=["AMP_CURRENT_THREAD_ID", "AGENT_THREAD_ID"],
    )
)
