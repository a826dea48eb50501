"""The labelled pairs in this folder, and the clones that a user names for them."""

import csv
import sys
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Row(NamedTuple):
    """`use` is `fit` or `held out`, or `drawn` for a random pair that the product was sure of."""

    repository: str
    earlier: str
    later: str
    label: str
    use: str

    @property
    def key(self):
        return self.earlier, self.later


def read_rows(name):
    with open(FOLDER / f"{name}.tsv", newline="") as file:
        return [Row(**fields) for fields in csv.DictReader(file, delimiter="\t")]


def named_clones(arguments):
    """From `OWNER/NAME=CLONE`, or from a folder of clones that are each called `OWNER+NAME`."""
    clones = {}
    for argument in arguments:
        name, is_pair, path = argument.partition("=")
        if is_pair:
            clones[name] = Path(path)
        elif Path(argument).is_dir():
            clones |= {path.name.replace("+", "/"): path for path in Path(argument).glob("*+*")}
        else:
            sys.exit(f"{argument} is neither OWNER/NAME=CLONE nor a folder of clones")
    return clones
