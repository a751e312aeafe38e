"""The pointer’s dataset: each screen’s instructions, with their features."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from site_builder.core.targets.box import Box
from site_builder.core.targets.several import Several
from site_builder.lab.pointer.features.extractor import ElementFeatures, FeatureExtractor
from site_builder.lab.pointer.screens.instructions import Task
from site_builder.lab.pointer.screens.perception import Sample
from site_builder.lab.pointer.train.protocol import PointerParameters
from site_builder.models.method.pointer import Array
from site_builder.models.small.elements import Elements, gather_elements, instruction_inputs
from site_builder.models.small.pictures import Bytes
from site_builder.models.small.words import WEAK_WORDS, words_of

NOWHERE = Box(-2, -2, -1, -1)


class Encoders(NamedTuple):
    embed: Callable[[str], Array]
    classify: Callable[[Bytes], Array]

    def elements(self, sample: Sample) -> Elements:
        seen = sample.seen
        return gather_elements(seen.size, seen.lines, seen.shapes, self.classify(seen.crops))


@dataclass(frozen=True)
class ScreenExamples:
    name: str
    is_form: bool
    elements: Elements
    tasks: list[Task]
    targets: Tensor  # (instructions, parts, 4), in pixels, and padded with NOWHERE
    aims: Tensor  # (instructions, elements, 4)
    overlaps: Tensor  # (instructions, elements): 1 where the aim's centre is in the target
    stored: ElementFeatures
    """The features in half precision, as the training set must fit in memory."""

    def features(self, rows: Tensor | slice = slice(None)) -> ElementFeatures:
        matches, word_matches, layout, kinds, cues, word_cues = self.stored
        parts = (matches[rows], word_matches[rows], layout, kinds, cues[rows], word_cues[rows])
        return ElementFeatures(*(part.float() for part in parts))


def build_dataset(
    samples: Iterable[Sample],
    encoders: Encoders,
    extractor: FeatureExtractor,
    augment: PointerParameters | None = None,
) -> Iterator[ScreenExamples]:
    """Each screen's examples. Those to train on are augmented by the given parameters."""
    earlier: list[Task] = []
    phrases = extractor.meanings.rows
    for sample in samples:
        rng, tasks, elements = (
            random.Random(sample.name),
            [*sample.tasks],
            encoders.elements(sample),
        )
        if not tasks:
            continue
        if augment:
            tasks += _borrowed(rng, earlier, sample.keys, augment.absent_per_screen)
            earlier += [task for task in sample.tasks if task.target]
            if rng.random() < augment.sparse_screen_share:
                elements = _thinned(rng, elements)
            if sample.is_generated:
                _mistake_icons(rng, elements, augment.mistaken_icon_share)
        # Visitors word things their own way, so an instruction seldom meets its very phrase.
        known = torch.ones(len(phrases), len(tasks))
        for column, task in enumerate(tasks):
            if task.phrase and augment and rng.random() < augment.hidden_phrase_share:
                known[phrases[task.phrase], column] = 0
        asked = instruction_inputs([task.instruction for task in tasks], encoders.embed)
        with torch.no_grad():
            *features, aims = extractor(
                **tensors(elements.inputs(encoders.embed) | asked), known=known
            )
        targets = _padded([_parts(task.target) for task in tasks])
        stored = ElementFeatures(*(part.half() for part in features))
        overlaps = inside(centres(aims), targets).float()
        yield ScreenExamples(
            sample.name, sample.is_form, elements, tasks, targets, aims, overlaps, stored
        )


def tensors(arrays: dict[str, Array]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(values) for name, values in arrays.items()}


def centres(boxes: Tensor) -> Tensor:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def inside(points: Tensor, targets: Tensor) -> Tensor:
    """Whether each of the (instructions, points, 2) lies in a part of its instruction's target."""
    points, targets = points[:, :, None], targets[:, None]
    return ((points >= targets[..., :2]) & (points <= targets[..., 2:])).all(3).any(2)


def _parts(target: Box | Several | None) -> list[Box]:
    if isinstance(target, Several):
        return [part.bounds for part in target.any_of]
    return [target or NOWHERE]


def _padded(targets: Sequence[list[Box]]) -> Tensor:
    most = max(map(len, targets))
    return torch.tensor([each + [NOWHERE] * (most - len(each)) for each in targets]).float()


def _borrowed(
    rng: random.Random, earlier: Sequence[Task], keys: frozenset[str], count: int
) -> list[Task]:
    """Instructions of other screens, for things that this one does not have."""

    def is_absent(task: Task) -> bool:
        if task.key:
            return task.key not in keys
        # Nothing tells which icons a real screen has, so only its texts are borrowed.
        return task.kind == "text" and not keys & set(words_of(task.instruction)) - WEAK_WORDS

    drawn = list(filter(is_absent, rng.sample(earlier, min(len(earlier), 4 * count))))
    return [replace(task, target=None, kind="absent") for task in drawn[:count]]


def _thinned(rng: random.Random, elements: Elements) -> Elements:
    """Keep few elements. They get all the attention, which must not pass for confidence."""
    count = len(elements.boxes)
    rows = sorted(rng.sample(range(count), 1 + int(rng.uniform(0, 0.2) * count)))
    tables = {
        name: table[rows] for name, table in vars(elements).items() if isinstance(table, np.ndarray)
    }
    texts = [elements.texts[row] for row in rows if row < len(elements.texts)]
    return Elements(elements.size, texts=texts, **tables)


def _mistake_icons(rng: random.Random, elements: Elements, share: float) -> None:
    """Make the icon network unsure or wrong about some icons, as it is on real screens."""
    for row in np.flatnonzero(elements.traits[:, 1]):
        if rng.random() < share:
            elements.concepts[row] *= rng.random() ** 3
            guess = rng.random() * (1 - elements.concepts[row].sum())
            elements.concepts[row, rng.randrange(elements.concepts.shape[1])] += guess
