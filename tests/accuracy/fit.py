"""Refit the weights to the rows marked `fit`, and show what the held-out rows lose without a rule.

    python tests/accuracy/fit.py CLONES...

Every repository of those rows must be named. It rewrites the product's `weights.json`.
"""

import json
import sys
from collections import Counter
from unittest.mock import patch

import numpy
from labels import named_clones, read_rows
from scipy.optimize import minimize
from signals import evidence_of, suspects_of

from git_kaizen.fixes import fix_confidence
from git_kaizen.history import fitted
from git_kaizen.undo import meaning
from git_kaizen.undo.evidence import rejection_signals
from git_kaizen.undo.line_text import LineText
from git_kaizen.undo.wording import Wording

# How strongly each weight is drawn towards zero. The rarest clues to a cause are the strongest.
PENALTY, PENALTY_FOR_CAUSES = 1.0, 0.1


def fit_choice(choices, strength):
    """Each choice is a list of options, as (signals, whether it is the right one)."""
    names = list(choices[0][0][0])
    options = [option for choice in choices for option in choice]
    values = numpy.array(
        [[float(signals.get(name, 0)) for name in names] for signals, _ in options]
    )
    right = numpy.array([is_right for _, is_right in options], dtype=float)
    choice_of = numpy.repeat(numpy.arange(len(choices)), [len(choice) for choice in choices])
    penalty = numpy.array([strength * (name != "always") for name in names])

    def loss(weights):
        odds = numpy.exp(values @ weights)
        totals = numpy.bincount(choice_of, odds)
        slope = values.T @ (odds / totals[choice_of] - right) + penalty * weights
        return numpy.log(totals).sum() - right @ values @ weights + penalty @ weights**2 / 2, slope

    weights = minimize(loss, numpy.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def fit_logistic(cases):
    """A yes or no is a choice between the signals and nothing."""
    return fit_choice([[(signals, is_so), ({}, not is_so)] for signals, is_so in cases], PENALTY)


def store(model, weights):
    stored = json.loads(fitted.WEIGHTS_PATH.read_text()) | {model: weights}
    fitted.WEIGHTS_PATH.write_text(json.dumps(stored, indent=2) + "\n")
    fitted.read_weights.cache_clear()


def fit_causes(clones):
    rows, suspects = read_rows("causes"), {}
    for repository in dict.fromkeys(row.repository for row in rows):
        fixes = {row.later for row in rows if row.repository == repository}
        suspects |= suspects_of(clones[repository], fixes)
    traced = [row for row in rows if row.earlier in suspects.get(row.later, ())]
    choices = [
        [(signals, suspect == row.earlier) for suspect, signals in suspects[row.later].items()]
        for row in traced
        if row.use == "fit"
    ]
    store("cause", fit_choice(choices, PENALTY_FOR_CAUSES))
    held_out = [row for row in rows if row.use == "held out"]
    first = [
        max(found, key=lambda suspect: fitted.score("cause", found[suspect])) == row.earlier
        for row in held_out
        if (found := suspects.get(row.later))
    ]
    print(f"causes: the named one ranks first for {sum(first)} of {len(held_out)} held-out fixes")


def undo_statuses(groups):
    pairs = (pair for contents, texts in groups for pair in meaning.with_meanings(contents, texts))
    return {pair.key: pair.kind or "counted" for pair in pairs}


def fit_rejection(rows, groups):
    signals = {}

    def chance(evidence):
        signals[evidence.content.pair.key] = rejection_signals(evidence)
        return 0

    with patch.object(meaning, "chance_of_rejection", chance):
        undo_statuses(groups)
    fitting = (row for row in rows if row.use == "fit" and row.key in signals)
    store("rejection", fit_logistic([(signals[r.key], r.label == "rejected") for r in fitting]))


def tally(rows, statuses):
    """How many sure statuses agree with their labels, and how many do not."""
    right = {"rejected": "counted", "right": "counted"}
    found = ((statuses.get(row.key, "doubtful"), right.get(row.label, row.label)) for row in rows)
    return Counter(
        f"{status} {'right' if status == label else 'wrong'}"
        for status, label in found
        if status != "doubtful"
    )


def show_losses(rows, judge, variants):
    """`variants` are patches by name, each of which takes one rule or signal away."""
    rows = [row for row in rows if row.use == "held out"]
    whole = tally(rows, judge())
    print(f"{len(rows)} held-out rows: {dict(sorted(whole.items()))}")
    for name, without in variants.items():
        with without:
            change = tally(rows, judge())
        change.subtract(whole)
        print(f"  without {name}:", ", ".join(f"{k} {n:+}" for k, n in sorted(change.items()) if n))


def without_weights(model):
    weights = fitted.read_weights()[model]
    return {name: patch.dict(weights, {name: 0}) for name in weights if name != "always"}


def without_fields(values):
    nothing = property(lambda _: False)
    return {f"{values.__name__}.{n}": patch.object(values, n, nothing) for n in values._fields}


def main(arguments):
    clones, undo_rows, fix_rows = named_clones(arguments), read_rows("undos"), read_rows("fixes")
    used = [row for row in (*undo_rows, *fix_rows) if row.use != "drawn"]
    if absent := {row.repository for row in (*used, *read_rows("causes"))} - clones.keys():
        sys.exit(f"also name clones of {', '.join(sorted(absent))}")
    fit_causes(clones)
    fixes, groups, keys = {}, [], {row.key for row in used}
    for repository in dict.fromkeys(row.repository for row in used):
        its_fixes, its_groups = evidence_of(clones[repository])
        fixes |= {key: its_fixes[key] for key in its_fixes.keys() & keys}
        groups += [g for g in its_groups if any(content.pair.key in keys for content in g[0])]

    fit_rejection(undo_rows, groups)
    variants = without_weights("rejection") | without_fields(Wording) | without_fields(LineText)
    show_losses(undo_rows, lambda: undo_statuses(groups), variants)

    fitting = [row for row in fix_rows if row.use == "fit" and row.key in fixes]
    cases = [
        (fix_confidence.fault_signals(fixes[row.key]), row.label == "right") for row in fitting
    ]
    store("fault", fit_logistic(cases))
    variants = without_weights("fault")
    for rule in ("is_plain", "names_a_preference", "mends_a_fix"):
        variants[rule] = patch.object(fix_confidence, rule, lambda _: False)
    show_losses(
        fix_rows,
        lambda: {key: "counted" for key, one in fixes.items() if fix_confidence.is_sure(one)},
        variants,
    )


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
