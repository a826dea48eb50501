"""Notes trees of any fan-out, mixed ones too. On the commit path."""

from __future__ import annotations

from git_kaizen.git.objects import FILE, FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from git_kaizen.git.objects import ObjectReader, ObjectWriter, Tree

    # Takes the id of an object's present note, if it has one; gives the id of its new note.
    Edit = Callable[[str | None], str]

_MAX_NOTES_PER_TREE = 256


def list_notes(
    reader: ObjectReader, commits: Iterable[str], id_length: int
) -> tuple[list[tuple[str, str]], int]:
    """Each (annotated object, note blob) of some notes commits, and how many trees are missing.

    A tree is opened once however often it is named, so one that names the same subtree at
    every level takes no exponential time.
    """
    notes: dict[tuple[str, str], None] = {}
    level = {f"{commit}^{{tree}}": "" for commit in commits}
    opened: set[str] = set()
    missing = 0
    while level:
        below = {}
        for prefix, tree in zip(level.values(), reader.read_all(level), strict=True):
            if (entries := reader.parse_tree(tree)) is None:
                missing += 1
                continue
            rest = id_length - len(prefix)
            for name, (mode, oid) in entries.items():
                if _is_note(name, mode, rest):
                    notes[prefix + name.decode(), oid] = None
                elif mode == FOLDER and len(name) == 2 < rest and _is_hex(name):
                    if oid not in opened:
                        below[oid] = prefix + name.decode()
                    opened.add(oid)
        level = below
    return list(notes), missing


def find_notes(reader: ObjectReader, commit: str, targets: Iterable[str]) -> list[tuple[str, str]]:
    """As `list_notes`, for some annotated objects. Only the trees on the way are read."""
    notes = []
    level, depth = [(f"{commit}^{{tree}}", list(targets))], 0
    while level:
        below: list[tuple[str, list[str]]] = []
        for (_, wanted), tree in zip(level, reader.read_all(t for t, _ in level), strict=True):
            if (entries := reader.parse_tree(tree)) is None:
                continue
            by_folder: dict[str, list[str]] = {}
            for target in wanted:
                rest = target[depth:].encode()
                if rest in entries and _is_note(rest, entries[rest][0], len(rest)):
                    notes.append((target, entries[rest][1]))
                if len(rest) > 2 and (folder := _folder(entries, rest[:2])):
                    by_folder.setdefault(folder, []).append(target)
            below += by_folder.items()
        level, depth = below, depth + 2
    return notes


def edit_notes(
    reader: ObjectReader, writer: ObjectWriter, tree: str | None, edits: dict[bytes, Edit]
) -> str:
    """The tree with some notes changed. `edits` is keyed by object id, without the folders above.

    Only the trees on the way are read. A full tree is split as a whole, because libgit2 does
    not find a note that stands beside a folder with its prefix.
    """
    entries: Tree = reader.tree(tree) if tree else {}
    rest = len(next(iter(edits), b""))
    here = {name for name, (mode, _) in entries.items() if _is_note(name, mode, rest)}
    split = len(here | edits.keys()) > _MAX_NOTES_PER_TREE
    if split:
        edits = edits | {name: _moved(entries.pop(name)[1], edits.get(name)) for name in here}
    below: dict[bytes, dict[bytes, Edit]] = {}
    for name, edit in edits.items():
        if name in here and not split:
            entries[name] = FILE, edit(entries[name][1])
        elif split or _folder(entries, name[:2]):
            below.setdefault(name[:2], {})[name[2:]] = edit
        else:
            entries[name] = FILE, edit(None)
    for prefix, inner in below.items():
        entries[prefix] = FOLDER, edit_notes(reader, writer, _folder(entries, prefix), inner)
    return writer.tree(entries)


def _moved(note: str, edit: Edit | None) -> Edit:
    return lambda _: edit(note) if edit else note


def _folder(entries: Tree, name: bytes) -> str | None:
    mode, oid = entries.get(name, (FILE, None))
    return oid if mode == FOLDER else None


def _is_note(name: bytes, mode: bytes, length: int) -> bool:
    return len(name) == length and mode.startswith(b"100") and _is_hex(name)


def _is_hex(name: bytes) -> bool:
    return not name.strip(b"0123456789abcdef")
