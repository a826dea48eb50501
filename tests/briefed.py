"""Histories that give advice, and sessions that start as an agent starts them."""

import json

from git_kaizen.agents.known import HOOK_SETTINGS

from scratch import HOUR, numbered

CLAUDE = "\n\nCo-Authored-By: Claude <noreply@anthropic.com>"


def start_session(repo, session, agent="claude", env=None, **payload):
    """What the agent's own session-start hook prints."""
    dialect = HOOK_SETTINGS[agent]
    event = next(name for name, ours in dialect.events.items() if ours == "start")
    (entry,) = json.loads((repo.path / dialect.path).read_text())["hooks"][event]
    (handler,) = entry.get("hooks", [entry])
    fields = {"session_id": session, "transcript_path": "log", "source": "startup"} | payload
    done = repo.run("sh", "-c", handler[dialect.command_key], stdin=json.dumps(fields), env=env)
    assert done.stderr == ""
    return done.stdout


class History:
    """Many commits through one `git fast-import`, two hours apart."""

    def __init__(self, repo):
        self.repo, self.files, self.stream = repo, {}, []

    def commit(self, files, message):
        self.repo.now += 2 * HOUR
        self.files |= files
        header = f"commit refs/heads/main\ncommitter Dev <dev@example.com> {self.repo.now} +0000\n"
        self.stream.append(header + _data(message))
        for path, text in files.items():
            self.stream.append(f"M 100644 inline {json.dumps(path)}\n{_data(text)}")

    def work(self, path, lines=6, *, undone=False, subject="Add more"):
        """One commit by Claude, and perhaps a person's revert of it."""
        before = self.files.get(path, "")
        subject = f"{subject} {len(self.stream)}"
        self.commit({path: before + numbered(f"v{len(self.stream)}", lines)}, subject + CLAUDE)
        if undone:
            self.commit({path: before}, f'Revert "{subject}"\n\nIt charged customers twice.')

    def write(self):
        stream = f"reset refs/heads/main\n{self._parent()}" + "".join(self.stream)
        self.repo.git("fast-import", "--quiet", stdin=stream)
        self.repo.git("reset", "-q", "--hard")
        self.stream = []

    def _parent(self):
        tip = self.repo.git("rev-parse", "--verify", "--quiet", "HEAD", status=None)
        return f"from {tip}\n" if tip else ""


def _data(text):
    return f"data {len(text.encode())}\n{text}\n"


def troubled_history(repo, *paths, subject="Add more"):
    """Six of eight commits to each of the paths are undone, and none of 40 others."""
    history = History(repo)
    history.commit({path: numbered(f"base{n}", 30) for n, path in enumerate(paths)}, "Begin")
    for n in range(40):
        history.work(f"lib/calm{n % 4}.py")
        for path in paths if n % 5 == 0 else ():
            history.work(path, undone=n < 30, subject=subject)
    history.write()
