"""Warp's agent, Oz."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(Signs(emails=["agent@warp.dev", "oz-agent@warp.dev"], aliases=["warp-agent"]))
