"""The demo's source code: a small shop, grown one function at a time."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from random import Random

_PACKAGES = ("billing", "catalog", "checkout", "returns", "search", "shipping", "stock", "users")
_NOUNS = """
    address basket carrier coupon credit discount invoice label order parcel payment price
    quote rating receipt refund review supplier tariff voucher
"""
_VERBS = "audit cap count estimate forecast rank rate score settle total trim weigh"
_KINDS = "archived bulk daily disputed draft express foreign gift monthly overdue partial pending"
_FIELDS = ("amount", "margin", "quantity", "tax", "volume", "weight")
# The lines that later work may rewrite: too few of a commit's for that to be an undo.
_REWORKABLE = slice(3, 8)


@dataclass(eq=False)
class Function:
    name: str
    path: str
    lines: list[str]


class Codebase:
    """Each change gives the new text of the files that it touched."""

    def __init__(self, chance: Random) -> None:
        self._chance = chance
        self._names = list(product(_VERBS.split(), _KINDS.split(), _NOUNS.split()))
        chance.shuffle(self._names)
        self._modules: dict[str, list[Function]] = {}

    def invent(self) -> Function:
        verb, kind, noun = self._names.pop()
        name, path = f"{verb}_{kind}_{noun}s", f"shop/{self._chance.choice(_PACKAGES)}/{noun}s.py"
        lines = [
            f"def {name}({noun}s, rules):",
            f'    """{verb.capitalize()} the {kind} {noun}s."""',
            f'    {kind} = rules.select({noun}s, "{verb}.{kind}")',
            *self._steps(name),
            f'    return rules.finish("{name}", {kind})',
        ]
        return Function(name, path, lines)

    def invent_test(self) -> Function:
        verb, kind, noun = self._names.pop()
        name, path = f"{verb}_{kind}_{noun}s", f"tests/{self._chance.choice(_PACKAGES)}/{noun}s.py"
        checks = [
            f"    assert {name}({noun}s, rules).{field} == {self._chance.randint(100, 9999)}"
            for field in _FIELDS
        ]
        lines = [f"def test_{name}({noun}s, rules):", f'    rules.allow("{name}")', *checks]
        return Function(f"test_{name}", path, [*lines, f'    assert rules.finished("{name}")'])

    def add(self, function: Function) -> dict[str, str]:
        self._modules.setdefault(function.path, []).append(function)
        return self._text(function.path)

    def remove(self, function: Function) -> dict[str, str]:
        self._modules[function.path].remove(function)
        return self._text(function.path)

    def rework(self, function: Function) -> dict[str, str]:
        function.lines[_REWORKABLE] = self._steps(function.name)
        return self._text(function.path)

    def trim(self, function: Function) -> dict[str, str]:
        del function.lines[_REWORKABLE.start : _REWORKABLE.start + 3]
        return self._text(function.path)

    def _steps(self, name: str) -> list[str]:
        kind, number = name.split("_")[1], self._chance.randint
        field, other = self._chance.sample(_FIELDS, 2)
        return [
            f'    limit = rules.get("{name}.{field}", {number(100, 9999)})',
            f"    {kind} = [one for one in {kind} if one.{other} < {number(100, 9999)}]",
            f"    for one in {kind}[: rules.batch({number(100, 9999)})]:",
            f"        one.{field} = min(one.{field} * 1.{number(100, 9999)}, limit)",
            f'        rules.log("{name}", one.id, step={number(100, 9999)})',
        ]

    def _text(self, path: str) -> dict[str, str]:
        _, package, file = path.removesuffix(".py").split("/")
        parts = ("\n".join(function.lines) for function in self._modules[path])
        return {path: "\n\n\n".join([f'"""{file.capitalize()} in {package}."""', *parts]) + "\n"}
