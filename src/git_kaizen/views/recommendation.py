"""A recommendation, the same wherever it is shown."""

from __future__ import annotations

from typing import Any

from git_kaizen.metrics.recommendation import Recommendation
from git_kaizen.views.document import Block, Command, Paragraph


def recommendation_json(found: Recommendation) -> dict[str, Any]:
    chance = None if found.chance is None else round(found.chance, 4)
    return {k: v for k, v in found._asdict().items() if k != "groups"} | {"chance": chance}


def recommendation_blocks(found: Recommendation) -> list[Block]:
    lead = Paragraph(" ".join(found.sentences), "lead")
    return [lead, Paragraph(["Next: ", Command(found.next)], "action")] if found.next else [lead]
