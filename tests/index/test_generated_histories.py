import shutil

import pytest

from git_kaizen.git import patches
from git_kaizen.git.process import Process
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query

from generated import GeneratedHistory
from scratch import Repo, numbered


def results(repo, since=None):
    analysis = analyse(repo.open(), Query(since=since, as_of="2025-01-01"))
    undos = {(u.target.oid, u.undone_by.oid): u.status for u in analysis.undos}
    lines = {w.commit.oid: (w.lines.surviving, w.lines.added) for w in analysis.work}
    return undos, lines


@pytest.mark.parametrize("seed", range(12))
def test_exactly_the_planted_undos_and_the_true_survival_are_found(repo, seed):
    history = GeneratedHistory(seed, commits=250)
    history.write(repo.path)
    undos, lines = results(repo)
    assert len(history.undos) > 5
    assert undos == history.undos
    assert {oid: lines[oid] for oid in history.survival} == history.survival


@pytest.mark.parametrize("seed", range(3))
def test_a_cached_result_equals_a_fresh_one_also_after_a_rebase(repo, seed):
    GeneratedHistory(seed, commits=80).write(repo.path)
    assert results(repo) == results(repo)
    repo.git("reset", "-q", "--hard")
    repo.git("checkout", "-qb", "base", "main~8")
    repo.commit({"inserted.py": "inserted = 1\n"})
    repo.git("rebase", "-q", "base", "main")
    cached = results(repo)
    shutil.rmtree(repo.path / ".git/kaizen")
    assert results(repo) == cached


@pytest.mark.parametrize("seed", range(3))
def test_a_window_agrees_with_all_of_history(repo, seed):
    GeneratedHistory(seed, commits=800).write(repo.path)
    (undos, lines), (all_undos, all_lines) = results(repo, "60d"), results(repo)
    assert 50 < len(lines) < 200
    assert lines.items() <= all_lines.items()
    assert undos == {pair: status for pair, status in all_undos.items() if pair[1] in lines}


def test_any_number_of_cores_gives_the_same_result(repo, monkeypatch):
    GeneratedHistory(0, commits=700).write(repo.path)
    found = []
    for cores in (1, 5):
        monkeypatch.setattr(patches, "cores", lambda count=cores: count)
        shutil.rmtree(repo.path / ".git/kaizen", ignore_errors=True)
        found.append(results(repo))
    assert found[0] == found[1]
    assert found[0][1].keys() == set(repo.git("rev-list", "--no-merges", "main").split())


def test_the_number_of_processes_does_not_grow_with_history(tmp_path, monkeypatch):
    monkeypatch.setattr(patches, "cores", lambda: 1)
    started, start, counts = [], Process.__init__, []
    monkeypatch.setattr(Process, "__init__", lambda *args: started.append(args) or start(*args))
    for commits in (20, 400):
        repo = Repo.create(tmp_path / str(commits))
        GeneratedHistory(0, commits).write(repo.path)
        repo.git("reset", "-q", "--hard")
        # Inexact undos, whose patches are read a second time.
        for n in range(commits // 20):
            repo.commit({"tried.py": numbered(f"tried{n}", 5)})
            repo.commit({"tried.py": None, f"note{n}": f"dropped {n}\n"})
        started.clear()
        results(repo)
        counts.append(len(started))
    assert counts[0] == counts[1]
