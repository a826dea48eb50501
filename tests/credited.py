"""Reading one commit's credit by line, as a report would."""

from git_kaizen.attribution.authorship import Authorship
from git_kaizen.attribution.line_credit import line_credit
from git_kaizen.config import Config
from git_kaizen.git.commits import read_commits
from git_kaizen.git.patches import Request, reading_patches
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.patch import parse_patch
from git_kaizen.store.read import read_records


def credit(scratch, oid, offsets=False):
    """By session, else by agent: its (lines, replaced lines), or its lines' offsets."""
    repo = scratch.open()
    [commit] = read_commits(repo, [oid], "--no-walk")
    with Sandbox(repo) as sandbox:
        authorship = Authorship(repo, sandbox, Config(), read_records(repo), {oid: commit})
        with reading_patches(sandbox, [Request.of_commit(oid, commit.parents)]) as patches:
            delta = parse_patch(next(patches))
    found = {}
    for authors, portion in line_credit(authorship, commit, delta).items():
        lines = sorted(offset for file in portion.lines.values() for offset in file)
        name = "+".join(author.session_id or author.agent for author in authors)
        found[name] = lines if offsets else (len(lines), portion.replaced.total())
    return found
