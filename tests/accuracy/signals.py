"""Run the product on a clone, and note the signals that each model is given for each pair."""

import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from git_kaizen.fixes import tracer
from git_kaizen.git.repository import Repository
from git_kaizen.index import growth
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query
from git_kaizen.undo import finder

NAMES_A_COMMIT = re.compile(r'^\s*Fixes:.*|\b[0-9a-f]{7,40}\b(\s*\("[^)]*"\))?', re.I | re.M)


def run_watched(clone, patches, unsure_causes=False):
    """In this process, and from no index, so that every pair is judged. The index is not kept."""
    repo = Repository(clone)
    index = Path(repo.state_dir, "cache", "index")
    shutil.rmtree(index, ignore_errors=True)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, index, ignore_errors=True)
        for one in [*patches, patch.object(growth, "_WORTH_A_WORKER", ())]:
            stack.enter_context(one)
        analyse(repo, Query(since=None, unsure_causes=unsure_causes), pulls=False)


def suspects_of(clone, fixes):
    """By fix and suspect, with the names of commits hidden in every message."""
    found, latest = {}, {}
    read_commits, likelihoods = growth.read_commits, tracer.likelihoods

    def without_names(*args):
        commits = read_commits(*args)
        return [c._replace(message=NAMES_A_COMMIT.sub("", c.message)) for c in commits]

    def said_fixes(graph, start, stop=None):
        return [n for n, c in enumerate(graph.commits[start:stop], start) if c.oid in fixes]

    def weigh(suspects, mentioned):
        latest["suspects"] = suspects
        return likelihoods(suspects, mentioned)

    def trace(self):
        self._weigh(earliest=0)
        commits = self._past.graph.commits
        found[commits[self._position].oid] = {
            commits[n].oid if n >= 0 else "": signals for n, signals in latest["suspects"].items()
        }
        return []

    patches = [
        patch.object(growth, "read_commits", without_names),
        patch.object(growth, "said_fixes", said_fixes),
        patch.object(tracer, "likelihoods", weigh),
        patch.object(tracer.Tracer, "sure_causes", lambda *_: []),
        patch.object(tracer.Tracer, "likeliest_causes", trace),
    ]
    run_watched(clone, patches, unsure_causes=True)
    return found


def evidence_of(clone):
    """By pair, what the rules for fixes were given; and each later commit's undos, as given."""
    fixes, groups = {}, []
    is_sure, with_meanings = tracer.is_sure, finder.with_meanings

    def judge_fix(evidence):
        fixes[evidence.cause.commit.oid, evidence.fix.commit.oid] = evidence
        return is_sure(evidence)

    def judge_undos(contents, texts):
        groups.append((contents, texts))
        return with_meanings(contents, texts)

    patches = [
        patch.object(tracer, "is_sure", judge_fix),
        patch.object(finder, "with_meanings", judge_undos),
    ]
    run_watched(clone, patches)
    return fixes, groups
