"""Git's own three-way merges of trees, for the repositories that pygit2 cannot open."""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.git.sandbox import Sandbox


def merge_trees(sandbox: Sandbox, triples: Sequence[Sequence[str]]) -> list[str | None]:
    """Each is a base and two sides. None is a conflict; a missing blob cuts the list short."""
    if not triples:
        return []
    from git_kaizen.git.object_builder import ObjectBuilder

    # Git 2.39 takes no merge base, so each merge gets a history of three commits.
    builder, requests = ObjectBuilder(sandbox.hash_name), []
    for base, *sides in triples:
        root = builder.commit(base, [])
        requests.append(" ".join(builder.commit(tree, [root]) for tree in sides) + "\n")
    builder.flush(sandbox)
    command = ("merge-tree", "--stdin", "--name-only", "--no-messages")
    output = sandbox.attempt(*command, stdin="".join(requests).encode()).output
    answers = (answer.split(b"\0") for answer in output.split(b"\0\0")[:-1])
    return [answer[1].decode() if answer[0] == b"1" else None for answer in answers]
