"""Many sessions at once, for the tests that need a sample."""

from itertools import count

from git_kaizen.records import encode, new_record, timestamp
from git_kaizen.store.append import append, write_notes
from git_kaizen.store.lock import Lock

from scratch import numbered

_SERIAL = count()


def add_sessions(repo, number, *, wiped=0, idle=0, **who):
    """A minute apart, each with one commit. The first `wiped` are undone, the last `idle` only
    write a note. Gives their ids."""
    tip = repo.git("rev-parse", "--verify", "--quiet", "HEAD", status=None)
    names, times, stream = [f"s{next(_SERIAL)}" for _ in range(number)], [], []

    def commit(change, mark=""):
        repo.now += 60
        parent = f"from {tip}\n" if tip and not stream else ""
        header = f"committer Dev <dev@example.com> {repo.now} +0000\ndata 4\nwork\n"
        stream.append(f"commit refs/heads/main\n{mark}{header}{parent}{change}\n")

    for index, name in enumerate(names):
        path, text = f"{name}.{'md' if index >= number - idle else 'py'}", numbered(name, 6)
        commit(f"M 100644 inline {path}\ndata {len(text)}\n{text}", f"mark :{index + 1}\n")
        stream.append(f"get-mark :{index + 1}\n")
        times.append(repo.now)
    repo.now += 7200
    for name in names[:wiped]:
        commit(f"D {name}.py\n")
    oids = repo.git("fast-import", "--quiet", stdin="".join(stream)).split()
    repo.git("reset", "-q", "--hard")
    who = {"agent": "claude", **who}
    notes = {
        oid: [encode(new_record("commit", timestamp=timestamp(time), session_id=name, **who))]
        for oid, name, time in zip(oids, names, times, strict=True)
    }
    with Lock(opened := repo.open(), 10):
        write_notes(opened, notes)
    return names


def add_records(repo, kind, rows):
    """A second apart, in order."""
    records = []
    for row in rows:
        repo.now += 1
        records.append(new_record(kind, timestamp=timestamp(repo.now), **row))
    assert append(repo.open(), records) is None


def totals(repo, *options):
    return repo.json("report", *options)["totals"]["metrics"]


def fraction(figure):
    return figure["numerator"], figure["denominator"], figure["status"]
