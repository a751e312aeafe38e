"""Click only at or above a confidence cutoff, and send the rest to review."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from site_builder.analysis.outcomes import point_hits
from site_builder.core.run import Case


def passing_score(case: Case, readout: str) -> float | None:
    """Its confidence, if it has a click, or a step's action, that a cutoff could allow."""
    acts = case.readouts[readout] or case.judged_by_log or (case.expected and case.action)
    return case.confidence if acts else None


LEAST_DIGITS = 4


def score_text(score: float, ascending: Sequence[float] = ()) -> str:
    """A score or a cutoff, as every page prints it.

    It is rounded down, and keeps enough digits to stay above each lower score in `ascending`.
    Typed as a cutoff, it therefore lets the same cases pass.
    """
    place, exact = bisect_left(ascending, score), repr(float(score))
    lower = ascending[place - 1] if place else -math.inf
    shorter = (
        float(Context(digits, ROUND_FLOOR).create_decimal(exact))
        for digits in range(LEAST_DIGITS, 18)
    )
    return next((repr(each) for each in shorter if each > lower), exact).removesuffix(".0")


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    wrong: int = 0
    review: int = 0
    withheld: int = 0
    """The part of `review` whose point was correct."""

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct,
            self.wrong + other.wrong,
            self.review + other.review,
            self.withheld + other.withheld,
        )


@dataclass(frozen=True)
class Clicks:
    """Proposed clicks: each one's score, and whether it would be correct."""

    scores: NDArray[np.float64]
    correct: NDArray[np.bool_]

    @classmethod
    def of(cls, cases: Sequence[Case], readout: str) -> "Clicks":
        """Best points, declined or not. A case without a point or a confidence never passes."""
        cases = [case for case in cases if not case.unscored]
        scores = [
            -math.inf if (score := passing_score(case, readout)) is None else score
            for case in cases
        ]
        return cls(np.array(scores), np.array([point_hits(c, readout) for c in cases], bool))

    def subset(self, chosen: NDArray[np.bool_]) -> "Clicks":
        return Clicks(self.scores[chosen], self.correct[chosen])

    def passing(self, cutoffs: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """How many correct and how many wrong clicks each cutoff allows."""
        right, wrong = np.sort(self.scores[self.correct]), np.sort(self.scores[~self.correct])
        return len(right) - right.searchsorted(cutoffs), len(wrong) - wrong.searchsorted(cutoffs)

    def counts(self, cutoff: float) -> Counts:
        correct, wrong = (int(count[0]) for count in self.passing(np.array([cutoff])))
        review = len(self.scores) - correct - wrong
        return Counts(correct, wrong, review, int(self.correct.sum()) - correct)

    @cached_property
    def _distinct(self) -> list[float]:
        return sorted(set(self.scores.tolist()))

    def text(self, score: float) -> str:
        return score_text(score, self._distinct)

    def shown(self, cutoff: float) -> float:
        """A number with few digits that lets the same clicks pass, so that it can be typed."""
        return float(self.text(cutoff))

    def candidate_cutoffs(self) -> NDArray[np.float64]:
        """Zero, the midpoints between distinct scores, and infinity, which rejects everything."""
        distinct = np.unique(self.scores[np.isfinite(self.scores)])
        return np.concatenate(
            [[distinct.min(initial=0)], (distinct[:-1] + distinct[1:]) / 2, [math.inf]]
        )

    def safest_cutoff(self) -> float:
        """The candidate that allows most clicks with none wrong; the smaller one on a tie."""
        cutoffs = self.candidate_cutoffs()
        _, wrong = self.passing(cutoffs)
        return float(cutoffs[wrong == 0][0])


@dataclass(frozen=True)
class Fold:
    held_out: str
    members: NDArray[np.bool_]
    cutoff: float
    counts: Counts


def held_out_folds(clicks: Clicks, groups: Sequence[str]) -> list[Fold]:
    """For each group: the cutoff fitted on all the others, and what it does to that group."""
    folds = []
    for group in sorted(set(groups)):
        members = np.array([member == group for member in groups])
        cutoff = clicks.subset(~members).safest_cutoff()
        folds.append(Fold(group, members, cutoff, clicks.subset(members).counts(cutoff)))
    return folds
