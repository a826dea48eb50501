"""Mistral Vibe."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(Signs(emails=["vibe@mistral.ai"], aliases=["mistral-vibe"]))
