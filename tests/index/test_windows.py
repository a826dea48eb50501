"""A question reads the patches of its window, and its answer is that of a whole index."""

import random
import shutil

import pytest

from git_kaizen.history import deltas
from git_kaizen.index import fix_rows, growth
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query

from generated import DAY, GeneratedHistory
from scratch import numbered


def facts(repo, since, unsure_causes=False):
    query = Query(since=since, as_of="2030-01-01", unsure_causes=unsure_causes)
    analysis = analyse(repo.open(), query, detail=True)
    work = [[getattr(item, name) for name in item.__slots__] for item in analysis.work]
    return work, analysis.undos, analysis.fixes, analysis.left_out, analysis.warnings


def forget(repo, folder="cache/index"):
    shutil.rmtree(repo.path / ".git/kaizen" / folder, ignore_errors=True)


@pytest.fixture
def diffed(monkeypatch):
    """The commits whose patches git was asked for."""
    seen, map_patches = set(), deltas.map_patches

    def watched(sandbox, requests, *rest):
        seen.update(request.commit for request in requests)
        return map_patches(sandbox, requests, *rest)

    monkeypatch.setattr(deltas, "map_patches", watched)
    return seen


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_windows_gives_the_results_of_a_fresh_index(repo, seed):
    GeneratedHistory(seed, commits=350, step=2 * DAY, with_fixes_and_state=True).write(repo.path)
    questions = [("20d",), ("90d",), ("200d",), ("400d",), (None,), ("90d", True)]
    fresh = {}
    for question in questions:
        forget(repo)
        fresh[question] = facts(repo, *question)
    assert all(fresh[None,][:4])
    chance = random.Random(seed)
    for _ in range(2):
        forget(repo)
        for question in chance.sample(questions, len(questions)):
            assert facts(repo, *question) == fresh[question], question


def test_a_window_that_grows_with_the_branch_equals_a_fresh_one(repo):
    GeneratedHistory(7, commits=300, step=2 * DAY, with_fixes_and_state=True).write(repo.path)
    line = repo.git("rev-list", "--first-parent", "main").split()
    backs, grown = [90, 88, 70, 71, 30, 2, 0], []
    for back in backs:
        repo.git("update-ref", "refs/heads/main", line[back])
        grown.append(facts(repo, "60d"))
    for back, found in zip(backs, grown, strict=True):
        repo.git("update-ref", "refs/heads/main", line[back])
        forget(repo)
        assert facts(repo, "60d") == found, back


def test_fixes_that_are_traced_on_other_cores_get_the_same_causes(repo, monkeypatch):
    GeneratedHistory(3, commits=300, step=2 * DAY, with_fixes_and_state=True).write(repo.path)
    alone = facts(repo, None, True)
    assert len(alone[2]) > 10
    forget(repo)
    monkeypatch.setattr(growth, "_COMMITS_WORTH_A_WORKER", 0)
    monkeypatch.setattr(fix_rows, "_FIXES_WORTH_A_WORKER", 1)
    assert facts(repo, None, True) == alone


def test_a_first_report_reads_its_window_a_margin_and_what_is_named(repo, diffed):
    ancient = repo.commit({"ancient.py": numbered("ancient", 9)})
    named = repo.commit({"named.py": numbered("named", 9)}, "Add names")
    repo.wait(400)
    in_margin = repo.commit({"margin.py": numbered("margin", 9)})
    repo.wait(100)
    revert = repo.revert(named)
    assert [undo.status for undo in facts(repo, "90d")[1]] == ["late"]
    assert diffed == {named, in_margin, revert}
    diffed.clear()
    facts(repo, None)
    assert diffed == {ancient}


def test_a_session_that_began_long_before_the_window_is_read_whole(repo):
    repo.commit({"first.py": numbered("first", 9)})
    early = repo.commit({"early.py": numbered("early", 9)}, session="long")
    repo.wait(400)
    late = repo.commit({"late.py": numbered("late", 5)}, session="long")
    (session,) = analyse(repo.open(), Query()).sessions
    assert [(w.commit.oid, w.lines.added) for w in session.work] == [(early, 9), (late, 5)]


def test_the_cache_shrinks_after_the_history_is_rewritten(repo):
    GeneratedHistory(0, commits=400).write(repo.path)
    repo.git("branch", "kept", "main~200")
    facts(repo, None)
    cache = repo.path / ".git/kaizen/cache"
    before = (cache / "history.sqlite").stat().st_size
    repo.git("checkout", "-q", "--orphan", "rewritten")
    repo.commit({"new.py": "new = 1\n"})
    facts(repo, None)
    assert (cache / "history.sqlite").stat().st_size >= before
    repo.git("branch", "-D", "main")
    repo.commit({"new.py": "new = 2\n"})
    facts(repo, None)
    assert 0.2 * before < (cache / "history.sqlite").stat().st_size < 0.6 * before
    assert len(list(cache.glob("index/*.sqlite"))) == 1
