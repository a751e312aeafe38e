"""Which tasks succeed, where the failures go wrong, and where two runs part."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import TypeVar

from site_builder.analysis.accuracy import tally_by
from site_builder.analysis.episodes import EpisodeComparison, EpisodePair
from site_builder.analysis.lineup import Series
from site_builder.analysis.outcomes import outcome_of
from site_builder.analysis.tasks import tasks_of
from site_builder.core.episode import Episode
from site_builder.core.run import Case
from site_builder.report.captions import caption
from site_builder.report.episodes import RESULTS, Episodes, episode_name
from site_builder.report.gallery import Picture
from site_builder.report.pins import PINS
from site_builder.report.report import Report
from site_builder.web.pages import Kind, Page
from site_builder.web.tables import Cell, Table

KIND = Kind("episodes", "report/episodes.html", "site_builder.checks.still_page", "tables.js")
PLACE = 5
MOST_PICTURED = 6
MOST_ROWS = 1000

T = TypeVar("T")


@dataclass(frozen=True)
class Still:
    """One step of one run's episode."""

    series: Series
    episode: Episode
    number: int
    case: Case
    picture: Picture | None
    link: str

    @property
    def name(self) -> str:
        return episode_name(self.episode)

    @property
    def title(self) -> str:
        return self.episode.goal or self.name

    @property
    def result(self) -> str:
        return RESULTS[self.episode.success]

    @property
    def pin(self) -> str:
        outcome = outcome_of(self.case, self.series.readout)
        return "declined" if self.case.declined else PINS[outcome]

    @property
    def caption(self) -> str:
        return caption(self.case, self.series.readout)

    @property
    def is_wide(self) -> bool:
        return bool(self.picture and self.picture.size.width > self.picture.size.height)


def page(report: Report) -> Page | None:
    episodes = report.episodes
    if not episodes.actors:
        return None
    return Page(
        f"{report.prefix}episodes.html",
        KIND,
        "Episodes",
        invitation=(
            "Where do tasks go wrong?",
            "The right steps of each episode, and its first wrong one."
            if report.rule
            else "Success by task, and the first wrong step of each failure.",
        ),
        context={
            "report": report,
            "most_rows": MOST_ROWS,
            "introduction": None,
            "by_task": _steps_by_task(report) if report.rule else _by_task(episodes),
            "failures": [_failures(report, series) for series in episodes.actors],
            "pairings": [_pairing(report, *each) for each in episodes.comparisons],
        },
    )


def still(report: Report, series: Series, episode: Episode, number: int) -> Still:
    """A step of an episode, on the run's own screenshot."""
    number = min(number, len(episode.steps))
    case = series.run.steps_of(episode)[number - 1]
    link = report.episodes.step_link(series, episode, number)
    return Still(series, episode, number, case, report.gallery.picture(case), link)


def _by_task(episodes: Episodes) -> Table:
    def cell(series: Series, task: str) -> Cell:
        tally = episodes.success[series.key].by_task.get(task)
        if tally or not any(each.task == task for each in series.run.episodes):
            return Cell(tally, episodes.link(series, task=task) if tally else None)
        return Cell(RESULTS[None], episodes.link(series, task=task))

    rows = [[Cell(task), *(cell(s, task) for s in episodes.actors)] for task in episodes.tasks]
    columns = ["Task", *map(episodes.name, episodes.actors)]
    table = Table("Success by task", columns, rows, episodes.notes)
    return _led_by_goals(table, [episodes.goals.get(task) for task in episodes.tasks])


def _led_by_goals(table: Table, goals: Sequence[str | None]) -> Table:
    """The table with each row's goal before its id, which says little to a reader."""
    if not any(goals):
        return table
    rows = [
        [Cell(goal or name.value, name.link), Cell(name.value), *others]
        for goal, (name, *others) in zip(goals, table.rows, strict=True)
    ]
    return replace(table, columns=["Goal", *table.columns], rows=rows)


def _goal(episode: Episode) -> str | None:
    return None if episode.goal == episode.task else episode.goal


def _steps_by_task(report: Report) -> Table:
    def column(series: Series) -> dict[str, Cell]:
        tasks = tasks_of(series.run)
        tallies = tally_by(series.run, series.readout, lambda step: tasks.get(step.id, ""))
        return {
            task: Cell(tally, report.link(series, {"task": task}))
            for task, tally in tallies.items()
        }

    episodes = report.episodes
    columns = list(map(column, episodes.actors))
    rows = [[Cell(task), *(c.get(task, Cell(None)) for c in columns)] for task in episodes.tasks]
    table = Table("Right steps by episode", ["Episode", *(s.label for s in episodes.actors)], rows)
    return _led_by_goals(table, [episodes.goals.get(task) for task in episodes.tasks])


def _failures(report: Report, series: Series) -> tuple[str, Table, list[Still]]:
    wrong = report.episodes.success[series.key].first_wrong_steps
    rows, pictured = [], []
    failed = [each for each in series.run.episodes if each.id in wrong]
    for episode in failed:
        number = wrong[episode.id]
        step = still(report, series, episode, number or len(episode.steps))
        pictured += [step] if number and step.picture else []
        rows.append(
            [
                Cell(step.name, step.link),
                Cell(number),
                Cell(len(episode.steps)),
                Cell(step.case.instruction if number else None),
                Cell(step.case.judgement.why if step.case.judgement else episode.ending),
            ]
        )
    columns = [
        "Episode",
        "First wrong step",
        "Steps",
        "Its instruction",
        "Why" if report.rule else "Ending",
    ]
    if not series.run.scored:  # No step can be known to be wrong.
        columns, rows = [columns[0], columns[-1]], [[row[0], row[-1]] for row in rows]
    name = series.name if len(report.lineup.runs) > 1 else series.run.about.name
    notes = [f"Steps: {series.tally.note}."] * bool(series.tally.note)
    table = Table(f"Failures of {name}", columns, rows, notes)
    table = _led_by_goals(table, list(map(_goal, failed)))
    return name, table, _varied(pictured, lambda step: step.episode.task)


def _pairing(
    report: Report, a: Series, b: Series, comparison: EpisodeComparison
) -> dict[str, object]:
    def sides(pair: EpisodePair) -> list[Still]:
        number = pair.parting_step or 1
        return [still(report, a, pair.a, number), still(report, b, pair.b, number)]

    differing = [pair for pair in comparison.pairs if pair.a.success != pair.b.success]
    alike = [p for p in comparison.pairs if p.a.success == p.b.success and p.parting_step]
    rows = [
        [
            Cell(episode_name(pair.a)),
            Cell(pair.parting_step),
            *(Cell(side.result, side.link) for side in sides(pair)),
        ]
        for pair in [*differing, *alike]
    ]
    counts = (comparison.both, comparison.only_a, comparison.only_b, comparison.neither)
    names = (
        "Both wholly right" if report.rule else "Both succeed",
        f"Only {a.name}",
        f"Only {b.name}",
        "Neither",
    )
    pictured = _varied([p for p in differing if p.parting_step] or alike, lambda p: p.a.task)
    columns = ["Episode", "They part at step", *map(report.episodes.name, (a, b))]
    table = Table(f"Episodes in which {a.name} and {b.name} differ", columns, rows)
    return {
        "a": a,
        "b": b,
        "comparison": comparison,
        "counts": list(zip(names, counts, strict=True)),
        "table": _led_by_goals(table, [_goal(pair.a) for pair in [*differing, *alike]]),
        "has_steps": all(pair.has_steps for pair in comparison.pairs),
        "partings": [(pair.parting_step, sides(pair)) for pair in pictured],
    }


def _varied(items: Sequence[T], task_of: Callable[[T], str]) -> list[T]:
    """A few items to picture: one of each task before a second of any."""
    by_task = defaultdict(list)
    for item in items:
        by_task[task_of(item)].append(item)
    in_turn = chain.from_iterable(zip_longest(*by_task.values()))
    return [item for item in in_turn if item is not None][:MOST_PICTURED]
