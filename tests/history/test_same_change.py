"""Whether two changes are the same, and who wrote the lines of a run of commits."""

from itertools import repeat

from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.follower import LineFollower, line_keys
from git_kaizen.history.same_change.lines import LineSet, net_lines
from git_kaizen.history.same_change.spans import Span, SpanReader

from scratch import numbered


def test_the_digests_in_stored_fingerprints_stay_the_same(repo):
    kept = "".join(f"line {n}\n" for n in range(20))
    base = repo.commit({"old.py": kept, "gone": "x\n", "run": "a\n", "logo": b"\0one"})
    (repo.path / "run").chmod(0o755)
    files = {"old.py": None, "ü new.py": kept + "++ odd\r\nno end", "gone": None, "logo": b"\0two"}
    span = Span(base, repo.commit(files | {"empty": ""}))
    with Sandbox(repo.open()) as sandbox:
        reader = SpanReader(sandbox)
        digests = reader.outlines([span])[span].paths, reader.digests([span])[span]
    assert digests == ("6e3c978dc5b2b1c856ea9a6992c3587e", "2d44ac011e56c58306b5831d08d3d590")


def test_a_squash_has_the_lines_of_its_commits_less_those_that_they_replaced(repo):
    base = repo.commit()
    first = repo.commit({"a.py": numbered("a", 10)})
    second = repo.commit({"a.py": numbered("a", 5) + numbered("b", 5)})
    spans = Span(base, first), Span(first, second), Span(base, second), Span("1" * 40, second)
    with Sandbox(repo.open()) as sandbox:
        *parts, squash = SpanReader(sandbox).deltas(spans).values()
    assert net_lines(parts) == net_lines([squash])
    assert LineSet.of(parts[0]).share_in(LineSet.of(squash)) == 0.5
    assert LineSet.of(parts[0]).likeness(LineSet.of(squash)) == 5 / 15


def test_a_line_that_is_put_back_keeps_its_first_writer():
    follower = LineFollower()
    one, two, three = line_keys(7, [1, 2, 3])
    follower.add_commit(0, [], [one, two, three], repeat("agent"))
    follower.add_commit(1, [one, two], [], repeat("reviewer"))
    follower.add_commit(2, [], [one], repeat("reviewer"))
    assert follower.owners([one, three]) == ["agent", "agent"]
    assert list(follower.replaced()) == [("agent", 1)]


def test_undoing_a_commit_also_undoes_its_picked_copy(repo):
    repo.commit()
    repo.git("switch", "-qc", "side")
    original = repo.commit({"a.py": numbered("a", 10)}, session="a")
    repo.git("switch", "-q", "main")
    repo.commit({"b.py": numbered("b", 10)})
    copy = repo.make("cherry-pick", original)
    repo.make("merge", "-q", "--no-edit", "side")
    repo.revert(original)
    pairs = repo.json("reverts", "--all")["reverts"]
    assert {pair["target"]: pair["copy_of"] for pair in pairs} == {original: None, copy: original}
