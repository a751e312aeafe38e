"""Several runs, or one run's readouts, side by side on the same cases."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TypeVar

from site_builder.analysis.accuracy import Tally, run_tally
from site_builder.analysis.outcomes import Outcome, outcome_of, point_hits
from site_builder.analysis.pairing import paired_positions
from site_builder.analysis.review import Clicks
from site_builder.analysis.tasks import tasks_of
from site_builder.core.errors import InputError
from site_builder.core.limits import refuse_run_count
from site_builder.core.run import Case, Run

T = TypeVar("T")


@dataclass(frozen=True)
class Series:
    """One readout of one run."""

    key: str
    name: str
    run: Run
    readout: str
    cases: tuple[Case | None, ...]
    """For each row of the lineup, this run's case, if it has one."""

    @cached_property
    def tally(self) -> Tally:
        return run_tally(self.run, self.readout)

    @property
    def acted(self) -> bool:
        """Whether its points were the ones clicked. An episode follows only the main readout."""
        return not self.run.episodes or self.readout == self.run.about.main_readout

    @property
    def asides(self) -> list[str]:
        """What sets its hits apart from clicks that were made and then measured."""
        return ["log’s own verdicts"] * self.run.judged_by_log + ["did not act"] * (not self.acted)

    @cached_property
    def label(self) -> str:
        """Its name, with what must be said beside any of its totals."""
        notes = self.asides + ([self.tally.note] if self.tally.note else [])
        return f"{self.name} ({', '.join(notes)})" if notes else self.name

    @cached_property
    def scored(self) -> list[Case | None]:
        return [None if case and case.unscored else case for case in self.cases]

    def each(self, measure: Callable[[Case, str], T]) -> list[T | None]:
        """For each row, `measure` of this run's case and readout, if it is scored."""
        return [measure(case, self.readout) if case else None for case in self.scored]

    @cached_property
    def outcomes(self) -> list[Outcome | None]:
        return [outcome_of(case, self.readout) if case else None for case in self.cases]

    @cached_property
    def tasks(self) -> list[str | None]:
        """For each row, the task of this run's case, if that is a step of an episode."""
        tasks = tasks_of(self.run)
        return [tasks.get(case.id) if case else None for case in self.cases]

    @cached_property
    def right(self) -> list[bool | None]:
        rows = zip(self.scored, self.outcomes, strict=True)
        return [outcome.is_right if case and outcome else None for case, outcome in rows]

    @cached_property
    def clicks(self) -> Clicks:
        return Clicks.of(self.run.cases, self.readout)

    @cached_property
    def has_confidence(self) -> bool:
        return any(case.confidence is not None for case in self.run.scored)


class Lineup:
    """A row for each distinct case. One that a run lists twice has two rows."""

    def __init__(self, runs: Sequence[Run], places: list[list[int]] | None = None) -> None:
        refuse_run_count(len(runs))
        refuse_mixed_rules(runs)
        self.runs = runs
        self.places = places or _places(runs)
        """For each run, the row of each of its cases."""
        placed = [
            dict(zip(rows, run.cases, strict=True))
            for rows, run in zip(self.places, runs, strict=True)
        ]
        rows = range(len(set().union(*placed)))
        self.aligned = [tuple(cases.get(row) for row in rows) for cases in placed]
        twins = [list(filter(None, cases)) for cases in zip(*self.aligned, strict=True)]
        self.rows = [min(cases, key=vagueness) for cases in twins]
        """Each row's case in the first run that says most of its target."""
        self.ids = distinct([cases[0].id for cases in twins])
        self.series = self._readout_series() if len(runs) == 1 else self._run_series()

    @cached_property
    def repeats(self) -> dict[str, list[Series]]:
        """By a readout's key, the later readouts that fare as it does in every case."""
        if len(self.series) == len(self.runs):
            return {}
        alike = defaultdict(list)
        for series in self.series:
            alike[*series.outcomes, *series.each(point_hits)].append(series)
        return {first.key: others for first, *others in alike.values() if others}

    def _readout_series(self) -> list[Series]:
        (run,), (cases,) = self.runs, self.aligned
        about = run.about
        readouts = sorted(about.readouts, key=lambda readout: readout != about.main_readout)
        labels = about.readouts if len(readouts) > 1 else {about.main_readout: about.name}
        return [Series(readout, labels[readout], run, readout, cases) for readout in readouts]

    def _run_series(self) -> list[Series]:
        labels = distinct([run.about.name for run in self.runs])
        keys = distinct(
            [re.sub(r"\W+", "-", label.lower()).strip("-") or "run" for label in labels]
        )
        return [
            Series(key, label, run, run.about.main_readout, cases)
            for key, label, run, cases in zip(keys, labels, self.runs, self.aligned, strict=True)
        ]


def refuse_mixed_rules(runs: Sequence[Run]) -> None:
    if len(rules := {run.rule: run.about.name for run in runs if run.rule}) > 1:
        (one, a), (other, b), *_ = rules.items()
        raise InputError(
            f"{a} is scored by the {one} rule and {b} by the {other} rule, so their figures do "
            "not compare. Pass --rule with one rule for both."
        )


def vagueness(case: Case) -> tuple[bool, bool]:
    return case.target_is_unknown, case.relative


def _places(runs: Sequence[Run]) -> list[list[int]]:
    places: list[list[int]] = []
    new_rows = count()
    for run in runs:
        rows: dict[int, int] = {}
        for earlier, its_rows in zip(runs, places, strict=False):
            if len(rows) == len(run.cases):
                break
            taken = set(rows.values())
            for at, twin in paired_positions(earlier, run).items():
                if its_rows[twin] not in taken:
                    rows.setdefault(at, its_rows[twin])
        places.append([rows[at] if at in rows else next(new_rows) for at in range(len(run.cases))])
    return places


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that has been used."""
    taken: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for name in names:
        free = name
        while free in taken:
            uses[name] += 1
            free = f"{name}-{uses[name] + 1}"
        taken[free] = None
    return list(taken)
