"""A cutoff certified for an error rate, by Learn-then-Test (Angelopoulos et al., 2021).

Each cutoff of a fixed grid is a hypothesis, "more than `error_rate` of its clicks are wrong".
Exact binomial tails test them, and Holm's method keeps the chance of any false rejection low.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, logit

from site_builder.analysis.review import Clicks, Counts

RISK = 0.05
GRID = np.array([*(np.arange(20) / 20), 0.98, 0.99])


@dataclass(frozen=True)
class Certificate:
    error_rate: float
    cutoff: float | None
    """The lowest certified cutoff, which allows most clicks."""
    counts: Counts | None
    clicks_needed: int
    """How many clicks, none of them wrong, would certify a cutoff."""


def certify(clicks: Clicks, error_rate: float) -> Certificate:
    grid = fixed_grid(clicks)
    correct, wrong = clicks.passing(grid)
    certified = grid[holm(bdtr(wrong, correct + wrong, error_rate), RISK)]
    cutoff = float(certified.min()) if len(certified) else None
    return Certificate(
        error_rate=error_rate,
        cutoff=cutoff,
        counts=None if cutoff is None else clicks.counts(cutoff),
        clicks_needed=math.ceil(math.log(RISK / len(grid)) / math.log1p(-error_rate)),
    )


def fixed_grid(clicks: Clicks) -> NDArray[np.float64]:
    """The grid on the scores' scale: probabilities, their logarithms, percentages or logits."""
    scores = clicks.scores[np.isfinite(clicks.scores)]
    low, high = scores.min(initial=0), scores.max(initial=0)
    positive = np.maximum(GRID, 1e-9)
    if low == 0 and high <= 100:
        return GRID if high <= 1 else np.round(GRID * 100)
    # Rounded, so that the cutoff that a page prints is the one that was tested.
    return np.asarray(np.round(np.log(positive) if high == 0 else logit(positive), 2))


def holm(p_values: NDArray[np.float64], risk: float) -> NDArray[np.bool_]:
    order = np.argsort(p_values)
    rejected = np.empty(len(order), bool)
    rejected[order] = np.logical_and.accumulate(
        p_values[order] <= risk / np.arange(len(order), 0, -1)
    )
    return rejected
