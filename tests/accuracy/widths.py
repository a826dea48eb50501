"""How wide are the intervals of line survival, against those of another release?

    python tests/accuracy/widths.py OTHER_GIT_KAIZEN CLONES...

Both report on each clone as of its tip: by agent and by model, on 90 days and on all history. It
prints the median ratio over the pairs that both compare, and exits 1 if that misses the target.
"""

import json
import subprocess
import sys
from itertools import product
from statistics import median

TARGET = 0.65


def widths(program, clone, options):
    printed = subprocess.check_output([program, "report", "--json", *options], cwd=clone)
    return {
        frozenset((row["a"], row["b"])): row["high"] - row["low"]
        for row in json.loads(printed)["comparisons"]
        if row["metric"] == "line_survival" and row["low"] is not None
    }


def main(other, *clones):
    ratios = {"--since=90d": [], "--all": []}
    for clone in clones:
        tip = subprocess.check_output(["git", "-C", clone, "log", "-1", "--format=%cI"], text=True)
        own, questions = [], list(product(ratios, ("agent", "model")))
        options = [[window, "--by", by, "--as-of", tip.strip()] for window, by in questions]
        # One release after the other, as each builds an index of its own.
        answers = [[widths(name, clone, one) for one in options] for name in (other, "git-kaizen")]
        for (window, _), theirs, ours in zip(questions, *answers, strict=True):
            found = [ours[pair] / theirs[pair] for pair in ours if pair in theirs]
            ratios[window] += found
            own += found
        print(clone, summary(own), flush=True)
    for window, found in ratios.items():
        print(window, summary(found))
    every = [ratio for found in ratios.values() for ratio in found]
    print("all", summary(every))
    return int(not every or median(every) > TARGET)


def summary(ratios):
    return f"{median(ratios):.3f} over {len(ratios)} pairs" if ratios else "no pair"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[2:] else __doc__)
