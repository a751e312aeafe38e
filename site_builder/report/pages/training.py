"""How accuracy moves with training, and which cases each checkpoint gains and loses."""

from itertools import pairwise

from site_builder.analysis.pairs import compare_pairs
from site_builder.analysis.training import Curve, training_curves
from site_builder.report.report import Report
from site_builder.web.axes import Axis
from site_builder.web.pages import Kind, Page
from site_builder.web.tables import Cell, Table

KIND = Kind("training", "report/training.html", "site_builder.checks.still_page", "tables.js")
PLACE = 35


def page(report: Report) -> Page | None:
    if not (curves := training_curves(report.series)):
        return None
    checkpoints = [each for curve in curves for each in curve.checkpoints]
    steps = [each.step for each in checkpoints]
    ends = [
        100 * end for each in checkpoints for end in each.tally.interval or [each.tally.accuracy]
    ]
    drawn = {each.series.key for each in checkpoints}
    return Page(
        f"{report.prefix}training.html",
        KIND,
        "Training",
        invitation=(
            "Does training help?",
            "Accuracy by step, and the cases that each checkpoint gains and loses.",
        ),
        context={
            "report": report,
            "curves": curves,
            "steps": Axis.covering(min(steps), max(*steps, min(steps) + 4), most_steps=4),
            "accuracy": Axis.covering(min(ends), max(ends)),
            "tables": [(_accuracies(report, curve), _changes(report, curve)) for curve in curves],
            "stepless": [series.label for series in report.series if series.key not in drawn],
        },
    )


def _accuracies(report: Report, curve: Curve) -> Table:
    rows = []
    for each in curve.checkpoints:
        name, total = report.total_cells(each.series)
        rows.append([name, Cell(each.step), total])
    return Table(f"Accuracy by step: {curve.name}", ["Run", "Step", report.total_name], rows)


def _changes(report: Report, curve: Curve) -> Table:
    steps = {each.series.key: each.step for each in curve.checkpoints}
    neighbours = pairwise(each.series for each in curve.checkpoints)
    rows = []
    for pair in compare_pairs((later, earlier) for earlier, later in neighbours):
        later, earlier, change = pair.a, pair.b, pair.comparison
        now, before = f"right.{later.key}", f"right.{earlier.key}"
        first, last = steps[earlier.key], steps[later.key]
        rows.append(
            [
                Cell(f"{first:,} to {last:,}", parts={"from": first, "to": last}),
                report.count(change.only_a, later, {now: "yes", before: "no"}),
                report.count(change.only_b, later, {now: "no", before: "yes"}),
                report.count(change.paired, later, {f"listed.{earlier.key}": "yes"}),
                Cell(100 * change.gap, style="+.1f"),
                Cell(pair.corrected_p, style=".2g"),
            ]
        )
    columns = ["Steps", "Gained", "Lost", "Paired", "Change, points", "Holm’s p"]
    notes = [f"At {fates}." for fates in curve.fates]
    return Table(f"Cases gained and lost: {curve.name}", columns, rows, notes)
