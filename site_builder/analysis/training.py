"""Runs with a training step, as one curve for each model."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from site_builder.analysis.accuracy import Tally
from site_builder.analysis.lineup import Series
from site_builder.analysis.naming import path_parts
from site_builder.core.steps import NAMED_STEP, before_step

STEP_IN_NAME = re.compile(rf"{NAMED_STEP.pattern}|, step \d+", re.IGNORECASE)
SEPARATORS = " -_./,"


@dataclass(frozen=True)
class Checkpoint:
    step: int
    series: Series

    @property
    def tally(self) -> Tally:
        return self.series.tally


@dataclass(frozen=True)
class Curve:
    name: str
    checkpoints: list[Checkpoint]
    """Its checkpoints, by rising step."""

    @property
    def has_same_cases(self) -> bool:
        return len({tuple(map(bool, each.series.scored)) for each in self.checkpoints}) == 1

    @property
    def label(self) -> str:
        """Its name, with what a chart must say once it has left the page."""
        runs = [each.series.run for each in self.checkpoints]
        notes = ["log’s own verdicts"] * any(run.judged_by_log for run in runs)
        notes += ["cases differ by step"] * (not self.has_same_cases)
        notes += self.fates
        return f"{self.name} ({'; '.join(notes)})" if notes else self.name

    @property
    def fates(self) -> list[str]:
        """The notes of its checkpoints' tallies, each with the steps that it holds for."""
        steps = defaultdict(list)
        for each in self.checkpoints:
            steps[each.tally.note].append(f"step {each.step:,}")
        return [
            f"{'each step' if len(steps) == 1 else ', '.join(own)}: {note}"
            for note, own in steps.items()
            if note
        ]


def training_curves(lineup: Sequence[Series]) -> list[Curve]:
    """A curve for each model, if any has two steps. Unnamed models are told apart by path."""
    groups = defaultdict(list)
    for series in lineup:
        run, source = series.run, series.run.about.provenance
        if (step := source.known.step) is not None and run.scored:
            model = source.model or (before_step(run.source) if run.source else "")
            checkpoint = Checkpoint(step, series)
            groups[model, source.dataset, source.known.training, source.known.run_seed].append(
                checkpoint
            )
    if all(len({each.step for each in group}) < 2 for group in groups.values()):
        return []
    ordered = [sorted(group, key=lambda each: each.step) for group in groups.values()]
    names = list(map(_name, ordered))
    return [
        Curve(name if names.count(name) == 1 else f"{name} ({group[0].series.name})", group)
        for name, group in zip(names, ordered, strict=True)
    ]


def _name(checkpoints: list[Checkpoint]) -> str:
    """The model, or else what its checkpoints' names or paths share beside the step."""
    runs = [each.series.run for each in checkpoints]
    offered = [
        {runs[0].about.provenance.model or ""},
        {_beside_step(run.about.name) for run in runs},
        {_folder_before_step(path) for path in path_parts(runs)},
    ]
    first, last = runs[0].about.name, runs[-1].about.name
    span = first if len(runs) == 1 else f"{first} to {last}"
    return next((name for name, *others in offered if name and not others), span)


def _beside_step(name: str) -> str:
    """The name up to its step's folder, less the step. A file below that names no model."""
    *_, last = [None, *STEP_IN_NAME.finditer(name)]
    if not last:
        return name
    before, after = name[: last.start()], name[last.end() :].partition("/")[0]
    return (before.rstrip(SEPARATORS) + after).strip(SEPARATORS)


def _folder_before_step(path: Sequence[str]) -> str:
    steps = [at for at, part in enumerate(path) if at and NAMED_STEP.search(part)]
    return path[steps[-1] - 1] if steps else ""
