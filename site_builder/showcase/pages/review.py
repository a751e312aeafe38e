"""The review study's page."""

from collections.abc import Callable
from functools import partial

from site_builder.analysis.accuracy import error_rate_bound
from site_builder.analysis.review import score_text
from site_builder.core.run import Run
from site_builder.lab.review import ReviewParameters, ReviewResults, Rule, SavedFold
from site_builder.report.facets import Facet, decision_facet
from site_builder.report.pages.cutoffs import COUNT_COLUMNS
from site_builder.report.report import Report
from site_builder.web.axes import Axis
from site_builder.web.pages import Kind, Page
from site_builder.web.tables import Cell

KIND = Kind("review", "showcase/review.html", "site_builder.checks.still_page", "tables.js")


def review_page(
    report: Report, parameters: ReviewParameters, results: ReviewResults, files: dict[str, str]
) -> Page:
    (run,) = report.lineup.runs
    series = next(each for each in report.series if each.readout == parameters.readout)
    groups = next(
        facet
        for facet in report.slices
        if facet.key.removeprefix("tag.") == parameters.held_out_tag
    )

    def cells_of(rule: Rule, fold: SavedFold | None = None) -> list[Cell]:
        within = {groups.key: fold.held_out} if fold else {}
        return report.study_cells(series, (fold or rule).counts, rule_facet(run, rule), within)

    leading = results.rules[0].counts
    clicks = leading.correct + leading.wrong
    scores = {
        rule.name: [decision.score for fold in rule.folds for decision in fold.decisions]
        for rule in results.rules
    }
    return Page(
        "review.html",
        KIND,
        "Review study",
        benchmark=report.benchmark,
        context={
            "run": run,
            "results": results,
            "files": files,
            "always_click": report.decision_cells(series, results.always_click, {}, {}),
            "cells_of": cells_of,
            "score_printer": _score_printer,
            "count_columns": COUNT_COLUMNS,
            "axes": {name: Axis.covering(0, max(values)) for name, values in scores.items()},
            "clicks": clicks,
            "error_bound": error_rate_bound(leading.wrong, clicks),
        },
    )


def _score_printer(rule: Rule) -> Callable[[float], str]:
    scores = sorted(decision.score for fold in rule.folds for decision in fold.decisions)
    return partial(score_text, ascending=scores)


def rule_facet(run: Run, rule: Rule) -> Facet:
    clicked = {each.case: each.clicked for fold in rule.folds for each in fold.decisions}
    name = rule.name.lower()
    return decision_facet(
        f"study.{name.replace(' ', '-')}",
        f"review study: {name}",
        [clicked[case.id] for case in run.cases],
    )


def review_captions(results: ReviewResults, readout_name: str) -> dict[str, list[tuple[str, str]]]:
    """Each review rule's decision, by case id."""
    captions: dict[str, list[tuple[str, str]]] = {}
    for rule in results.rules:
        printed = _score_printer(rule)
        for fold in rule.folds:
            cutoff = "every cutoff" if fold.cutoff is None else printed(fold.cutoff)
            for decision in fold.decisions:
                point = f"The {readout_name.lower()} is {'right' if decision.correct else 'wrong'}."
                text = (
                    f"Clicks: {printed(decision.score)} reaches {cutoff}. {point}"
                    if decision.clicked
                    else f"Sends to review: {printed(decision.score)} is below {cutoff}. {point}"
                )
                captions.setdefault(decision.case, []).append((rule.name, text))
    return captions
