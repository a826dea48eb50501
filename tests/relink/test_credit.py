"""Which lines of a rewritten commit each session is credited with."""

import json
from collections import Counter

import pytest

from git_kaizen.relink import shares

from hub import Hub, sync
from scratch import numbered

CLAUDE = "Co-Authored-By: Claude <noreply@anthropic.com>"
TEN_OF_FORTY = {"a": (10, 30), "unattributed": (300, 0)}


def credit(repo, commit):
    """By session, else by agent: its lines in the commit, and those replaced before."""
    found = {}
    for part in repo.json("explain", commit)["lines_by_author"]:
        name = "+".join(author["session_id"] or author["agent"] for author in part["authors"])
        found[name] = part["lines_added"] - part["replaced_before"], part["replaced_before"]
    return found


def survival(repo, *options):
    """By group: surviving and added lines."""
    groups = repo.json("report", "--all", *options)["groups"]
    figures = {group["name"]: group["metrics"]["line_survival"] for group in groups}
    return {name: (f["numerator"], f["denominator"]) for name, f in figures.items()}


@pytest.fixture
def topic(repo):
    repo.commit({"app.py": numbered("app", 40)})
    repo.init()
    repo.git("switch", "-qc", "topic")
    return repo


def keep_ten_and_add_300(repo):
    repo.commit({"f.py": numbered("agent", 40)}, f"Add f\n\n{CLAUDE}", session="a")
    return repo.commit({"f.py": numbered("agent", 10) + numbered("person", 300)}, "fixup! Add f")


def merge_squash(repo, files=None, **who):
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "topic")
    repo.write(files or {})
    return repo.make("commit", "-qa", "--no-edit", **who)


def reset_soft(repo):
    repo.git("reset", "-q", "--soft", "main")
    return repo.make("commit", "-qm", f"All of it\n\n{CLAUDE}")


def autosquash(repo):
    return repo.make("-c", "sequence.editor=true", "rebase", "-qi", "--autosquash", "main")


def host_squash(hub):
    hub.seed.commit({"other.py": numbered("other", 3)})
    hub.seed.git("fetch", "-q")
    hub.seed.git("merge", "-q", "--squash", "origin/topic")
    commit = hub.seed.make("commit", "-q", "--no-edit")
    hub.seed.git("push", "-q", "origin", "main", ":topic")
    hub.git("gc", "-q", "--prune=now")
    return commit


@pytest.mark.parametrize("squash", [merge_squash, reset_soft, autosquash])
def test_a_local_squash_tells_a_clone_without_the_branch_whose_lines_it_has(
    topic, squash, tmp_path
):
    tip = keep_ten_and_add_300(topic)
    commit = squash(topic)
    clone = topic.clone(tmp_path / "clone", "--single-branch")
    clone.git("fetch", "-q", "origin", "refs/notes/kaizen:refs/notes/kaizen")
    clone.git("cat-file", "-e", tip, status=1)
    assert credit(clone, commit) == TEN_OF_FORTY
    assert survival(clone) == {"claude": (10, 40), "unattributed": (340, 340)}
    note = clone.git("notes", "--ref=kaizen", "show", commit)
    assert "f.py" not in note and "compute" not in note


@pytest.mark.parametrize("storage", ["files", "sha256"])
def test_a_hosts_squash_gets_the_same_record_from_the_branch_and_from_its_fingerprint(
    tmp_path, storage
):
    hub = Hub.start(tmp_path / "hub.git", storage)
    dev = hub.member("dev", hooks=True)
    dev.git("switch", "-qc", "topic")
    tip = keep_ten_and_add_300(dev)
    dev.git("push", "-q", "origin", "topic")
    commit = host_squash(hub)
    teammate = hub.member("teammate")
    teammate.git("cat-file", "-e", tip, status=1)
    for clone in (dev, teammate):
        sync(clone, push=False)
        assert credit(clone, commit) == TEN_OF_FORTY
    teammate.git("pull", "-q")
    assert survival(teammate, "--agent", "claude") == {"claude": (10, 40)}
    assert dev.records("credit") == teammate.records("credit")


def test_the_shares_last_through_a_rebase_a_rename_and_a_second_squash(topic):
    topic.commit({"app.py": numbered("app", 40) + numbered("agent", 40)}, session="a")
    topic.commit({"app.py": numbered("app", 40) + numbered("agent", 10) + numbered("person", 9)})
    reset_soft(topic)
    topic.git("switch", "-q", "main")
    topic.git("mv", "app.py", "main.py")
    topic.commit()
    topic.git("rebase", "-q", "main", "topic")
    assert credit(topic, topic.head()) == {"a": (10, 30), "unattributed": (9, 0)}
    text = numbered("app", 40) + numbered("agent", 8) + numbered("person", 9) + numbered("b", 5)
    topic.commit({"main.py": text}, session="b")
    expected = {"a": (8, 32), "b": (5, 0), "unattributed": (9, 0)}
    assert credit(topic, merge_squash(topic)) == expected


@pytest.mark.parametrize(
    ("session", "expected"),
    [(None, TEN_OF_FORTY), ("b", {"a": (10, 30), "b": (300, 0)}), ("a", {"a": (310, 0)})],
)
@pytest.mark.parametrize("how", ["amend", "squash"])
def test_edits_made_while_rewriting_are_the_rewriters(topic, how, session, expected):
    topic.commit({"f.py": numbered("agent", 40)}, session="a")
    files = {"f.py": numbered("agent", 10) + numbered("person", 300)}
    if how == "amend":
        topic.write(files)
        commit = topic.make("commit", "-qa", "--amend", "--no-edit", session=session)
    else:
        commit = merge_squash(topic, files, session=session)
    assert credit(topic, commit) == expected


def test_lines_that_resolve_a_conflict_are_the_merging_sessions(topic):
    topic.commit({"f.py": numbered("a", 9)}, session="a")
    topic.git("switch", "-q", "main")
    topic.commit({"f.py": numbered("trunk", 3)})
    topic.git("switch", "-q", "topic")
    topic.git("merge", "main", status=1)
    topic.commit({"f.py": numbered("trunk", 3) + numbered("a", 9) + "both = 1\n"}, session="b")
    topic.git("switch", "-q", "main")
    topic.git("checkout", "topic", "--", ".")
    commit = topic.make("commit", "-qm", "Squashed by the host")
    sync(topic)
    assert credit(topic, commit) == {"a": (9, 0), "b": (1, 0)}


def test_one_sessions_own_rework_needs_no_record(topic):
    topic.commit({"f.py": numbered("first", 40)}, session="a")
    topic.commit({"f.py": numbered("second", 7)}, session="a")
    assert credit(topic, merge_squash(topic)) == {"a": (7, 0)}
    assert not topic.records("credit")


def test_moving_renaming_and_reformatting_take_no_line_from_its_writer(topic):
    call = "result = combine(first, second)\n"
    topic.commit({'ü "f".py': numbered("agent", 20) + call}, session="a")
    topic.git("mv", 'ü "f".py', "g h.py")
    topic.commit()
    wrapped = "result = combine(\n    first,\n    second,\n)\n"
    topic.commit({"g h.py": numbered("agent", 20) + wrapped})
    indented = numbered("agent", 5, 15).replace("agent_", "\n    agent_")
    topic.commit({"g h.py": numbered("agent", 15) + wrapped, "i.py": indented + "mine = 1\n"})
    assert credit(topic, merge_squash(topic)) == {"a": (24, 0), "unattributed": (1, 0)}


def test_a_line_that_both_wrote_goes_with_its_neighbours(topic):
    agent, person = "int a() {\nreturn 0;\n}\n", "int p() {\nreturn 0;\n}\n"
    topic.commit({"f.c": agent}, session="a")
    topic.commit({"f.c": person + agent})
    merge_squash(topic)
    topic.commit({"f.c": person}, session="b")
    assert survival(topic, "--by", "session")["a"] == (0, 3)


def test_later_removals_count_against_whoever_wrote_those_lines(topic):
    topic.commit({"a.py": numbered("a", 10), "docs/a.md": numbered("d", 5)}, session="a")
    topic.commit({"b.py": numbered("b", 20)}, session="b", agent="codex")
    commit = merge_squash(topic)
    topic.commit({"a.py": numbered("a", 7), "b.py": numbered("b", 12)}, session="b", agent="codex")
    assert survival(topic) == {"claude": (12, 15), "codex": (12, 12), "unattributed": (40, 40)}
    assert survival(topic, "--path", "docs") == {"claude": (5, 5)}
    assert "15 by claude, session a; 12 still there" in topic.kaizen("explain", commit).stdout


def test_a_persons_lines_that_an_agent_replaced_are_lost_too(topic):
    topic.commit({"f.py": numbered("person", 8)})
    topic.commit({"f.py": numbered("agent", 5)}, session="a")
    assert credit(topic, merge_squash(topic)) == {"a": (5, 0), "unattributed": (0, 8)}


def test_lock_files_and_a_notebooks_outputs_count_for_nobody(topic):
    def notebook(source, output):
        cell = {"outputs": [{"text": [output]}], "source": [f"{line}\n" for line in source]}
        return json.dumps({"cells": [cell]}, indent=1)

    files = {"n.ipynb": notebook(["a = 1", "b = 2"], "1"), "uv.lock": numbered("old", 50)}
    topic.commit(files, session="a")
    topic.commit({"n.ipynb": notebook(["a = 1", "mine()"], "2"), "uv.lock": numbered("new", 50)})
    assert credit(topic, merge_squash(topic)) == {"a": (1, 1), "unattributed": (1, 0)}


def test_the_rest_goes_to_another_tools_mark(topic):
    topic.make("commit", "--allow-empty", "-m", "start")
    topic.write({"f.py": numbered("a", 4)})
    topic.git("add", "-A")
    topic.git("commit", "-m", f"a\n\n{CLAUDE}", env={"CLAUDE_CODE_SESSION_ID": "a"})
    topic.commit({"g.py": numbered("g", 6)}, "g\n\nCo-authored-by: Codex <noreply@openai.com>")
    topic.git("reset", "-q", "--soft", "main")
    commit = topic.make(
        "commit", "-m", f"x\n\n{CLAUDE}\nCo-authored-by: Codex <noreply@openai.com>"
    )
    assert credit(topic, commit) == {"a": (4, 0), "codex": (6, 0)}


def test_a_retracted_claims_lines_go_to_nobody(topic):
    topic.commit({"f.py": numbered("a", 4)}, session="a")
    topic.commit({"g.py": numbered("b", 6)}, session="b")
    commit = merge_squash(topic)
    topic.record("retraction", ids=[r["id"] for r in topic.records("commit")[:1]])
    assert credit(topic, commit) == {"b": (6, 0), "unattributed": (4, 0)}


def test_a_huge_squash_keeps_its_counts_in_a_small_record():
    agent, person = frozenset(["claim"]), shares.NOBODY
    added = {b"%d.py" % n: list(range(100 * n + 1, 100 * n + 101)) for n in range(3000)}
    whole = {agent: {}, person: {}}
    for path, lines in added.items():
        whole[agent][shares.file_key(path)] = shares.FileShare(30, 2, lines[:30])
        whole[person][shares.file_key(path)] = shares.FileShare(70, 0, lines[30:])
    text = json.dumps(shares.encode_shares(whole))
    assert len(text) < 150_000
    read = shares.decode_shares(json.loads(text))
    found = shares.find_claimants(read, ["claim"], added)
    assert Counter(who for lines in found.values() for who in lines)[agent] == 90_000
    assert sum(share.replaced for share in read[agent].values()) == 6000


@pytest.mark.parametrize(
    "file", [{"lines": -1, "replaced": 0}, {"lines": 1, "replaced": 0, "hashes": "é"}, [], {}]
)
def test_a_malformed_record_is_counted_and_credits_the_whole_commit(repo, file):
    commit = repo.commit({"f.py": numbered("a", 4)}, session="a")
    repo.record("credit", on=commit, commit=commit, shares=[{"claims": [], "files": {"": file}}])
    assert credit(repo, commit) == {"a": (4, 0)}
    assert "1 broken note line" in repo.json("report")["warnings"][0]


def test_git_ais_ranges_credit_only_their_lines(repo):
    repo.commit({"a b.py": numbered("old", 10)})
    text = (
        numbered("top", 3) + numbered("old", 4) + "\n" + numbered("new", 6) + numbered("old", 4, 6)
    )
    commit = repo.commit({"a b.py": text, "z.py": numbered("z", 5)}, f"x\n\n{CLAUDE}")
    sessions = {f"s_{s}": {"agent_id": {"tool": "claude", "id": s}} for s in ("one", "two")}
    ranges = (
        '"a b.py"\n  s_one::t_1 2,4-10\n  h_1 11\n  s_two::t_1 14-999999999,x\ngone.py\n  s_two 1'
    )
    note = f"{ranges}\n---\n{json.dumps({'sessions': sessions})}"
    repo.git("notes", "--ref=ai", "add", "-F", "-", commit, stdin=note)
    assert credit(repo, commit) == {"one": (3, 0), "two": (1, 0), "unattributed": (10, 0)}
    repo.commit({"a b.py": text.replace(numbered("new", 2), "")}, session="later")
    by_session = survival(repo, "--by", "session")
    assert (by_session["one"], by_session["two"]) == ((1, 3), (1, 1))
