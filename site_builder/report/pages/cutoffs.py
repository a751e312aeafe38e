"""When a click is safe: what each confidence cutoff lets through, and which one is certified."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from site_builder.analysis.certificate import SHARES, certify_run
from site_builder.analysis.lineup import Series
from site_builder.analysis.outcomes import point_hits
from site_builder.analysis.review import Clicks, Counts, passing_score
from site_builder.report.held_out import HeldOut
from site_builder.report.report import Report
from site_builder.web.axes import Axis
from site_builder.web.pages import Kind, Page
from site_builder.web.tables import EXACT, Cell, Table

MOST_STOPS = 400
WRONG_LISTED = 8
COUNT_COLUMNS = ("Correct clicks", "Wrong clicks", "Sent to review", "Correct points withheld")
STEP_COLUMNS = ("Correct actions", "Wrong actions", "Sent to review", "Correct actions withheld")

KIND = Kind("cutoffs", "report/cutoffs.html", "site_builder.report.checks.cutoffs", "cutoffs.js")
PLACE = 40


@dataclass(frozen=True)
class Stop:
    """A place where the cutoff can stand."""

    cutoff: float
    counts: Counts
    coverage: float
    risk: float


@dataclass(frozen=True)
class Analysis:
    series: Series
    stops: list[Stop]
    risk_axis: Axis
    curve: Table
    certificates: Table
    held_out: list[Table]


def page(report: Report) -> Page | None:
    report = report.without_repeats
    scored = (series for series in report.series if np.isfinite(series.clicks.scores).any())
    analyses = [_analyse(report, series) for series in scored]
    if not analyses:
        return None
    return Page(
        f"{report.prefix}cutoffs.html",
        KIND,
        "Cutoffs",
        invitation=(
            f"When is {'an action' if report.rule else 'a click'} safe?",
            "What a confidence cutoff lets through, and whether one can be certified.",
        ),
        context={
            "report": report,
            "analyses": analyses,
            "shares": SHARES,
            "count_columns": _count_columns(report),
            "deed": _deed(report),
        },
        data=[_explorer_data(report, analysis) for analysis in analyses],
    )


def _deed(report: Report) -> str:
    return "action" if report.rule else "click"


def _count_columns(report: Report) -> tuple[str, ...]:
    return STEP_COLUMNS if report.rule else COUNT_COLUMNS


def _analyse(report: Report, series: Series) -> Analysis:
    clicks = series.clicks
    scores = np.unique(clicks.scores[np.isfinite(clicks.scores)])[::-1]
    chosen = np.unique(np.linspace(0, len(scores) - 1, min(len(scores), MOST_STOPS)).round())
    stops = [_stop(clicks, float(scores[int(index)])) for index in chosen]
    curve = [
        [
            Cell(clicks.shown(stop.cutoff), style=EXACT),
            *_count_cells(report, series, stop.cutoff, stop.counts),
        ]
        for stop in stops
    ]
    return Analysis(
        series=series,
        stops=stops,
        risk_axis=Axis.covering(0, max(5, *(100 * stop.risk for stop in stops))),
        curve=_table(series, "Counts by cutoff", ["Cutoff", *_count_columns(report)], curve),
        certificates=_certificate_table(report, series, clicks),
        held_out=[_held_out_table(report, series, each) for each in report.held_out[series.key]],
    )


def _table(series: Series, title: str, columns: list[str], rows: list[list[Cell]]) -> Table:
    """A table about one series. Its label is a note, as a CSV file has no caption."""
    notes = [f"{series.label}."] * (series.label != series.name)
    return Table(f"{title}: {series.name}", columns, rows, notes)


def _stop(clicks: Clicks, cutoff: float) -> Stop:
    counts = clicks.counts(cutoff)
    made = counts.correct + counts.wrong
    return Stop(cutoff, counts, made / len(clicks.scores), counts.wrong / made)


def _count_cells(report: Report, series: Series, cutoff: float, counts: Counts) -> list[Cell]:
    cutoff = series.clicks.shown(cutoff)
    return report.decision_cells(series, counts, {"min": cutoff}, {"below": cutoff})


def _certificate_table(report: Report, series: Series, clicks: Clicks) -> Table:
    rows = []
    for rate in report.error_rates:
        found = certify_run(clicks, rate, series.tally)
        if found.cutoff is None or found.counts is None:
            verdict = f"No cutoff qualifies. {found.reason}"
            cells = [
                Cell(verdict, parts={"cutoff": None, "note": verdict}),
                *[Cell(None)] * len(COUNT_COLUMNS),
            ]
        else:
            verdict = (
                f"{'Act' if report.rule else 'Click'} at {clicks.text(found.cutoff)} and above"
            )
            result = Cell(verdict, parts={"cutoff": clicks.shown(found.cutoff)})
            cells = [result, *_count_cells(report, series, found.cutoff, found.counts)]
        rows.append([Cell(f"{100 * rate:g}%", parts={"": rate}), *cells])
    kept = None if any(row[2].value is not None for row in rows) else 2
    columns = [f"Wrong {_deed(report)}s at most", "Result", *_count_columns(report)]
    return _table(
        series, "Certified at 95% confidence", columns[:kept], [row[:kept] for row in rows]
    )


def _held_out_table(report: Report, series: Series, study: HeldOut) -> Table:
    facet, folds = study.groups, study.folds
    rows = [
        [
            Cell(name),
            Cell(
                series.clicks.shown(fold.cutoff) if math.isfinite(fold.cutoff) else "rejects all",
                style=EXACT,
            ),
            *report.study_cells(series, fold.counts, study.decisions, {facet.key: name}),
        ]
        for name in facet.names
        if (fold := folds.get(name))
    ]
    total = sum((fold.counts for fold in folds.values()), Counts())
    totals = report.study_cells(series, total, study.decisions, {})
    rows.append([Cell("All folds"), Cell(None), *totals])
    return _table(
        series,
        f"Holding out each {facet.label}",
        ["Held out", "Cutoff", *_count_columns(report)],
        rows,
    )


def _explorer_data(report: Report, analysis: Analysis) -> dict[str, Any]:
    """The slider's data, as `Explorer` in `static/js/cutoffs.js`."""
    series, clicks = analysis.series, analysis.series.clicks
    wrong = [
        (score, case.instruction or report.case_name(row), report.lineup.ids[row])
        for row, case in enumerate(series.scored)
        if case
        and (score := passing_score(case, series.readout)) is not None
        and not point_hits(case, series.readout)
    ]
    can_pass = clicks.subset(np.isfinite(clicks.scores))
    links = [cell.link for cell in report.decision_cells(series, Counts(1, 1, 1, 1), {}, {})]
    return {
        "keys": [f"cutoff.{each.key}" for each in (series, *report.repeats.get(series.key, []))],
        "deed": _deed(report),
        "cases": len(clicks.scores),
        "correct": int(clicks.correct.sum()),
        "rightScores": can_pass.scores[can_pass.correct].tolist(),
        "wrongScores": can_pass.scores[~can_pass.correct].tolist(),
        "links": links,
        "highestRisk": analysis.risk_axis.ticks[-1] / 100,
        "stops": [
            {"cutoff": clicks.text(stop.cutoff), "coverage": stop.coverage}
            for stop in analysis.stops
        ],
        "surestWrong": [
            {
                "score": score,
                "text": clicks.text(score),
                "instruction": instruction,
                "link": report.link(series, {"case": id}),
            }
            for score, instruction, id in sorted(wrong, reverse=True)[:WRONG_LISTED]
        ],
    }
