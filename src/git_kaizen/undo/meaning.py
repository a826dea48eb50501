"""Give each pair of one later commit its kind, or none if the work was rejected."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from git_kaizen.undo.content import NOTES, UndoContent, is_work
from git_kaizen.undo.evidence import UndoEvidence, chance_of_rejection
from git_kaizen.undo.line_text import LineText
from git_kaizen.undo.overwrites import why_overwritten
from git_kaizen.undo.pairs import RECENT, UndoPair
from git_kaizen.undo.wording import read_wording

LEAST_CHANCE_OF_REJECTION = 0.75
_MAX_SHARE_OF_A_SWEEP = 0.25
# People take back a line or two beside other work all the time.
_FEWEST_LINES_BESIDE_OTHER_WORK = 5


def with_meanings(contents: Sequence[UndoContent], texts: Sequence[LineText]) -> list[UndoPair]:
    """Without the pairs that are only rework."""
    pairs = zip(contents, texts, strict=True)
    return list(_judged([UndoEvidence(one, text, read_wording(one.pair)) for one, text in pairs]))


def _judged(group: Sequence[UndoEvidence]) -> Iterator[UndoPair]:
    silent = [one for one in group if not one.content.pair.declared and not _why_housekeeping(one)]
    is_rollback = any(one.content.pair.declared for one in group)
    may_overwrite = silent and (not is_rollback or silent[0].wording.reverts_a_pull)
    overwritten = why_overwritten(silent) if may_overwrite else ""
    for evidence in group:
        content, pair = evidence.content, evidence.content.pair
        housekeeping = _why_housekeeping(evidence) if pair.confirmed else ""
        if overwritten and not (pair.declared or housekeeping):
            yield pair.of_kind("overwritten", overwritten)
        elif not (pair.declared or _is_undo(evidence)):
            continue
        elif housekeeping:
            yield pair.of_kind("housekeeping", housekeeping)
        elif pair.declared:
            yield pair
        elif not content.mostly_undoes:
            yield pair.of_kind("doubtful", "a commit that is mostly other work put a file back")
        else:
            yield _of_silent(evidence)


def _is_undo(evidence: UndoEvidence) -> bool:
    content, text, _ = evidence
    if not content.mostly_undoes:
        is_sizeable = content.pair.lines_reversed >= _FEWEST_LINES_BESIDE_OTHER_WORK
        return content.file_put_back and is_sizeable
    return content.is_exact or not (text.is_rework or text.leaves_a_copy)


def _why_housekeeping(evidence: UndoEvidence) -> str:
    content, text, wording = evidence
    if content.kinds and not any(map(is_work, content.kinds)):
        sorts = sorted(kind if kind == NOTES else f"{kind} files" for kind in content.kinds)
        return f"only {' and '.join(sorts)} went back"
    # Going back to a dependency's last release on purpose rejects the upgrade.
    on_purpose = content.pair.declared or wording.revert
    if text.only_own_version or (text.only_versions and not on_purpose):
        return "only version numbers went back"
    if wording.for_a_while:
        return f'the removal was planned: the target\'s subject says "{wording.for_a_while}"'
    if content.pair.declared:
        return ""
    if text.only_remarks:
        return "only comments, debugging output or markers of a conflict went back"
    if text.leaves_a_copy or (content.was_copied and content.file_deleted and not wording.revert):
        return "a second copy went; the lines are still there"
    if wording.litter and wording.removal and not wording.revert:
        return f'only litter went: the later subject says "{wording.litter}"'
    return ""


def _of_silent(evidence: UndoEvidence) -> UndoPair:
    content, _, wording = evidence
    pair = content.pair
    # The model doubts a small part of a large commit, but a rollback means all of its parts.
    is_rollback = wording.revert and (content.file_put_back or content.only_undoes)
    if chance_of_rejection(evidence) >= LEAST_CHANCE_OF_REJECTION or is_rollback:
        return pair
    if not (wording.revert or wording.restore or wording.fault):
        if wording.successor:
            return pair.of_kind("superseded", f'the later message says "{wording.successor}"')
        if evidence.share_of_later < _MAX_SHARE_OF_A_SWEEP and not content.lines_return:
            sizes = f"{pair.lines_reversed:,} of the later commit's {content.later_lines:,} lines"
            return pair.of_kind("superseded", f"it is {sizes}")
    # Settings and texts also go back when their time is over, so there it must be soon, or said.
    is_soon = pair.age <= RECENT and (evidence.is_code or not content.file_deleted)
    is_meant = content.is_exact and (is_soon or wording.fault)
    if (content.only_undoes and "code" in content.kinds) or is_meant:
        return pair
    return pair.of_kind("doubtful", "neither the message nor the change tells why")
