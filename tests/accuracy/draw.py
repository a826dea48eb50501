"""Draw pairs at random, and print them for labelling by `criteria.md`.

    python tests/accuracy/draw.py undos|fixes STATUS COUNT SEED CLONES...

At most three pairs share a later commit. Each is headed by its row for the file, less the label.
"""

import random
import sys
from collections import Counter

from labels import named_clones
from score import listed
from sheets import sheet

MOST_FOR_ONE_COMMIT = 3


def draw(name, status, count, seed, clones):
    pool = [
        (repository, *key, row["paths"])
        for repository, clone in sorted(clones.items())
        for key, row in listed(clone, name).items()
        if row["status"] == status
    ]
    random.Random(seed).shuffle(pool)
    taken, drawn = Counter(), []
    for pair in pool:
        taken[pair[2]] += 1
        if taken[pair[2]] <= MOST_FOR_ONE_COMMIT:
            drawn.append(pair)
    return drawn[:count]


def main(name, status, count, seed, *arguments):
    clones = named_clones(arguments)
    for repository, earlier, later, paths in draw(name, status, int(count), seed, clones):
        print(f"=== {repository}\t{earlier}\t{later}")
        print(sheet(clones[repository], earlier, later, paths))


if __name__ == "__main__":
    main(*(sys.argv[1:] if len(sys.argv) > 5 else sys.exit(__doc__)))
