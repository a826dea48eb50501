"""Score the installed `git kaizen` against the labelled pairs.

    python tests/accuracy/score.py CLONES...

Each argument is OWNER/NAME=CLONE, or a folder of clones that are each called OWNER+NAME. Rows of
other repositories are left out. It exits 1 if the drawn pairs miss a target.
"""

import json
import subprocess
import sys
from collections import Counter

from labels import named_clones, read_rows

# By file: the command that lists its pairs, and the field that holds the later commit.
# The index that `fixes` builds serves `reverts` too, so it comes first.
COMMANDS = {"fixes": ("fixes", "fixed_by"), "undos": ("reverts", "undone_by")}
# A status, the label that it claims, and the share of the drawn pairs that must have it.
CLAIMS = [
    ("undos", "counted", "rejected", 0.9),
    ("undos", "overwritten", "overwritten", 0.85),
    ("undos", "housekeeping", "housekeeping", 0),
    ("undos", "superseded", "superseded", 0),
    ("fixes", "counted", "right", 0.85),
]


def listed(clone, name):
    """The product's row for each pair."""
    command, later = COMMANDS[name]
    listing = subprocess.check_output(["git", "-C", clone, "kaizen", command, "--all", "--json"])
    return {(row["target"], row[later]): row for row in json.loads(listing)[command]}


def main(arguments):
    clones, outcomes = named_clones(arguments), Counter()
    for name in COMMANDS:
        rows = [row for row in read_rows(name) if row.repository in clones]
        for repository in dict.fromkeys(row.repository for row in rows):
            found = listed(clones[repository], name)
            outcomes.update(
                (name, row.use, found.get(row.key, {}).get("status"), row.label)
                for row in rows
                if row.repository == repository
            )
    passed = True
    for use in ("fit", "held out", "drawn"):
        for name, status, label, target in CLAIMS:
            own = {key[2:]: count for key, count in outcomes.items() if key[:2] == (name, use)}
            right = own.get((status, label), 0)
            claimed = sum(count for key, count in own.items() if key[0] == status)
            real = sum(count for key, count in own.items() if key[1] == label)
            if claimed:
                print(f"{use}, {name}, {status}: {right} of {claimed} right; {real} have the label")
            passed &= use != "drawn" or right >= target * claimed
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or sys.exit(__doc__)))
