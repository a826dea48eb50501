import pytest

from scratch import numbered

BASE = numbered("base", 30)
RETRY = """\
def with_retries(request):
    for attempt in range(max_attempts):
        response = request.send()
        if response.succeeded:
            return response
        sleep(backoff)
    raise GaveUp
"""


@pytest.fixture
def target(repo):
    repo.commit({"app.py": BASE})
    return repo.commit({"app.py": BASE + RETRY})


SHORTER = "with_retries = retry(max_attempts, backoff, sleep, GaveUp, request.succeeded)\n"


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"app.py": SHORTER + BASE}, False),
        ({"app.py": "# " + SHORTER + BASE}, True),
        ({"app.py": "timeout = seconds(30)\n" + BASE}, True),
        ({"app.py": BASE, "NEWS": "Drop with_retries, max_attempts, backoff and GaveUp\n"}, True),
        ({"app.py": BASE, "lib.py": " ".join(RETRY.split()[::-1]) + "\n"}, False),
    ],
    ids=["shorter", "a-comment", "other-code", "a-changelog", "elsewhere"],
)
def test_writing_it_again_in_the_same_words_is_rework(repo, target, files, found):
    later = repo.commit(files)
    assert list(repo.undos()) == [(target, later)] * found


def test_a_message_overrules_it(repo, target):
    later = repo.commit({"app.py": SHORTER + BASE}, f"This reverts commit {target}.")
    assert repo.undos() == {(target, later): "counted"}


def test_an_ignored_file_is_no_evidence_of_rework(repo, target):
    later = repo.commit({"app.py": BASE, "state.log": " ".join(RETRY.split()[::-1]) + "\n"})
    assert repo.undos() == {}
    repo.write({".kaizen/config.yaml": "ignore_paths: [state.log]\n"})
    assert repo.undos() == {(target, later): "counted"}


def test_lines_of_one_pattern_are_not_thereby_the_same_work(repo):
    def lines(name, count):
        return "".join(f"this is line {n} of the {name} block\n" for n in range(count))

    repo.commit({"notes": BASE})
    target = repo.commit({"notes": BASE + lines("first", 10)})
    later = repo.commit({"notes": lines("second", 3) + BASE})
    assert list(repo.undos()) == [(target, later)]


def test_hoisting_a_line_out_of_two_branches_undoes_nothing(repo):
    def code(first, second, after):
        return f"if failed:\n  log()\n{first}else:\n  store()\n{second}{BASE}{after}"

    line = "  pool.running -= 1\n"
    repo.commit({"app.py": code("", line, "")})
    repo.commit({"app.py": code(line, line, "")})
    repo.commit({"app.py": code("", "", line.lstrip())})
    assert repo.undos() == {}


def test_regenerated_comments_do_not_undo_the_change_that_came_with_them(repo):
    def pins(folder, version):
        listed = "".join(f"lib{n}==1\n  # via {folder}in{n}\n" for n in range(10))
        return {"pins.txt": f"{listed}last==1\nhttp=={version}\n"}

    repo.commit(pins("deps/", 1))
    repo.commit(pins("", 2))
    repo.commit(pins("deps/", 2))
    assert repo.undos() == {}


def test_a_revert_is_no_rework_for_adding_lines_that_its_target_moved(repo):
    old = "".join(RETRY.splitlines(keepends=True)[:4])
    repo.commit({"app.py": old + BASE})
    target = repo.commit({"app.py": BASE + old + numbered("gap", 3) + old})
    later = repo.commit({"app.py": old + BASE, "NEWS": "Taken back\n"})
    assert list(repo.undos()) == [(target, later)]
