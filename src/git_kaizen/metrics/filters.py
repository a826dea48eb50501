"""Keep only the work of some agents, models, git authors or paths."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from git_kaizen.agents.models import normal_model
from git_kaizen.attribution.author import UNKNOWN, Author
from git_kaizen.attribution.hands import Attributed
from git_kaizen.errors import BadInput
from git_kaizen.text import nearest

_MOST_CHOICES = 20


def agent_name(author: Author) -> str:
    return author.agent


def model_name(author: Author) -> str:
    """One name for all of a model's spellings."""
    if author.model:
        return normal_model(author.model)
    return UNKNOWN if author.is_agent else author.agent


def _is_agent(wanted: str, name: str) -> bool:
    return wanted.casefold() == name.casefold()


def _is_model(wanted: str, name: str) -> bool:
    return name in (wanted, normal_model(wanted))


def _is_author(wanted: str, contact: str) -> bool:
    return wanted.casefold() in contact.casefold()


def _is_path(wanted: str, path: str) -> bool:
    """As git's pathspecs: the file, a folder above it, or a pattern."""
    folder = folder_of(wanted)
    return f"{path}/".startswith(folder) or fnmatchcase(path, folder.removesuffix("/"))


def folder_of(wanted: str) -> str:
    """A `--path` as the start of other paths: with a closing slash, or empty for the top."""
    return "".join(f"{part}/" for part in wanted.split("/") if part not in ("", "."))


def contact(commit: Attributed) -> str:
    return f"{commit.person.name} <{commit.person.email}>"


_MATCHERS: dict[str, Callable[[str, str], bool]] = {
    "agent": _is_agent,
    "model": _is_model,
    "author": _is_author,
    "path": _is_path,
}


@dataclass(frozen=True)
class Filters:
    """Work must match one value of each filter that has any."""

    agent: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    author: tuple[str, ...] = ()
    path: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def keeps_author(self, author: Author) -> bool:
        return self._keeps("agent", agent_name(author)) and self._keeps("model", model_name(author))

    def keeps_path(self, path: str) -> bool:
        return self._keeps("path", path)

    def keeps_person(self, commit: Attributed) -> bool:
        return self._keeps("author", contact(commit))

    def keeps(self, commit: Attributed, paths: Iterable[str]) -> bool:
        """For a listing: whether a commit, or what it did to these paths, is wanted."""
        return (
            self.keeps_person(commit)
            and any(map(self.keeps_author, commit.authors))
            and (not self.path or any(map(self.keeps_path, paths)))
        )

    def options(self) -> Iterator[tuple[str, str]]:
        return ((name, value) for name, values in vars(self).items() for value in values)

    def require_matches(
        self, known: Sequence[Mapping[str, Collection[str]]], any_kept: bool
    ) -> None:
        """`known` has, for each repository, the names that each filter could match."""
        for option, wanted in self.options():
            names = sorted({name for repository in known for name in repository[option]})
            if not any(_MATCHERS[option](wanted, name) for name in names):
                raise BadInput(
                    f"--{option} {wanted!r} matches no work in this window",
                    _nearest_names(option, wanted, names),
                )
        if self and not any_kept:
            raise BadInput(
                "no work in this window matches all of the filters together",
                hint="leave one out, or widen the window with --all",
            )

    def _keeps(self, option: str, name: str) -> bool:
        values = getattr(self, option)
        return not values or any(_MATCHERS[option](wanted, name) for wanted in values)


def _nearest_names(option: str, wanted: str, names: list[str]) -> str:
    if option == "path":
        depth = max(1, folder_of(wanted).count("/"))
        names = sorted({"/".join(name.split("/")[:depth]) for name in names})
    elif option == "author":
        names = sorted({name.rpartition(" <")[0] for name in names})
    if not names:
        return "widen the window with --all"
    cure = nearest(wanted, names)
    return cure if cure.endswith("?") else nearest(wanted, names[:_MOST_CHOICES])
