"""What the small pointer's study saves, and how its figures follow from that."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from pydantic import model_validator

from site_builder.analysis.outcomes import lands_in
from site_builder.core.geometry import Point
from site_builder.core.record import Record
from site_builder.core.targets.box import Box
from site_builder.core.targets.several import Several

SHIPPED = "verified"
KINDS = ("text", "icon")
"""The kinds of example that have a target."""
ABLATIONS = {
    "generated": "One head, taught on generated screens alone",
    "equal_shares": "One head, taught equal shares (GUI-Actor’s loss)",
    "one_head": "One head, taught any patch",
}
"""The ablations. Each has its own matcher and head, and is read by connected region."""
VARIANTS = {
    "similarity": "Similarity alone",
    **ABLATIONS,
    "max_patch": "Averaged heads, highest patch",
    "connected_region": "Averaged heads, region",
    SHIPPED: "Averaged heads, with the verifier",
}


class Prediction(NamedTuple):
    x: float
    y: float
    confidence: float


class Example(NamedTuple):
    screen: int | str
    kind: str
    target: Box | Several | None
    is_on_form: bool = False

    def is_hit_by(self, attempt: Prediction) -> bool:
        return lands_in(self.target, Point(attempt.x, attempt.y))


class Split(Record):
    questions: tuple[Example, ...]
    attempts: dict[str, tuple[Prediction, ...]]
    """Each variant's predictions, in the order of the examples."""

    @model_validator(mode="after")
    def _every_question_has_its_attempts(self) -> Self:
        if SHIPPED not in self.attempts:
            raise ValueError(f"the attempts of the variant {SHIPPED} are missing")
        for variant, attempts in self.attempts.items():
            if len(attempts) != len(self.questions):
                raise ValueError(
                    f"{variant} has {len(attempts)} attempts, not one for each example"
                )
        return self

    def pairs(self, variant: str) -> list[tuple[Example, Prediction]]:
        return list(zip(self.questions, self.attempts[variant], strict=True))


class Predictions(Record):
    icon_offset: float
    """The bonus for icons in "similarity alone", chosen on the tune screens."""
    tune: Split
    test: Split


class Summary(Record):
    decline_below: float
    questions: dict[str, int]
    hits: dict[str, dict[str, int]]
    """The hits on the test screens, by variant and then by kind of target."""
    absent_declined: int
    hits_declined: int
    near_misses: int = 0
    near_misses_declined: int = 0
    form_targets: int = 0
    form_targets_clicked: int = 0
    """Those that were hit, and not declined."""


def summarise(predictions: Predictions, hits_kept: float) -> Summary:
    test = predictions.test
    threshold = decline_threshold(predictions.tune.pairs(SHIPPED), hits_kept)
    declined = [
        (q, attempt) for q, attempt in test.pairs(SHIPPED) if attempt.confidence < threshold
    ]
    on_forms = [(q, attempt) for q, attempt in test.pairs(SHIPPED) if q.is_on_form and q.target]
    return Summary(
        decline_below=threshold,
        questions={
            kind: sum(q.kind == kind for q in test.questions) for kind in (*KINDS, "absent")
        },
        hits={
            variant: {
                kind: sum(q.kind == kind and q.is_hit_by(a) for q, a in test.pairs(variant))
                for kind in KINDS
            }
            for variant in test.attempts
        },
        absent_declined=sum(example.kind == "absent" for example, _ in declined),
        near_misses=sum(example.kind == "near miss" for example in test.questions),
        near_misses_declined=sum(example.kind == "near miss" for example, _ in declined),
        hits_declined=sum(example.is_hit_by(attempt) for example, attempt in declined),
        form_targets=len(on_forms),
        form_targets_clicked=sum(q.is_hit_by(a) and a.confidence >= threshold for q, a in on_forms),
    )


def decline_threshold(pairs: Sequence[tuple[Example, Prediction]], hits_kept: float) -> float:
    scores = sorted(attempt.confidence for example, attempt in pairs if example.is_hit_by(attempt))
    return scores[math.floor((1 - hits_kept) * len(scores))] if scores else 1


class IconPredictions(Record):
    classes: tuple[str, ...]
    drawings_trained_on: int
    labels: tuple[int, ...]
    """The true class of each icon of the held-out families."""
    answers: tuple[int, ...]


class IconSummary(Record):
    classes: int
    held_out_icons: int
    named_correctly: int


def summarise_icons(predictions: IconPredictions) -> IconSummary:
    pairs = list(zip(predictions.labels, predictions.answers, strict=False))
    correct = sum(label == answer for label, answer in pairs)
    return IconSummary(
        classes=len(predictions.classes), held_out_icons=len(pairs), named_correctly=correct
    )
