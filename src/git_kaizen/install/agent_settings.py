"""Putting our handlers into an agent's settings, and taking exactly those out again."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from git_kaizen.agents.agent import HookSettings
from git_kaizen.agents.known import HOOK_SETTINGS
from git_kaizen.errors import BadInput
from git_kaizen.git.hashes import file_name
from git_kaizen.git.repository import Repository
from git_kaizen.install import json_edit
from git_kaizen.store.spool import make_folder, write_atomically
from git_kaizen.text import decode, read_bytes

_HANDLER_MARK = "/kaizen/hooks/agent"


@dataclass(frozen=True)
class Edit:
    """A change to a settings file, saved so that it can be undone.

    Contents are bytes as Latin-1; `before` is None for a new file.
    """

    agent: str
    # From the common git directory, so that the clone can be moved.
    path: str
    before: str | None
    after: str
    new_folders: int

    def file(self, repo: Repository) -> Path:
        return Path(repo.common_dir, self.path).resolve()


def plan_edit(repo: Repository, agent: str, path: Path | None = None) -> Edit:
    """Raises BadInput, with nothing written, if the file cannot take the handlers."""
    path = path or _settings_file(repo, HOOK_SETTINGS[agent])
    before = read_bytes(path) if path.exists() else None
    text = original = decode(before or b"", str(path))
    text = _with_handlers(text if text.strip() else "{}\n", agent, path)
    after = before if before and text == original else _encode(text, before or b"")
    return Edit(
        agent,
        os.path.relpath(path, repo.common_dir),
        None if before is None else before.decode("latin-1"),
        after.decode("latin-1"),
        sum(not folder.exists() for folder in path.parents),
    )


def apply_edit(repo: Repository, edit: Edit) -> None:
    saved = _saved_edits_folder(repo) / f"{file_name(edit.path)}.json"
    if not saved.exists():
        make_folder(repo, str(saved.parent))
        write_atomically(str(saved), json.dumps(asdict(edit)).encode(), 0o600)
    if edit.after != edit.before:
        _write(edit.file(repo), edit.after.encode("latin-1"))
    dialect = HOOK_SETTINGS[edit.agent]
    if dialect.is_personal and repo.attempt("check-ignore", "-q", str(edit.file(repo))).status:
        _exclude(repo, dialect, is_excluded=True)


def applied_edits(repo: Repository) -> list[Edit]:
    edits = []
    for saved in sorted(_saved_edits_folder(repo).glob("*.json")):
        with suppress(ValueError, TypeError, PermissionError):
            edits.append(Edit(**json.loads(saved.read_bytes())))
    return edits


def undo_edits(repo: Repository) -> None:
    for edit in applied_edits(repo):
        if (path := edit.file(repo)).exists() and edit.before != edit.after:
            _undo(edit, path)
    for dialect in HOOK_SETTINGS.values():
        _exclude(repo, dialect, is_excluded=False)
    for saved in _saved_edits_folder(repo).glob("*"):
        saved.unlink()
    with suppress(FileNotFoundError):
        _saved_edits_folder(repo).rmdir()


def _undo(edit: Edit, path: Path) -> None:
    content = read_bytes(path)
    if content != edit.after.encode("latin-1"):
        _write(path, _encode(_without_handlers(decode(content, str(path)), path), content))
    elif edit.before is not None:
        _write(path, edit.before.encode("latin-1"))
    else:
        path.unlink()
        with suppress(OSError):  # Something else lives there by now.
            for folder in path.parents[: edit.new_folders]:
                folder.rmdir()


def _settings_file(repo: Repository, dialect: HookSettings) -> Path:
    if not repo.work_tree:
        raise BadInput("an agent's settings need a work tree", hint="run this in a checkout")
    path = Path(repo.work_tree, dialect.path).resolve()
    if not path.is_relative_to(Path(repo.work_tree).resolve()):
        raise BadInput(
            f"{dialect.path} is a link to {path}, outside the work tree",
            hint="replace the link with a copy, then repeat",
        )
    return path


def _with_handlers(text: str, agent: str, path: Path) -> str:
    dialect, settings = HOOK_SETTINGS[agent], _parse(text, path)
    if not dialect.nested and "version" not in settings:
        text = json_edit.append(text, [], 1, "version")
    if "hooks" not in settings:
        text = json_edit.append(text, [], {}, "hooks")
    for event in dialect.events:
        entries = settings.get("hooks", {}).get(event)
        if event not in settings.get("hooks", {}):
            text = json_edit.append(text, ["hooks"], [_entry(agent, event)], event)
        elif not isinstance(entries, list):
            raise BadInput(f"{path}: `hooks.{event}` is no list", hint="correct it, then repeat")
        elif not _mentions_us(entries):
            text = json_edit.append(text, ["hooks", event], _entry(agent, event))
    return text


def _entry(agent: str, event: str) -> dict[str, Any]:
    """The settings entry for an event. It is silent in a clone where `init` has not run."""
    dialect = HOOK_SETTINGS[agent]
    shim = f'"$(git rev-parse --git-common-dir 2>/dev/null){_HANDLER_MARK}"'
    command = f"sh {shim} {agent} {dialect.events[event]} 2>/dev/null || true"
    handler = dict([("type", "command"), (dialect.command_key, command), dialect.time_limit])
    if not dialect.nested:
        return handler
    if dialect.events[event].endswith("-shell"):
        return {"matcher": dialect.shell_tool, "hooks": [handler]}
    return {"hooks": [handler]}


def _without_handlers(text: str, path: Path) -> str:
    """The text without our handlers, and without containers that hold nothing else."""
    while keys := _first_of_ours(_parse(text, path).get("hooks", {}), ["hooks"]):
        text = json_edit.remove(text, keys)
    return text


def _first_of_ours(value: Any, keys: list[str | int]) -> list[str | int] | None:
    if not _mentions_us(value) or not isinstance(value, dict | list):
        return None
    if _is_only_ours(value):
        return keys
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return next(filter(None, (_first_of_ours(v, [*keys, key]) for key, v in members)), None)


def _is_only_ours(value: Any) -> bool:
    if isinstance(value, dict):
        if "command" in value or "bash" in value:
            return _mentions_us(value)
        value = value["hooks"] if "hooks" in value else list(value.values())
    return isinstance(value, list) and bool(value) and all(map(_is_only_ours, value))


def _mentions_us(value: Any) -> bool:
    return _HANDLER_MARK in json.dumps(value)


def _parse(text: str, path: Path) -> dict[str, Any]:
    try:
        settings = json_edit.parse(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: broken JSON: {error}", hint="correct it, then repeat") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise BadInput(
            f"{path}: the file and its `hooks` must be JSON objects", hint="correct it, then repeat"
        )
    return settings


def _encode(text: str, like: bytes) -> bytes:
    return (text.replace("\n", "\r\n") if b"\r\n" in like else text).encode()


def _write(path: Path, content: bytes) -> None:
    """Settings may hold secrets, so the file keeps its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = path.stat().st_mode & 0o777 if path.exists() else None
    write_atomically(str(path), content, mode or 0o666)
    if mode:
        path.chmod(mode)


def _exclude(repo: Repository, dialect: HookSettings, *, is_excluded: bool) -> None:
    lines = f"\n# git kaizen\n/{dialect.path}\n".encode()
    path = Path(repo.common_dir, "info", "exclude")
    before = read_bytes(path) if path.exists() else b""
    if (after := before.replace(lines, b"") + (lines if is_excluded else b"")) != before:
        _write(path, after)


def _saved_edits_folder(repo: Repository) -> Path:
    return Path(repo.state_dir, "agent-settings")
