"""Qwen Code."""

from git_kaizen.agents.agent import Agent, Signs

AGENT = Agent(
    Signs(
        emails=["qwen-coder@alibabacloud.com"],
        aliases=["qwen-code"],
        markers=["QWEN_CODE=1", "AI_AGENT=qwen*"],
        session_variables=["QWEN_CODE_SESSION_ID"],
        fork_of=["gemini"],
    )
)
