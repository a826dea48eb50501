"""Where the shims enter Python. On the commit path, started with `python -I -S`.

The shims of every release look for this file and call its `main`.
"""

from __future__ import annotations

import os
import sys

from git_kaizen.capture.installed import SHIM_VERSION
from git_kaizen.errors import KaizenError, Refused
from git_kaizen.git.repository import Repository

PROBE_ANSWER = "git kaizen is listening"
# `hooks/common.sh` knows it too.
_REFUSED_STATUS = 77


def main(arguments: list[str]) -> None:
    """At most one line on stderr. Git goes on, unless it is pushing private records."""
    try:
        repo = Repository()
        try:
            if delay := _handle(repo, *arguments):
                _warn(f"the record waits in the spool: {delay}")
        finally:
            if arguments[0] != "probe" and os.environ.get("KAIZEN_SHIM_VERSION") != SHIM_VERSION:
                from git_kaizen.capture.shims import renew_shims

                renew_shims(repo)
    except Refused as refusal:
        _warn(f"push refused: {refusal}", refusal.hint)
        _stop_push()
    except KaizenError as error:
        _warn(str(error))
    except Exception as error:
        if os.environ.get("KAIZEN_DEBUG"):
            raise
        _warn(f"the {arguments[0]} hook failed: {error!r}")
    except KeyboardInterrupt:
        pass
    os._exit(0)


def _handle(repo: Repository, name: str, *arguments: str) -> KaizenError | None:
    """Each hook imports only what it needs."""
    if name == "post-commit":
        from git_kaizen.capture.post_commit import after_commit

        return after_commit(repo)
    if name == "post-rewrite":
        from git_kaizen.capture.rewrites import after_rewrite

        return after_rewrite(repo, arguments[0], sys.stdin.read())
    if name == "pre-push":
        _publish(repo, arguments)
    elif name == "agent":
        from git_kaizen.capture.lifecycle import handle
        from git_kaizen.text import MAX_LEDGER_BYTES, read_stream

        payload = read_stream(sys.stdin.buffer, "the agent's message", MAX_LEDGER_BYTES)
        handle(repo, arguments[0], arguments[1], payload)
    elif name == "probe":
        print(PROBE_ANSWER, flush=True)
    return None


def _publish(repo: Repository, arguments: tuple[str, ...]) -> None:
    if sys.flags.no_site:
        import site

        site.main()
    from git_kaizen.sync.publish import publish_on_push

    try:
        publish_on_push(repo, arguments, sys.stdin.buffer.read())
    except Refused:
        raise
    except KaizenError as error:
        _warn(f"records not published: {error}", "`git kaizen sync` tries again")


def _stop_push() -> None:
    """An exit status is sure to reach git only from a current shim that git itself has started.

    A script around the shim may drop it, so there git is ended. It has sent nothing yet.
    """
    import signal

    from git_kaizen.git.pushing import running_push

    push = running_push()
    if push and (push.between > 1 or os.environ.get("KAIZEN_SHIM_VERSION") != SHIM_VERSION):
        os.kill(push.pid, signal.SIGTERM)
    else:
        os._exit(_REFUSED_STATUS)


def _warn(cause: str, cure: str = "see `git kaizen doctor`") -> None:
    from contextlib import suppress

    shown = "".join(c if c.isprintable() else " " for c in cause)
    with suppress(OSError):
        os.write(2, f"git kaizen: {shown} ({cure})\n".encode())
