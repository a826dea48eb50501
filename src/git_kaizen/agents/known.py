"""Every built-in agent, by name."""

from __future__ import annotations

from importlib import import_module

from git_kaizen.agents import agent_names
from git_kaizen.agents.agent import Agent

AGENTS: dict[str, Agent] = {
    name: import_module(f"git_kaizen.agents.builtin.{name}").AGENT for name in agent_names()
}
# Those for which `init --agent` can install hooks.
HOOK_SETTINGS = {name: agent.hooks for name, agent in AGENTS.items() if agent.hooks}
# Those that a replay can run.
HEADLESS = {name: agent.headless for name, agent in AGENTS.items() if agent.headless}
