"""Charm's Crush."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(Signs(emails=["crush@charm.land"]))
