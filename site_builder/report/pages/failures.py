"""Where a run fails: by slice, by outcome, and by how far and which way it misses."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

from site_builder.analysis.lineup import Series
from site_builder.analysis.outcomes import Outcome
from site_builder.analysis.scores import Score
from site_builder.analysis.slices import (
    UNMEASURED,
    UNTAGGED,
    WRONG_DETAIL,
    WRONG_PLACE,
    WRONG_TYPE,
    aims_at_target,
    miss_reach,
)
from site_builder.core.geometry import Point
from site_builder.core.target import nearest_part
from site_builder.report.captions import NO_ANSWER
from site_builder.report.facets import Facet
from site_builder.report.report import Report
from site_builder.report.steps import kinds_table, rules_of
from site_builder.web.pages import Kind, Page
from site_builder.web.tables import Cell, Table

MOST_WEAK_SLICES = 5
MOST_DOTS = 1500
LINEAR_PIXELS = 10
FARTHEST_PIXELS = 5000
MEASURED = ("near", "far")
STEP_FAULTS = (WRONG_TYPE, WRONG_PLACE, WRONG_DETAIL)

KIND = Kind("failures", "report/failures.html", "site_builder.checks.still_page", "tables.js")
PLACE = 20


@dataclass(frozen=True)
class Offsets:
    """One series' offsets from the target's centre to the click."""

    series: Series
    misses: list[tuple[Point, str]]
    median_miss: Point | None
    median_click: Point | None

    @property
    def dots(self) -> list[tuple[Point, str]]:
        return self.misses[:: len(self.misses) // MOST_DOTS + 1]


@dataclass(frozen=True)
class Slicing:
    """One tag, with a column for each series: its cells by the tag's value."""

    label: str
    columns: list[dict[str, Cell]]


def page(report: Report) -> Page | None:
    if not any(score.cases for score in report.scores):
        return None
    report = report.without_repeats
    slicings = _slicings(report)
    offsets = [_offsets(series) for series in report.series]
    judged = [series for series in report.series if series.run.rule]
    return Page(
        f"{report.prefix}failures.html",
        KIND,
        "Failures",
        invitation=(
            "Where does it fail?",
            "Which kind of action stood for which, where rules disagree, and accuracy by slice."
            if report.rule
            else "Accuracy by tag and target size, near and far misses, and any systematic shift.",
        ),
        context={
            "report": report,
            "kinds": [kinds_table(series, report.replay) for series in judged],
            "rules": [rules_of(series, report.replay) for series in judged],
            "weakest": _weakest_table(report, slicings),
            "slice_tables": [report.table_by(each.label, each.columns) for each in slicings],
            "outcomes": _outcome_table(report),
            "no_answers": {
                outcome: meaning
                for outcome, meaning in NO_ANSWER.items()
                if any(outcome in series.outcomes for series in report.series)
            },
            "unmeasured": any(UNMEASURED in series.each(miss_reach) for series in report.series),
            "offsets": offsets,
            "shifts": _shift_table(report, offsets),
            "symlog": symlog,
        },
    )


def symlog(pixels: float) -> float:
    """An offset on an axis from -1 to 1 that is linear near zero and logarithmic beyond."""
    share = math.asinh(pixels / LINEAR_PIXELS) / math.asinh(FARTHEST_PIXELS / LINEAR_PIXELS)
    return max(-1, min(1, share))


def _slicings(report: Report) -> list[Slicing]:
    """Where runs disagree on a tag, each is sliced by its own version."""
    by_tag: dict[str | None, list[Facet]] = defaultdict(list)
    for facet in report.slices:
        by_tag[facet.tag].append(facet)
    slicings, seen = [], []
    for tag, versions in by_tag.items():
        own = [
            next((v for v in versions if at in v.runs), versions[0])
            for at in range(len(report.series))
        ]
        # A log may hold one tag under two names, or the expected kind as a tag.
        values = [[value and value.replace("_", " ") for value in facet.values] for facet in own]
        if values in seen:
            continue
        seen.append(values)
        label = tag.replace("_", " ") if tag and len(versions) > 1 else versions[0].label
        columns = [report.slice_cells(*pair) for pair in zip(report.series, own, strict=True)]
        slicings.append(Slicing(label, columns))
    return slicings


def _weakest_table(report: Report, slicings: list[Slicing]) -> Table:
    """The weakest slices by their intervals' tops, so that a few unlucky cases do not lead."""
    rows, first = [], report.series[0]
    needs_no_name = len(report.series) == 1 and first.label == first.name
    most = MOST_WEAK_SLICES if len(report.series) <= 2 else 2
    for at, (series, score) in enumerate(zip(report.series, report.scores, strict=True)):
        weak = [
            (interval[1], f"{slicing.label}: {name}", cell)
            for slicing in slicings
            for name, cell in slicing.columns[at].items()
            if cell.tally
            and name != UNTAGGED
            and (interval := cell.tally.interval)
            and interval[1] < score.accuracy
        ]
        whose = [] if needs_no_name else [Cell(series.label)]
        rows += [
            [*whose, Cell(name), cell, Cell(score.accuracy, style=".1%")]
            for _, name, cell in sorted(weak, key=lambda each: each[0])[:most]
        ]
    whose_column = [] if needs_no_name else [report.series_noun.capitalize()]
    return Table(
        "Weakest slices", [*whose_column, "Slice", report.total_name, "All its cases"], rows
    )


def _outcome_column(report: Report, series: Series, score: Score) -> dict[str, Cell]:
    counts, reaches = Counter(series.outcomes), Counter(series.each(miss_reach))
    cells = {}
    for outcome in Outcome:
        if outcome is Outcome.UNSCORED:
            continue
        if outcome is not Outcome.MISS:
            is_right_step = report.rule and outcome is Outcome.HIT
            cells["Right" if is_right_step else outcome.capitalize()] = report.count(
                counts[outcome], series, {"outcome": outcome}
            )
            continue
        for reach in (WRONG_TYPE, *MEASURED, UNMEASURED, WRONG_PLACE, WRONG_DETAIL):
            name = reach.capitalize() + " miss" * (reach not in STEP_FAULTS)
            filters = {f"miss.{series.key}": reach}
            cells[name] = report.count(reaches[reach], series, filters)
    disagreeing = report.count(len(score.disagreements), series, {f"disagrees.{series.key}": "yes"})
    return cells | {"Log’s own verdict disagrees": disagreeing}


def _outcome_table(report: Report) -> Table:
    columns = [
        _outcome_column(report, series, score)
        for series, score in zip(report.series, report.scores, strict=True)
    ]
    rows = [[Cell(name), *(column[name] for column in columns)] for name in columns[0]]
    present = [row for row in rows if any(cell.value for cell in row[1:])]
    notes = [
        f"{series.name} does not mark its unanswered cases, so they stand among the unparsable."
        for series, score in zip(report.series, report.scores, strict=True)
        if series.outcomes.count(Outcome.UNPARSABLE) > score.outcomes[Outcome.UNPARSABLE]
    ]
    heads = ["Outcome", *(series.label for series in report.series)]
    return Table("Outcomes", heads, present, notes)


def _offsets(series: Series) -> Offsets:
    clicks, misses = [], []
    for case in series.run.scored:
        point = case.readouts[series.readout]
        if point and case.target and aims_at_target(case) and not (case.declined or case.relative):
            centre = nearest_part(case.target, point).centre
            clicks.append(Point(point.x - centre.x, point.y - centre.y))
            if (reach := miss_reach(case, series.readout)) in MEASURED:
                misses.append((clicks[-1], str(reach)))
    return Offsets(series, misses, _median([offset for offset, _ in misses]), _median(clicks))


def _median(points: list[Point]) -> Point | None:
    return Point(*map(median, zip(*points, strict=True))) if points else None


def _shift_table(report: Report, offsets: list[Offsets]) -> Table:
    def cells(point: Point | None) -> list[Cell]:
        return [Cell(pixels, style="+.1f") for pixels in point or (None, None)]

    return Table(
        "Median offset from the target’s centre, in pixels",
        [
            report.series_noun.capitalize(),
            "Misses, right",
            "Misses, down",
            "All clicks, right",
            "All clicks, down",
        ],
        [[Cell(o.series.label), *cells(o.median_miss), *cells(o.median_click)] for o in offsets],
    )
