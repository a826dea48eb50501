"""Tell when a commit about something else surely wiped work out, as from a stale checkout.

People also take one commit back in passing and on purpose, so that alone is never sure.
"""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.undo.evidence import UndoEvidence
from git_kaizen.undo.pairs import RECENT

_MANY_VICTIMS = 3


def why_overwritten(group: Sequence[UndoEvidence]) -> str:
    """The reason in words, or nothing. The pairs have one later commit, and no message."""
    wording = group[0].wording
    if wording.reverts_a_pull:
        return "it went with the revert of a merge of the main branch"
    put_back = [one for one in group if one.content.file_put_back]
    if wording.revert or wording.restore or not put_back:
        return ""
    unrelated = [one for one in group if one.wording.is_unrelated and one.is_code]
    outdated = [one for one in unrelated if one.content.file_put_back and one.content.lines_return]
    recent = [one for one in unrelated if _is_recent_and_gone_whole(one)]
    # Removing a feature takes many commits' work out, but brings no older lines back.
    is_sure = len(outdated) >= _MANY_VICTIMS or (
        not wording.removal and (len(outdated) > 1 or len(recent) >= _MANY_VICTIMS)
    )
    if is_sure and wording.has_topic:
        return "the later message is about something else, yet several commits' files went back"
    if wording.sync and not wording.removal and any(one.is_code for one in put_back):
        return f'the later subject says "{wording.sync}", and an older file is back'
    if all(one.content.pair.age < 0 for one in put_back):
        return "the later commit was written before it, and an older file is back"
    return ""


def _is_recent_and_gone_whole(evidence: UndoEvidence) -> bool:
    content = evidence.content
    return content.pair.age <= RECENT and (content.file_put_back or content.file_deleted)
