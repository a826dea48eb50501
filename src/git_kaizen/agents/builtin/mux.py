"""Coder's Mux, which has also been called cmux and Xum."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(Signs(aliases=["cmux", "xum"]))
