"""Hits over cases, with their uncertainty, whole and by slice."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from scipy.stats import binomtest

from site_builder.analysis.outcomes import outcome_of
from site_builder.runs.model import Case


@dataclass(frozen=True)
class Tally:
    hits: int
    cases: int

    @property
    def accuracy(self) -> float:
        return self.hits / self.cases

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson interval."""
        low, high = binomtest(self.hits, self.cases).proportion_ci(method="wilson")
        return float(low), float(high)


def tally(cases: Iterable[Case], readout: str) -> Tally:
    right = [outcome_of(case, readout).is_right for case in cases]
    return Tally(sum(right), len(right))


def tally_by(
    cases: Iterable[Case], readout: str, group_of: Callable[[Case], str]
) -> dict[str, Tally]:
    groups = defaultdict(list)
    for case in cases:
        groups[group_of(case)].append(case)
    return {group: tally(members, readout) for group, members in groups.items()}


def error_rate_bound(wrong: int, clicks: int) -> float:
    """The exact one-sided 95% upper bound on the share of wrong clicks."""
    return float(binomtest(wrong, clicks, alternative="less").proportion_ci().high)
