"""The review study's page."""

from site_builder.analysis.accuracy import error_rate_bound
from site_builder.runs.model import Run
from site_builder.site.axes import Axis
from site_builder.site.cutoffs_page import COUNT_COLUMNS
from site_builder.site.pages import Page
from site_builder.studies.review import ReviewResults


def review_page(run: Run, results: ReviewResults, files: dict[str, str]) -> Page:
    leading = results.rules[0].counts
    clicks = leading.correct + leading.wrong
    scores = {
        rule.name: [decision.score for fold in rule.folds for decision in fold.decisions]
        for rule in results.rules
    }
    return Page(
        "review.html",
        "review",
        "Review study",
        context={
            "run": run,
            "results": results,
            "files": files,
            "count_columns": COUNT_COLUMNS,
            "axes": {name: Axis.covering(0, max(values)) for name, values in scores.items()},
            "clicks": clicks,
            "error_bound": error_rate_bound(leading.wrong, clicks),
        },
    )
