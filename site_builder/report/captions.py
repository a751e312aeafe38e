"""Captions that say what happened in a case."""

from collections.abc import Sequence

from site_builder.analysis.lineup import Series
from site_builder.analysis.matching import predicted
from site_builder.analysis.outcomes import Outcome, outcome_of, point_hits
from site_builder.core.episode import Action
from site_builder.core.expected import ExpectedAction, Judgement
from site_builder.core.geometry import Point
from site_builder.core.run import Case
from site_builder.core.target import Target, distance_outside, overshoot
from site_builder.core.targets.box import Box

NO_ANSWER = {
    Outcome.UNPARSABLE: "The model’s answer holds no usable click.",
    Outcome.AMBIGUOUS: "The reply offers several answers, and only some of them are right.",
    Outcome.CUT_OFF: "The reply ended before the model gave its answer.",
    Outcome.FAILED: "An error or a content filter took the place of the model’s answer.",
    Outcome.UNANSWERED: "The log holds no answer to this case.",
}
NO_ACTION = "No action"
THEN = "; then "


def caption(case: Case, readout: str) -> str:
    outcome, point, target = outcome_of(case, readout), case.readouts[readout], case.target
    if judgement := case.judgement:
        ways = case.expected[judgement.way], predicted(case)
        expected, done = (way_label(way, case.relative) for way in ways)
        return f"Expected: {expected}. Predicted: {done}. {reason(case, judgement)}"
    if case.unscored:
        return _unscored_caption(case, point)
    if outcome.has_no_answer:
        return f"{NO_ANSWER[outcome]} It counts as wrong."
    if case.judged_by_log:
        verdict = "right" if case.logged_hit else "wrong"
        return f"The log’s own verdict calls this {verdict}. It kept no click to check that by."
    if outcome is Outcome.RIGHTLY_DECLINED:
        said = "The target is not on this screen, and the model declined to click."
        return f"{said} The mark is only its best point." if point else said
    if point is None:
        return "The model declined to click, although the target is on this screen."
    place = _place(point, case.relative)
    if target is None:
        return f"The model clicked at {place}, but the target is not on this screen."
    is_inside = point_hits(case, readout)
    where = "inside" if is_inside else _beside(target, point, case.relative)
    verdict = f"{where} {_named(target, is_inside, case.relative)}"
    if outcome is Outcome.WITHHELD:
        return f"The model declined to click. Its best point, {place}, lies {verdict}."
    said = f"The click at {place} lies {verdict}."
    return f"{action_label(case)}. {said}" if case.action and case.action.kind != "click" else said


def reason(case: Case, judgement: Judgement) -> str:
    """Why a step is right, wrong or neither."""
    if judgement.right is None:
        return f"{judgement.why} It counts as neither right nor wrong."
    return f"{NO_ANSWER[Outcome(case.lapse)]} It counts as wrong." if case.lapse else judgement.why


def way_label(actions: Sequence[Action], relative: bool) -> str:
    return THEN.join(label_of(each) + place_of(each, relative) for each in actions) or NO_ACTION


def place_of(action: Action, relative: bool) -> str:
    """Where an action is, in words that follow its label."""
    if isinstance(action, ExpectedAction) and action.target and not action.point:
        return " in the target"
    return _path(action.point, action.end, relative)


def action_label(case: Case) -> str:
    """What a step did, in a few words."""
    if case.declined or not case.action:
        return "Declined" if case.declined else NO_ACTION
    return label_of(case.action)


def label_of(action: Action) -> str:
    kind, text = action.kind, action.text
    if kind == "other":
        return text or action.name or "Another action"
    if kind == "type" and text is not None:
        return _typing_label(text)
    detail = f"“{text}”" if text and kind in ("select", "answer") else text or action.direction
    keys = "" if text else "+".join(action.keys)  # A text already names them.
    if kind == "press":
        return f"Press {detail or keys}".strip()
    return " ".join(filter(None, [kind.capitalize(), detail, keys and f"with {keys}"]))


def visible_text(text: str) -> str:
    """Enter and Tab are drawn, as a page would show either as a space."""
    return text.replace("\r\n", "\n").replace("\n", "↵").replace("\t", "⇥")


def _typing_label(text: str) -> str:
    text = text.replace("\r\n", "\n")
    then = ", then Enter" if text.endswith("\n") else ""
    shown = visible_text(text.removesuffix("\n"))
    return "Press Enter" if text == "\n" else f"Type “{shown}”{then}"


def _unscored_caption(case: Case, point: Point | None) -> str:
    end = case.action.end if case.action else None
    return f"{action_label(case)}{_path(None if case.declined else point, end, case.relative)}."


def _path(point: Point | None, end: Point | None, relative: bool) -> str:
    start = f" {'from' if end else 'at'} {_place(point, relative)}" if point else ""
    return f"{start} to {_place(end, relative)}" if end else start


def _place(point: Point, relative: bool) -> str:
    if relative:
        return f"({point.x / 10:.1f}% across, {point.y / 10:.1f}% down)"
    return f"({point.x:.0f}, {point.y:.0f})"


def why_declined(case: Case, series: Series) -> str:
    """A sentence to add to a caption, if the case was declined and has a confidence."""
    if not case.declined or case.lapse or case.confidence is None:
        return ""
    about, text = series.run.about, series.clicks.text
    score = f" {about.confidence_name} {text(case.confidence)}"
    threshold = about.provenance.settings.get("decline_below")
    if not isinstance(threshold, int | float):
        return f"{score}; the run records no threshold."
    return f"{score}; it declines below {text(threshold)}."


def _named(target: Target, is_inside: bool, relative: bool) -> str:
    if (parts := len(target.outlines)) > 1:
        return f"{'one' if is_inside else 'the nearest'} of the target’s {parts} parts"
    size = "" if relative else f"{target.bounds.width:.0f} × {target.bounds.height:.0f} px "
    if isinstance(target, Box):
        return f"the {size}target"
    return "the target’s outline" + (f", which spans {size.strip()}" if size else "")


def _beside(target: Target, point: Point, relative: bool) -> str:
    across, down = overshoot(target, point)
    sides = [
        down and ("below" if down > 0 else "above"),
        across and ("right of" if across > 0 else "left of"),
    ]
    direction = " and ".join(side for side in sides if side)
    if relative:
        return direction
    distance = distance_outside(target, point)
    return f"{'under 1' if distance < 1 else format(distance, ',.0f')} px {direction}"
