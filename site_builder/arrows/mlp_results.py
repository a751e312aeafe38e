"""What the MLP study saves, and the rules that lead from logits to its figures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from site_builder.arrows.cards import ACTIONS, Action, Floats
from site_builder.arrows.splits import Cards
from site_builder.storage import Record, Sha256

HISTORY = "history.json"
PREDICTIONS = "predictions.json"
SUMMARY = "summary.json"
TIMINGS = "timings.json"
TUNE_LOGITS = "tune-logits.safetensors"
WEIGHTS = "weights.safetensors"

Method = Literal["model", "control"]
METHODS: tuple[Method, ...] = ("model", "control")


class Epoch(Record):
    epoch: int
    train_loss: float
    tune_correct: int
    tune_loss: float


class History(Record):
    epochs: tuple[Epoch, ...]
    chosen_epoch: int


class Prediction(Record):
    seed: int
    label: Action
    pixels_sha256: Sha256
    logits: tuple[float, float, float, float]
    model: Action
    control: Action


class Predictions(Record):
    splits: dict[str, tuple[Prediction, ...]]


class TimedPass(Record):
    method: Method
    cards: int
    milliseconds: PositiveFloat


class Timings(Record):
    machine: str
    software: str
    training_seconds: PositiveFloat
    passes: tuple[TimedPass, ...]


class Score(Record):
    correct: int
    cards: int
    confusion: dict[Action, dict[Action, int]]
    """Counts by label, then by answer."""


class Summary(Record):
    parameter_count: int
    chosen_epoch: int
    scores: dict[str, dict[Method, Score]]
    median_pass_milliseconds: dict[Method, float]


def score_epoch(number: int, train_loss: float, tune_logits: Floats, tune: Cards) -> Epoch:
    of_label = tune_logits[np.arange(len(tune.labels)), tune.labels]
    return Epoch(
        epoch=number,
        train_loss=train_loss,
        tune_correct=int((tune_logits.argmax(axis=1) == tune.labels).sum()),
        tune_loss=float((np.logaddexp.reduce(tune_logits, axis=1) - of_label).mean()),
    )


def choose_epoch(epochs: Sequence[Epoch]) -> int:
    return min(epochs, key=lambda epoch: (-epoch.tune_correct, epoch.tune_loss)).epoch


def score_answers(labels_and_answers: Iterable[tuple[Action, Action]]) -> Score:
    counts = Counter(labels_and_answers)
    return Score(
        correct=sum(counts[action, action] for action in ACTIONS),
        cards=counts.total(),
        confusion={
            label: {answer: counts[label, answer] for answer in ACTIONS} for label in ACTIONS
        },
    )


def summarise(
    parameter_count: int, history: History, predictions: Predictions, timings: Timings
) -> Summary:
    return Summary(
        parameter_count=parameter_count,
        chosen_epoch=history.chosen_epoch,
        scores={
            name: {
                "model": score_answers((row.label, row.model) for row in rows),
                "control": score_answers((row.label, row.control) for row in rows),
            }
            for name, rows in predictions.splits.items()
        },
        median_pass_milliseconds={
            method: float(np.median([p.milliseconds for p in timings.passes if p.method == method]))
            for method in METHODS
        },
    )
