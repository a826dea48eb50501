"""Filters, `--until`, and the groups that are about the work and not about the agent."""

import pytest

import git_kaizen

from scratch import numbered

PAT, SAM = ("Pat Doe", "pat@example.com"), ("Sam Roe", "sam@example.com")


@pytest.fixture
def shop(repo):
    files = {"src/api/a.py": numbered("a", 10), "src/ui/b.py": numbered("b", 20)}
    files |= {"docs/guide.md": numbered("c", 40), "uv.lock": numbered("l", 80)}
    repo.commit(files, session="s1", model="Claude Opus 4.5", author=PAT)
    repo.wait(8)
    repo.commit({"src/api/a.py": numbered("a", 6) + numbered("n", 5)}, author=SAM)
    repo.wait(30)
    repo.target = repo.commit({"top.py": numbered("t", 3)}, session="s2", agent="codex", author=SAM)
    repo.wait(2)
    repo.revert(repo.target, author=PAT)
    return repo


def survival(group):
    found = group["metrics"]["line_survival"]
    return found["numerator"], found["denominator"]


@pytest.mark.parametrize(
    ("options", "commits", "lines"),
    [
        ((), 4, (71, 78)),
        (("--agent", "Claude"), 1, (66, 70)),
        (("--agent", "claude", "--agent", "codex"), 2, (66, 73)),
        (("--model", "anthropic/claude-opus-4.5"), 1, (66, 70)),
        (("--author", "sam@"), 2, (5, 8)),
        (("--path", "src/"), 2, (31, 35)),
        (("--path", "*.md"), 1, (40, 40)),
        (("--path", "./src/api", "--agent", "claude"), 1, (6, 10)),
        (("--until", "2024-01-05"), 1, (66, 70)),
    ],
)
def test_a_filter_keeps_some_work_and_all_that_is_known_of_its_fate(shop, options, commits, lines):
    totals = shop.json("report", *options)["totals"]
    assert (totals["commits"], survival(totals)) == (commits, lines)


@pytest.mark.parametrize(
    ("options", "groups"),
    [
        (("author",), {"Pat Doe": (66, 70), "Sam Roe": (5, 8)}),
        (("path",), {"src": (31, 35), "docs": (40, 40), ".": (0, 3)}),
        (("path", "--path", "src"), {"src/api": (11, 15), "src/ui": (20, 20)}),
        (("kind",), {"code": (31, 38), "docs": (40, 40)}),
        (("week",), {"2024-01-01": (66, 70), "2024-01-08": (5, 5), "2024-02-05": (0, 3)}),
        (("month",), {"2024-01": (71, 75), "2024-02": (0, 3)}),
    ],
)
def test_groups_split_the_lines(shop, options, groups):
    report = shop.json("report", "--by", *options)
    assert {group["name"]: survival(group) for group in report["groups"]} == groups


def test_reverts_and_the_api_take_the_filters(shop):
    assert list(shop.undos("--agent", "codex")) == [(shop.target, shop.head())]
    assert shop.undos("--agent", "claude") == shop.undos("--until", "2024-02-01") == {}
    assert git_kaizen.report(shop.path, agent="claude", paths=["docs"]).totals.commits == 1


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--agent", "cluade"), "did you mean `claude`?"),
        (("--model", "opus-9"), "claude-opus-4.5"),
        (("--author", "Pat Do e"), "did you mean `Pat Doe`?"),
        (("--path", "src/apo"), "did you mean `src/api`?"),
        (("--agent", "codex", "--path", "docs"), "all of the filters together"),
        (("--since", "2024-02-01", "--until", "2024-01-01"), "is not after --since"),
    ],
)
def test_a_filter_that_matches_nothing_names_the_nearest(shop, options, said):
    assert said in shop.kaizen("report", *options, status=2).stderr
