"""Pull requests as stacking tools and merge queues shape them."""

import pytest

from forge import ANN, DEVIN, Forge, new_file
from scratch import numbered

QUEUE = ("mergify[bot]", "37929162+mergify[bot]@users.noreply.github.com")
POISON = "\n\n[ghstack-poisoned]"
BASE_MESSAGES = [
    f'Update base for Update on "Add it"{POISON}',
    f"Update (base update){POISON}",
    "[spr] changes introduced through rebase\n\n[skip ci]",
]


@pytest.fixture
def forge(tmp_path):
    return Forge.start(tmp_path / "forge")


def local_stack(forge, *changes):
    """The author's own commits, which the host's pull requests never hold."""
    forge.git("checkout", "-q", "--detach", "main")
    commits = [forge.commit(files, author=DEVIN) for files in changes]
    forge.git("checkout", "-q", "main")
    return commits


def restate(forge, source, parents, message):
    """A commit with the files of `source`, whatever its parents have."""
    forge.git("checkout", "-q", "--detach", parents[0])
    if parents[1:]:
        forge.git("merge", "-q", "--no-ff", "--no-commit", "-s", "ours", *parents[1:])
    forge.git("read-tree", "-u", "--reset", source)
    commit = forge.commit({}, message, author=DEVIN)
    forge.git("checkout", "-q", "main")
    return commit


def updated_ghstack(forge, base_message):
    """Two pull requests that are both rewritten, and rebased on a newer main."""
    lower, upper = local_stack(forge, new_file("lower", 60), new_file("upper", 6))
    heads = {1: restate(forge, lower, ["main"], f"Add lower{POISON}")}
    heads[2] = restate(forge, upper, [heads[1]], f"Add upper{POISON}")
    bases = {1: forge.head(), 2: heads[1]}
    forge.commit(new_file("other"))
    work = local_stack(forge, {"lower.py": numbered("new", 60)}, {"upper.py": numbered("top", 6)})
    for number, commit in enumerate(work, 1):
        base = restate(forge, f"{commit}~", [bases[number], "main"], base_message)
        head = restate(forge, commit, [heads[number], base], f"Update{POISON}")
        forge.git("update-ref", f"refs/pull/{number}/head", head)
    return work


@pytest.mark.parametrize("base_message", BASE_MESSAGES)
@pytest.mark.parametrize("trailer", ["", "Pull Request resolved: https://github.com/o/r/pull/{}"])
def test_a_stack_that_is_updated_through_merges_lands(forge, base_message, trailer):
    landed = []
    for number, commit in enumerate(updated_ghstack(forge, base_message), 1):
        forge.git("cherry-pick", "-n", commit)
        landed.append(forge.commit({}, f"Add it\n\n{trailer.format(number)}"))
    found = [(p.subject, p.paths, *p.landing[1::2]) for p in forge.pulls().values()]
    assert sorted(found) == [
        ("Add lower", ["lower.py"], landed[:1], 1.0),
        ("Add upper", ["upper.py"], landed[1:], 1.0),
    ]


def test_the_work_in_its_base_does_not_land_it(forge):
    lower, _ = updated_ghstack(forge, BASE_MESSAGES[0])
    forge.pick(lower)
    assert forge.outcomes() == {1: "squash", 2: "abandoned"}


@pytest.mark.parametrize(("squashed", "landed"), [(14, range(1, 15)), (2, [1, 2])])
def test_a_deep_stack_lands_up_to_the_one_that_is_squashed(forge, squashed, landed):
    for number in range(1, 16):
        forge.propose(number, new_file(f"f{number}"), base=number - 1 or "main")
    forge.squash(squashed)
    assert {n for n, pull in forge.pulls().items() if pull.landing} == set(landed)


def draft(forge, number, *queued, base="main", message="Merge of #{}"):
    forge.propose(number, base=base)
    for other in queued:
        forge.git("checkout", "-q", "--detach", f"refs/pull/{number}/head")
        options = "-q", "--no-ff", "-m", message.format(other)
        tip = forge.make("merge", *options, f"refs/pull/{other}/head", author=QUEUE)
        forge.git("update-ref", f"refs/pull/{number}/head", tip)
    forge.git("checkout", "-q", "main")


@pytest.mark.parametrize("button", [Forge.squash, Forge.merge])
@pytest.mark.parametrize("message", ["Merge of #{}", "Merge into the queue"])
def test_a_queues_drafts_propose_nothing(forge, button, message):
    for number, name in enumerate("abc", 1):
        forge.propose(number, new_file(name))
    draft(forge, 4, 1, message=message)
    draft(forge, 5, 2, base=4, message=message)
    draft(forge, 6, 2, 3, base=1, message=message)
    forge.amend(2, new_file("after_a_failed_check"), author=ANN)
    button(forge, 1), button(forge, 2)
    pulls = forge.pulls()
    assert {n: pull.status for n, pull in pulls.items()} == {
        1: "landed",
        2: "landed",
        3: "abandoned",
    }
    assert (pulls[2].commits, pulls[2].agents) == (2, ["devin"])
    rate = forge.json("report", "--all")["totals"]["metrics"]["landing_rate"]
    assert (rate["numerator"], rate["denominator"]) == (2, 3)


def test_a_draft_of_commits_that_were_force_pushed_away_proposes_nothing(forge):
    forge.propose(1, new_file("a"))
    draft(forge, 2, 1)
    forge.propose(1, new_file("b"))
    assert forge.outcomes() == {1: "abandoned"}


@pytest.mark.parametrize("how", ["through", "merge"])
def test_a_draft_that_lands_is_not_counted_beside_its_pull_requests(forge, how):
    forge.propose(1, new_file("a"))
    forge.propose(2, new_file("b"))
    draft(forge, 3, 1, 2)
    if how == "through":
        forge.squash(3)
    else:
        forge.git("merge", "-q", "--ff-only", "refs/pull/3/head")
    assert forge.outcomes() == {1: how, 2: how}


def test_merging_a_branch_that_no_pull_request_has_is_a_proposal(forge):
    forge.propose(1, new_file("upstream"))
    draft(forge, 2, 1, message="Merge upstream")
    forge.git("update-ref", "-d", "refs/pull/1/head")
    assert forge.outcomes() == {2: "abandoned"}


def test_a_number_from_a_fork_does_not_make_it_a_draft(forge):
    forge.propose(1, new_file("in_the_fork"), author=ANN)
    draft(forge, 2, 1, message="Merge pull request #{} from ann/patch")
    forge.propose(1, new_file("a"))
    assert forge.outcomes() == {1: "abandoned", 2: "abandoned"}
