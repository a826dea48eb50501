"""Only `agents/` knows an agent, and one new file there is enough for a new one."""

import ast
import json
import re
import shutil

import pytest

from git_kaizen.agents import agent_names

from published import ROOT

SOURCE = ROOT / "src/git_kaizen"
# The names of agents' files in a work tree, and an example of a Helix Forge id.
ALLOWED = {"history/path_names.py", "executions/helix.py"}
ROBO = """
from git_kaizen.agents.agent import Agent, HookInput, HookSettings, Models, Resuming, Signs
from git_kaizen.agents.usage import Reader, Tokens, Usage


class Output(Reader):
    def knows(self, row):
        return "robo_total" in row

    def read(self, row):
        return [Usage("robo", "robo", row["job"], Tokens(input=row["robo_total"]))]


AGENT = Agent(
    Signs(emails=["robo@example.com"], markers=["ROBO_JOB"], session_variables=["ROBO_JOB"]),
    hooks=HookSettings(".robo/hooks.json", {"Begin": "start"}, context=lambda t, _: {"say": t}),
    hook_input=HookInput(session=["job.id"]),
    resuming=Resuming(fork=["--twin"]),
    output=Output,
    models=Models("cog", spell=lambda name: name.removesuffix("-turbo")),
)
"""


def words_in_code(tree):
    """Of its names and texts. Docstrings and the help of options may give examples."""
    prose = {
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Expr) or (isinstance(node, ast.keyword) and node.arg == "help")
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and node not in prose:
            yield from re.findall(r"(?<![&a-z])[a-z]+", str(node.value).lower())
        for name in filter(None, (getattr(node, key, None) for key in ("id", "attr", "name"))):
            # A database has cursors too.
            yield from set(map(str.lower, re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))) - {
                "cursor"
            }


def test_nothing_outside_the_agents_folder_names_one():
    texts = {path.name: path.read_text().lower() for path in (ROOT / "hooks").iterdir()}
    words = {name: set(re.findall("[a-z]+", text)) for name, text in texts.items()}
    for path in SOURCE.rglob("*.py"):
        name = path.relative_to(SOURCE).as_posix()
        if not name.startswith(("agents/", "demo/")) and name not in ALLOWED:
            words[name] = set(words_in_code(ast.parse(path.read_text())))
    named = {name: found.intersection(agent_names()) for name, found in words.items()}
    assert {name: agents for name, agents in named.items() if agents} == {}


@pytest.fixture
def add_robo(tmp_path, monkeypatch):
    """Runs a copy of the product, and gives the function that adds the agent's file to it."""
    copy = shutil.copytree(SOURCE, tmp_path / "site/git_kaizen")
    shutil.copytree(ROOT / "hooks", copy / "hooks")
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    return lambda: (copy / "agents/builtin/robo.py").write_text(ROBO)


def test_one_file_adds_an_agent_everywhere(repo, add_robo):
    add_robo()
    old = repo.commit(message="x\n\nCo-authored-by: Cog 2 Turbo <robo@example.com>")
    repo.commit(message="x\n\nAssisted-by: Robo (cog-2-turbo)")
    assert repo.json("explain", old)["sessions"][0]["agent"] == "robo"
    assert "cog-2" in [group["name"] for group in repo.json("report", "--by=model")["groups"]]

    repo.init("--agent", "robo", "--brief")
    [group] = json.loads((repo.path / ".robo/hooks.json").read_text())["hooks"]["Begin"]
    started = repo.run("sh", "-c", group["hooks"][0]["command"], stdin='{"job": {"id": "j1"}}')
    assert list(json.loads(started.stdout)) == ["say"]
    repo.git("commit", "--allow-empty", "-m", "x", env={"ROBO_JOB": "j1"})
    said = [(r["kind"], r["flavor"], r["session_id"]) for r in repo.records()]
    assert said == [("session", "robo", "j1"), ("commit", "robo", "j1")]

    script = """echo '{"job": "j2", "robo_total": 7}'"""
    repo.kaizen("run", "helper", "--", "sh", "-c", script, "robo", "--twin", "j1")
    [usage] = repo.records("usage")
    assert (usage["flavor"], usage["tokens"]["input"], usage["forked_from"]) == ("robo", 7, "j1")


def test_installed_hooks_learn_of_a_new_agent_when_one_next_runs(repo, add_robo):
    repo.init()
    add_robo()
    repo.commit(session="s", agent="robo")
    repo.git("commit", "--allow-empty", "-m", "x", env={"ROBO_JOB": "j1"})
    assert [(r["flavor"], r["session_id"]) for r in repo.records()] == [
        ("robo", "s"),
        ("robo", "j1"),
    ]
