"""A host for tests: a bare repository, its clones, and git's HTTP backend on loopback."""

import contextlib
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from git_kaizen.sync.on_demand import synchronize
from git_kaizen.sync.remotes import connect

from scratch import Repo, numbered

NOTES = "refs/notes/kaizen"


class Hub(Repo):
    """`seed` is a clone without git kaizen, which also plays the host's merge button."""

    @classmethod
    def start(cls, path, storage="files"):
        hub = cls.create(path, "--bare", storage=storage)
        hub.git("config", "http.receivepack", "true")
        hub.git("config", "uploadpack.allowFilter", "true")
        hub.seed = Repo.create(path.with_suffix(".seed"), storage=storage)
        hub.seed.commit({"app.py": numbered("app", 40)})
        hub.seed.git("remote", "add", "origin", path.as_uri())
        hub.seed.git("push", "-qu", "origin", "main")
        hub.options = ["--ref-format=reftable"] if storage == "reftable" else []
        return hub

    def member(self, name, *options, hooks=False):
        clone = self.clone(self.path.with_name(name), *self.options, *options)
        if hooks:
            clone.init()
        else:
            connect(clone.open(), "origin", push=True)
        return clone

    def hook(self, name, script):
        path = self.path / "hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)


def sync(repo, remote=None, **options):
    return synchronize(repo.open(), remote, **options)


def watch(repo, on=None, session="s"):
    return repo.record("event", on=on, type="watch", session_id=session)["id"]


def ids(repo, kind=None):
    return {record["id"] for record in repo.records(kind)}


class _Backend(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        backend = ["git", "http-backend"]
        answer = subprocess.run(backend, env=os.environ | request, input=body, capture_output=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

    do_POST = do_GET


class AsksForPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="x"\r\n\r\n')


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextlib.contextmanager
def served(hub, handler=_Backend):
    """The hub's URL."""
    with _Server(("127.0.0.1", 0), handler) as server:
        server.root = hub.path.parent
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{hub.path.name}"
        finally:
            server.shutdown()
