"""Where a repository is on the web, going by its remote's URL. Credentials are never kept."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from git_kaizen.git.repository import Repository
from git_kaizen.git.transport import remote_urls
from git_kaizen.sync.remotes import choose_remote

_SCP_FORM = re.compile(r"([^/:]+):(?!/?/)(.+)")
_HOST = re.compile(r"[a-z0-9][a-z0-9._-]*")
_WEB_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_COMMIT_PAGES = {
    "github": "commit",
    "gitlab": "-/commit",
    "bitbucket.org": "commits",
    "dev.azure.com": "commit",
}
# Bitbucket Data Center and Gerrit.
_DATA_CENTER = re.compile(r"(?P<context>.+/)?scm/(?P<personal>~)?(?P<owner>[^/]+)/(?P<name>[^/]+)")
_OTHER_SSH_PORTS = (7999, 29418)
_OTHER_HOSTS = re.compile(r"bitbucket|\bstash|gerrit|\breview")
_GERRITS_PATHS = ("a/", "r/", "gerrit/")


class Website(NamedTuple):
    """`project` is like `owner/name`. A commit's page is `commit_pages` followed by its id."""

    project: str
    commit_pages: str | None


def find_website(repo: Repository) -> Website | None:
    remote = choose_remote(repo, None)
    urls = remote_urls(repo, remote) if remote else []
    return parse_website(urls[0]) if urls else None


def commit_pages_of(repo: Repository) -> str | None:
    website = find_website(repo)
    return website.commit_pages if website else None


def parse_website(url: str) -> Website | None:
    scp = _SCP_FORM.fullmatch(url)
    try:
        parts = urlsplit(f"ssh://{scp[1]}/{scp[2]}" if scp else url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    project = unquote(parts.path).strip("/").removesuffix(".git")
    # A password with a raw `/`, `?` or `#` in it would pass for part of the address.
    has_stray_password = "@" in parts.path + parts.query + parts.fragment
    known = parts.scheme in ("http", "https", "ssh", "git", "git+ssh")
    if has_stray_password or not (known and project and _HOST.fullmatch(host)):
        return None
    if host == "ssh.dev.azure.com":
        owner, _, name = project.removeprefix("v3/").rpartition("/")
        host, project = "dev.azure.com", f"{owner}/_git/{name}"
    if parts.scheme in ("http", "https"):
        root = f"{parts.scheme}://{host}" + (f":{port}" if port else "")
    elif re.search(r"\.[a-z]+$", host):
        root = f"https://{_WEB_HOSTS.get(host, host)}"
    else:  # An alias from the user's ssh settings, such as `work` or `github.com-work`.
        return Website(project, None)
    pages = _commit_pages(host, port, project, is_http=parts.scheme.startswith("http"))
    return Website(project, pages and f"{root}/{quote(pages, '/+', errors='replace')}/")


def _commit_pages(host: str, port: int | None, project: str, *, is_http: bool) -> str | None:
    """The path of the pages. None for Gerrit, which has one only for a commit that it reviewed."""
    if host.endswith(".googlesource.com"):
        return None if "-review." in host else f"{project.removeprefix('a/')}/+"
    if pages := next((path for mark, path in _COMMIT_PAGES.items() if mark in host), None):
        return f"{project}/{pages}"
    if is_http and (found := _DATA_CENTER.fullmatch(project)):
        owner = (
            f"users/{found['owner']}" if found["personal"] else f"projects/{found['owner'].upper()}"
        )
        return f"{found['context'] or ''}{owner}/repos/{found['name']}/commits"
    # Data Center's ssh address does not tell where its pages are.
    if port in _OTHER_SSH_PORTS or _OTHER_HOSTS.search(host):
        return None
    is_gerrits = "/" not in project or (is_http and project.startswith(_GERRITS_PATHS))
    return None if is_gerrits else f"{project}/commit"
