"""The weights of the fitted models. `tests/accuracy/fit.py` writes them from labelled pairs."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from math import exp
from pathlib import Path

WEIGHTS_PATH = Path(__file__).with_name("weights.json")


def score(model: str, signals: Mapping[str, float]) -> float:
    """The logarithm of the odds."""
    return sum([weight * signals[name] for name, weight in read_weights()[model].items()])


def chance(model: str, signals: Mapping[str, float]) -> float:
    return 1 / (1 + exp(-score(model, signals)))


@cache
def read_weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS_PATH.read_text())
    return weights
