"""A cutoff certified for an error rate, by Learn-then-Test (Angelopoulos et al., 2021).

Each fixed share of the ranking gives a cutoff and a hypothesis, "more than `error_rate` of its
clicks are wrong". Exact binomial tails test them, and Holm's method keeps the chance of any false
rejection low. Only the order of the scores matters.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

from site_builder.analysis.accuracy import Tally
from site_builder.analysis.review import Clicks, Counts
from site_builder.core.errors import InputError

RISK = 0.05
SHARES = 20
"""The surest twentieth of the clicks, two twentieths, and so on to all of them."""


@dataclass(frozen=True)
class Certificate:
    error_rate: float
    cutoff: float | None
    """The lowest certified cutoff, which allows most clicks."""
    counts: Counts | None
    clicks_needed: int
    """How many clicks, none of them wrong, would certify a cutoff."""
    reason: str | None
    """Why there is no cutoff."""
    fates: Mapping[str, int] = field(default_factory=dict)
    """What became of the cases of its run, as in the run's `Score`."""

    @property
    def clicks(self) -> int:
        return self.counts.correct + self.counts.wrong if self.counts else 0


def refuse_error_rate(rate: float) -> None:
    if not 0.0001 <= rate < 1:
        raise InputError("An error rate is a share, at least 0.0001 and below 1, such as 0.05.")


def certify_run(clicks: Clicks, error_rate: float, total: Tally) -> Certificate:
    """The certificate of a run with this total. Its method needs independent clicks."""
    found = replace(
        certify(clicks, error_rate, "actions" if total.rule else "clicks"), fates=total.fates
    )
    if 0 < len(total.task_totals) < total.cases:
        reason = "Steps of one task are not independent, which a certificate needs."
        return replace(found, cutoff=None, counts=None, reason=reason)
    return found


def certify(clicks: Clicks, error_rate: float, deeds: str = "clicks") -> Certificate:
    refuse_error_rate(error_rate)
    needed = math.ceil(math.log(RISK / SHARES) / math.log1p(-error_rate))
    scores = np.sort(clicks.scores[np.isfinite(clicks.scores)])
    if len(scores) < needed:
        reason = (
            f"It takes {needed:,} {deeds} with none wrong, "
            f"and only {len(scores):,} have a confidence."
        )
        return Certificate(error_rate, None, None, needed, reason)
    cutoffs = _cutoffs(scores)
    correct, wrong = clicks.passing(cutoffs)
    p_values = bdtr(wrong, correct + wrong, error_rate)
    if (certified := holm(p_values, RISK)).any():
        cutoff = clicks.shown(float(cutoffs[certified].min()))
        return Certificate(error_rate, cutoff, clicks.counts(cutoff), needed, None)
    best = np.lexsort((wrong / np.maximum(correct + wrong, 1), p_values.round(3)))[0]
    made = correct[best] + wrong[best]
    verdict = "too many" if wrong[best] > error_rate * made else f"too few {deeds} to be sure"
    reason = f"The best has {wrong[best]:,} wrong in {made:,} {deeds}, which is {verdict}."
    return Certificate(error_rate, None, None, needed, reason)


def _cutoffs(ascending: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each is the next score above those that a share leaves out. Fixed from below like this, it
    says nothing of the clicks that pass, even with ties. Where none is above, it is the highest."""
    left_out = np.arange(1, SHARES) * len(ascending) // SHARES
    above = ascending.searchsorted(ascending[np.maximum(left_out - 1, 0)], side="right")
    return ascending[[0, *np.minimum(above, len(ascending) - 1)]]


def holm(p_values: NDArray[np.float64], risk: float) -> NDArray[np.bool_]:
    order = np.argsort(p_values)
    rejected = np.empty(len(order), bool)
    rejected[order] = np.logical_and.accumulate(
        p_values[order] <= risk / np.arange(len(order), 0, -1)
    )
    return rejected
