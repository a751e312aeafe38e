"""What several pages say of a report's episodes."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any
from urllib.parse import urlencode

from site_builder.analysis.episodes import (
    EpisodeComparison,
    Success,
    compare_episodes,
    notes_on_all,
    success_of,
)
from site_builder.analysis.lineup import Lineup, Series
from site_builder.analysis.slices import in_order
from site_builder.analysis.tasks import FEWEST_TASKS
from site_builder.core.episode import Episode
from site_builder.web.tables import Cell, Table

MEAN_SCORE = "Own mean score"
RESULTS = {True: "succeeded", False: "failed", None: "not judged"}


@dataclass(frozen=True)
class Episodes:
    lineup: Lineup
    replay: str

    @cached_property
    def actors(self) -> list[Series]:
        """The series that acted: the main readout of each run of episodes."""
        return [
            series
            for series in self.lineup.series
            if series.run.episodes and series.readout == series.run.about.main_readout
        ]

    @cached_property
    def success(self) -> dict[str, Success]:
        """Each actor's success, by the key of its series."""
        return {series.key: success_of(series.run) for series in self.actors}

    @cached_property
    def comparisons(self) -> list[tuple[Series, Series, EpisodeComparison]]:
        every = ((a, b, compare_episodes(a.run, b.run)) for a, b in combinations(self.actors, 2))
        return [(a, b, comparison) for a, b, comparison in every if comparison.pairs]

    @property
    def notes(self) -> list[str]:
        return notes_on_all([series.run for series in self.actors])

    @property
    def interval_note(self) -> str:
        if any(series.run.rule for series in self.actors):
            return (
                "The steps of one episode are not independent, so intervals go by episode, "
                f"and fewer than {FEWEST_TASKS} episodes get none."
            )
        return (
            "Tries at one task are not independent, so intervals go by task, "
            f"and fewer than {FEWEST_TASKS} tasks get none."
        )

    @property
    def tasks(self) -> list[str]:
        return in_order({each.task for series in self.actors for each in series.run.episodes})

    @cached_property
    def goals(self) -> dict[str, str]:
        """Each task's goal, or one for an example where its episodes have several."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for series in self.actors:
            for episode in series.run.episodes:
                if episode.goal and episode.goal != episode.task:
                    found[episode.task][episode.goal] = None
        return {
            task: f"Such as: {first}" if others else first
            for task, (first, *others) in found.items()
        }

    @property
    def results(self) -> list[str]:
        found = {each.success for series in self.actors for each in series.run.episodes}
        return [name for success, name in RESULTS.items() if success in found]

    @cached_property
    def _rows(self) -> dict[str, dict[str, int]]:
        return {
            series.key: {case.id: row for row, case in enumerate(series.cases) if case}
            for series in self.lineup.series
        }

    def link(self, series: Series, **filters: str) -> str:
        return f"{self.replay}#{urlencode({'readout': series.key, **filters})}"

    def step_link(self, series: Series, episode: Episode, number: int) -> str:
        """The address of step `number`, counted from 1, or of the last step if there are fewer."""
        row = self._rows[series.key][episode.steps[:number][-1]]
        return self.link(series, case=self.lineup.ids[row])

    def totals_table(self) -> Table:
        rows = []
        for series in self.actors:
            success = self.success[series.key]
            failed = len(success.first_wrong_steps)
            link = self.link(series, episode=RESULTS[False])
            rows.append(
                [
                    Cell(self.name(series)),
                    Cell(success.total, self.link(series) if success.total else None),
                    Cell(failed if success.total else None, link if failed else None),
                    Cell(success.episodes),
                ]
            )
        columns = ["Run", "Succeeded", "Failed", "Episodes"]
        if any(success.mean_score is not None for success in self.success.values()):
            columns.insert(2, MEAN_SCORE)
            for row, success in zip(rows, self.success.values(), strict=True):
                row.insert(2, Cell(success.mean_score, style=".1%"))
        notes, counted = [*self.notes, self.interval_note], "that succeed"
        if any(series.run.rule for series in self.actors):
            columns[1:3], counted = ["Every step right", "A wrong step"], "with every step right"
        return Table(f"Episodes {counted}, with 95% Wilson intervals", columns, rows, notes)

    def name(self, series: Series) -> str:
        """A run's name, with the fates of its steps, which must not pass for its episodes'."""
        name = series.name if len(self.lineup.runs) > 1 else series.run.about.name
        return f"{name} (steps: {series.tally.note})" if series.tally.note else name

    def for_page(self, series: Series) -> list[dict[str, Any]]:
        """The series' episodes, as `Episode` in `static/js/replay/episodes.js`."""
        rows, twins = self._rows[series.key], self._twins(series)
        wrong = success_of(series.run, series.readout).first_wrong_steps
        return [
            {
                "task": episode.task,
                "name": episode_name(episode),
                "goal": episode.goal,
                "result": RESULTS[episode.success],
                "ending": _ending_note(episode),
                "steps": [rows[step] for step in episode.steps],
                "firstWrong": wrong.get(episode.id),
                "twins": twins[episode.id],
            }
            for episode in series.run.episodes
        ]

    def _twins(self, series: Series) -> dict[str, list[dict[str, int | None]]]:
        twins = defaultdict(list)
        for a, b, comparison in self.comparisons:
            if series is not a and series is not b:
                continue
            other = b if series is a else a
            number = [each.key for each in self.lineup.series].index(other.key)
            places = {episode.id: at for at, episode in enumerate(other.run.episodes)}
            for pair in comparison.pairs:
                own, twin = (pair.a, pair.b) if series is a else (pair.b, pair.a)
                twins[own.id].append(
                    {"series": number, "episode": places[twin.id], "parting": pair.parting_step}
                )
        return twins


def episode_name(episode: Episode) -> str:
    return episode.task if episode.seed is None else f"{episode.task}, seed {episode.seed}"


def _ending_note(episode: Episode) -> str:
    """The episode's ending, or nothing where that only repeats its result."""
    return "" if episode.ending in ("success", "failure") else episode.ending
