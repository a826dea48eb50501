"""A prompt names what the tests need, and holds none of the solution."""

import pytest

from git_kaizen.config import Config
from git_kaizen.replay import prompts
from git_kaizen.replay.copying import is_copied
from git_kaizen.replay.interface import needed_interface
from git_kaizen.replay.project import open_project
from git_kaizen.replay.source import SourceFile
from git_kaizen.replay.tasks import TaskFinder
from git_kaizen.replay.validation import Dropped

from replays import TEST

CART = "class Cart:\n    def total(self):\n        return sum(self.prices)\n"


def opened(repo):
    return open_project(repo.open(), repo.head(), Config(replay={"test": TEST}), sealed=False)


def prompt_of(repo, before, after, message="Let a cart take a coupon", tests=()):
    repo.commit(before)
    repo.commit(after, message)
    with opened(repo) as project:
        finder = TaskFinder(project, {})
        edits = finder.edits_of(repo.head())
        description, interface = prompts.describe(finder.changes[0], edits), needed_interface(edits)
        prompts.check_interface(interface, description)
        return prompts.write_prompt(description, interface, edits, tests)


def test_it_has_the_names_and_wordings_that_the_tests_need_and_no_others(repo):
    code = """\
LIMIT = 50
class CouponError(ValueError):
    pass
def checked(percent): return min(percent, LIMIT)
class Cart:
    def total(
        self, coupon=None,
    ):
        self.saved = checked(coupon)
        if coupon < 0:
            raise CouponError(f"coupon {coupon} is not worth anything")
        return sum(self.prices) * (100 - self.saved) / 100
"""
    tests = """\
from cart import LIMIT, Cart, CouponError
def test_a_negative_coupon_is_refused(cart):
    with raises(CouponError, match="not worth anything"):
        cart.total(coupon=-1)
    assert cart.saved <= LIMIT
"""
    after = {"cart.py": code, "tests/test_cart.py": tests}
    prompt = prompt_of(
        repo, {"cart.py": CART}, after, tests=["x::test_a_negative_coupon_is_refused"]
    )
    for needed in (
        *("cart.py", "LIMIT", "class CouponError(ValueError)", "saved  (in Cart)"),
        *("def total(self, coupon=None)  (in Cart)", "`not worth anything`"),
        "a negative coupon is refused",
    ):
        assert needed in prompt
    assert not any(word in prompt for word in ("checked(", "50", "sum(", "raise ", "assert"))


def test_a_message_loses_the_sentences_that_tell_how(repo):
    message = """\
Let a cart take a coupon (#12)

Shoppers have asked for it. It goes through `clamp_percent` first.

    return sum(self.prices) * clamp_percent(coupon)

* style: lint

Closes #7
Co-authored-by: Ann <ann@example.com>"""
    after = {
        "cart.py": CART.replace("prices)", "prices) * clamp_percent(coupon)"),
        "tests/test_cart.py": "def test_it():\n    assert total() == 1\n",
        "CHANGES.md": "- A coupon takes a percentage off. ([#7])\n",
    }
    prompt = prompt_of(repo, {"cart.py": CART}, after, message)
    assert prompt.startswith(
        "Let a cart take a coupon\n\nShoppers have asked for it.\n\n"
        "The documentation will say:\n\n- A coupon takes a percentage off.\n\nMake this change"
    )


@pytest.mark.parametrize(
    ("line", "check", "needed"),
    [
        ('return "Howdy, " + name', 'hello("Ann") == "Howdy, Ann"', "`Howdy, Ann`"),
        ('return {"subtotal": name}', 'hello(1)["subtotal"]', "`subtotal`"),
        ('return name == "--dry-run"', 'hello("--dry-run")', "`--dry-run`"),
        ('return ";".join(name)', 'hello("abc") == "a;b;c"', "`a,b,c` is now `a;b;c`"),
    ],
)
def test_short_texts_that_no_solver_could_guess(repo, line, check, needed):
    before, after = (
        {
            "a.py": f"def hello(name):\n    {body}\n",
            "test_a.py": f"def test_a():\n    assert {said}\n",
        }
        for body, said in (('return ",".join(name)', 'hello("abc") == "a,b,c"'), (line, check))
    )
    prompt = prompt_of(repo, before, after)
    assert needed in prompt and line not in prompt


def test_a_short_message_gets_a_case_up_to_its_first_check(repo):
    tests = """\
def test_empty():
    cart = Cart(prices=None)  # The fix is an `or`.
    assert cart.total() == (
        0
    )
    assert cart.total() != 777
"""
    after = {"cart.py": CART.replace("prices)", "prices or [])"), "tests/test_cart.py": tests}
    prompt = prompt_of(repo, {"cart.py": CART}, after, tests=["x::test_empty"])
    assert (
        "Cart(prices=None)\n        assert cart.total() == (\n            0\n        )\n" in prompt
    )
    assert "777" not in prompt and "`or`" not in prompt


def test_a_short_message_gets_the_rows_that_a_table_of_cases_gained(repo):
    table = 'const cases = [\n  ["a", "a"],\n{}];\ntest.each(cases)("%s", check);\n'
    before = {"join.js": "const DOT = /^/;\n", "test/join.test.js": table.format("")}
    tests = 'import { join } from "../join";\n' + table.format('  ["./b", "b"],\n')
    after = {"join.js": "const DOT = /^[.]/;\n", "test/join.test.js": tests}
    prompt = prompt_of(repo, before, after, "Handle a leading dot", ["join::./b"])
    assert 'test/join.test.js, to be put near line 3:\n\n    ["./b", "b"],\n\nMake' in prompt
    assert "import" not in prompt


def test_it_names_the_error_that_the_tests_expect(repo):
    tests = "def test_none():\n    with raises(errors.Refusal):\n        Cart().total()\n"
    after = {"cart.py": f"{CART}        raise Refusal\n", "tests/test_cart.py": tests}
    assert "expect these errors:\n- `Refusal`" in prompt_of(repo, {"cart.py": CART}, after)


def test_a_large_change_needs_more_than_a_short_message(repo):
    after = {"cart.py": CART + "".join(f"x{n} = {n}\n" for n in range(60)), "test_a.py": "x = 1\n"}
    with pytest.raises(Dropped) as dropped:
        prompt_of(repo, {"cart.py": CART}, after)
    assert dropped.value.reason == "vague"


@pytest.mark.parametrize(
    ("path", "text", "signatures"),
    [
        (
            "a.py",
            "def f(x: dict = {'a': 1}) -> int: return x\n",
            ["def f(x: dict = {'a': 1}) -> int"],
        ),
        (
            "a.go",
            "func (c *Cart) Total(off int) (int, error) {\n\treturn 1, nil\n}\n",
            ["func (c *Cart) Total(off int) (int, error)"],
        ),
        (
            "a.rs",
            "impl Cart {\n    pub fn total(&self) -> u32 { self.sum }\n}\n",
            ["impl Cart", "pub fn total(&self) -> u32"],
        ),
        (
            "a.ts",
            "export class Cart {\n  total(off: number): number {\n    go(off)\n  }\n}\n",
            ["export class Cart", "total(off: number): number"],
        ),
        ("a.js", "exports.half = function (x) { return x / 2 }\n", ["exports.half = function (x)"]),
        ("a.js", "export const half = (x) => x / 2\nrun(half)\n", ["export const half = (x)"]),
    ],
)
def test_a_signature_ends_where_its_body_begins(path, text, signatures):
    assert [one.signature for one in SourceFile(path, text).definitions] == signatures


def test_a_common_comment_is_no_sign_of_copying(repo):
    licence = "# This file is free software under the terms of the MIT licence.\n"
    code = f'{licence}def one():\n    """Return the number one."""\n    return 1  # Always one\n'
    repo.commit({"old.py": licence})
    original = repo.commit({"new.py": code})
    with opened(repo) as project:
        edits = TaskFinder(project, {}).edits_of(original)
        assert not is_copied(project.trees, edits, "", original)
