"""Clones without blobs, and bare repositories that git uses only when they are named."""

from scratch import Repo, numbered


def test_a_strict_check_without_blobs_is_inconclusive(repo, tmp_path):
    for count in (9, 19, 29):
        repo.commit({"a.py": numbered("a", count)})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none")
    assert clone.json("explain", "HEAD~..HEAD", "--strict", status=3)["outcome"] == "inconclusive"
    clone.git("log", "-p")
    assert clone.json("explain", "HEAD~..HEAD", "--strict")["outcome"] == "pass"


def test_a_bare_repository_that_is_named_is_read(repo, tmp_path):
    repo.commit({"a.py": numbered("a", 9)}, session="s")
    bare = repo.clone(tmp_path / "bare.git", "--mirror")
    repo.git("config", "--global", "safe.bareRepository", "explicit")
    outside = Repo(tmp_path)
    assert outside.json("report", "--repo", bare.path)["totals"]["sessions"] == 1
    outside.kaizen("dump", "dump", "--repo", bare.path)
    assert "--git-dir" in bare.kaizen("report", status=4).stderr
    outside.git("--git-dir=bare.git", "kaizen", "sync")
