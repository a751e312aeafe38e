"""What happened in a case, in words."""

from site_builder.analysis.outcomes import (
    Outcome,
    distance_outside,
    outcome_of,
    overshoot,
    point_hits,
)
from site_builder.runs.model import Box, Case, Point
from site_builder.studies.review import ReviewResults


def story(case: Case, readout: str) -> str:
    outcome, point, target = outcome_of(case, readout), case.readouts[readout], case.target
    if outcome is Outcome.UNPARSABLE:
        return "The model’s answer holds no usable click."
    if outcome is Outcome.RIGHTLY_DECLINED:
        return "The target is not on this screen, and the model declined to click."
    if point is None:
        return "The model declined to click, although the target is on this screen."
    place = f"({point.x:.0f}, {point.y:.0f})"
    if target is None:
        return f"The model clicked at {place}, but the target is not on this screen."
    where = "inside" if point_hits(case, readout) else _beside(target, point)
    verdict = f"{where} the {target.width:.0f} × {target.height:.0f} px target"
    if outcome is Outcome.WITHHELD:
        return f"The model declined to click. Its best point, {place}, lies {verdict}."
    return f"The click at {place} lies {verdict}."


def review_stories(results: ReviewResults, readout_name: str) -> dict[str, list[tuple[str, str]]]:
    """Each review rule's decision, by case id."""
    stories: dict[str, list[tuple[str, str]]] = {}
    for rule in results.rules:
        for fold in rule.folds:
            cutoff = "every cutoff" if fold.cutoff is None else f"{fold.cutoff:.4g}"
            for decision in fold.decisions:
                point = f"The {readout_name.lower()} is {'right' if decision.correct else 'wrong'}."
                text = (
                    f"Clicks: {decision.score:.4g} reaches {cutoff}. {point}"
                    if decision.clicked
                    else f"Sends to review: {decision.score:.4g} is below {cutoff}. {point}"
                )
                stories.setdefault(decision.case, []).append((rule.name, text))
    return stories


def _beside(target: Box, point: Point) -> str:
    across, down = overshoot(target, point)
    sides = [
        down and ("below" if down > 0 else "above"),
        across and ("right of" if across > 0 else "left of"),
    ]
    distance = distance_outside(target, point)
    amount = "under 1 px" if distance < 1 else f"{distance:,.0f} px"
    return f"{amount} {' and '.join(side for side in sides if side)}"
