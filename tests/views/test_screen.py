"""The default report is one screen."""

import shlex

from git_kaizen.views.columns import columns

from generated import GeneratedHistory
from scratch import numbered


def test_it_starts_with_the_finding_and_ends_with_a_command_that_works(repo):
    GeneratedHistory(0, commits=300).write(repo.path)
    rows = repo.kaizen("report", "--since", "30w", "--path", "src").stdout.splitlines()
    finding = repo.json("report", "--since", "30w", "--path", "src")["finding"]
    assert " ".join(rows[: rows.index("")]) == finding
    assert len(rows) <= 31 and max(map(len, rows)) <= 80
    assert sum(row.startswith("No source") for row in rows) == 1
    command = shlex.split(rows[-1].removeprefix("Next: git kaizen "))
    assert command[0] == "compare" and command[3:] == ["--since", "30w", "--path", "src"]
    assert command[1] in repo.kaizen(*command).stdout


def test_many_agents_still_fit(repo):
    for n in range(16):
        repo.commit({f"f{n}.py": numbered(f"f{n}", 3)}, session=f"s{n}", agent=f"agent-{n}")
    rows = repo.kaizen("report").stdout.splitlines()
    assert len(rows) <= 31 and any(row.startswith("total (+") for row in rows)


def test_the_next_command_follows_what_is_missing(repo):
    def last():
        return repo.kaizen("report").stdout.splitlines()[-1].removeprefix("Next: git kaizen ")

    repo.commit({"a.py": "a = 1\n"})
    assert last() == "init"
    repo.wait(100)
    target = repo.commit({"b.py": numbered("b", 5)})
    assert last() == "report --all"
    repo.revert(target)
    assert last() == "reverts --status counted"


def test_columns_that_do_not_fit_continue_below():
    rows = [["name", "first", "second"], ["a-very-long-name-1", "1", "2"]]
    assert [line.text for line in columns(rows, 20)] == [
        "name           first",
        "a-very…name-1      1",
        "name          second",
        "a-ver…name-1       2",
    ]
