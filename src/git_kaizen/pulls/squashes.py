"""Each pull request's whole change, as the one commit that squashing it would make."""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.git.commits import Commit
from git_kaizen.git.object_builder import ObjectBuilder
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.graph import Graph
from git_kaizen.pulls.proposal import Proposal


def build_squashes(
    sandbox: Sandbox, graph: Graph, proposals: Sequence[Proposal]
) -> dict[int, Commit]:
    """By number, for those with commits. The ids never vary, so their patches can be cached.

    Where the branch has that very commit, it is used, and no further patch need be read.
    """
    existing = {(c.tree, c.parents): c for c in graph.commits}
    builder, squashes = ObjectBuilder(sandbox.hash_name), {}
    for proposal in proposals:
        if proposal.start:
            tip, parents = proposal.tip, (proposal.start,)
            same = existing.get((tip.tree, parents), tip)
            if same.parents != parents:
                same = tip._replace(oid=builder.commit(tip.tree, parents), parents=parents)
            squashes[proposal.number] = same
    builder.flush(sandbox)
    return squashes
