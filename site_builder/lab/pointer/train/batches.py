"""All training examples in flat tables, so that one batch can mix many screens."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from site_builder.lab.pointer.features.extractor import OPPOSED_SUMMARY, ElementFeatures
from site_builder.lab.pointer.train.dataset import ScreenExamples

ELEMENTS_COMPARED = 24
"""The elements sampled for each example, as attention over whole screens is too slow."""
MOST_OF_A_TARGET = 8


class Batch(NamedTuple):
    rows: Tensor  # (examples,)
    columns: Tensor  # (examples, ELEMENTS_COMPARED)
    features: ElementFeatures
    overlaps: Tensor  # All zero where the instruction asks for the opposite of an element.


class BatchSampler:
    """Draws batches in which each example has its target's elements, and hard negatives."""

    def __init__(self, screens: Sequence[ScreenExamples]) -> None:
        tables: list[tuple[Tensor, ...]] = []
        for screen in screens:
            matches, word_matches, layout, kinds, cues, word_cues = screen.stored
            missed = torch.tensor([task.kind == "near miss" for task in screen.tasks])
            # A target in which nothing was found has no patch to attend to.
            rows = screen.overlaps.any(1) | (missed & (cues[:, OPPOSED_SUMMARY] > 0.5))
            counts = torch.full((int(rows.sum()),), len(layout))
            pairs = (each[rows].flatten(0, 1) for each in (matches, word_matches, screen.overlaps))
            tables.append((*pairs, layout, kinds, cues[rows], word_cues[rows], counts))
        joined = map(torch.cat, zip(*tables, strict=True))
        matches, word_matches, self._overlaps, *rest, self._counts = joined
        self._features = ElementFeatures(matches, word_matches, *rest)
        self._first_pair = self._counts.cumsum(0) - self._counts
        sizes = torch.tensor([len(screen.stored.layout) for screen in screens])
        self._asked = torch.tensor([len(table[-1]) for table in tables])
        self._first_element = (sizes.cumsum(0) - sizes).repeat_interleave(self._asked)

    def initial_hardness(self) -> Tensor:
        """A guess at the log attention, (examples, elements), which training updates."""
        guess = 5 * self._features.matches[:, [0, 3, 4]].float().sum(1)
        hardness = pad_sequence(list(torch.split(guess, self._counts.tolist())), True, -torch.inf)
        return hardness - hardness.amax(1, keepdim=True)

    def rows(self, weights: Tensor, count: int) -> Tensor:
        """Draw examples by their screens' weights."""
        return torch.multinomial(weights.repeat_interleave(self._asked), count, replacement=True)

    def batch(self, rows: Tensor, hardness: Tensor) -> Batch:
        first, counts = self._first_pair[rows, None], self._counts[rows, None]
        every = torch.arange(max(int(counts.max()), ELEMENTS_COMPARED))
        # A screen with too few elements repeats them.
        priority = hardness[rows].gather(1, every % counts).clamp(min=-9)
        priority += 6 * torch.rand_like(priority) - 100 * (every >= counts)
        own = self._overlaps[first + every % counts]
        priority += 50 * own * (own.cumsum(1) <= MOST_OF_A_TARGET)
        columns = priority.topk(ELEMENTS_COMPARED).indices % counts
        pairs, elements = first + columns, self._first_element[rows, None] + columns
        indices = (pairs, pairs, elements, elements, rows, rows)
        parts = (table[index].float() for table, index in zip(self._features, indices, strict=True))
        return Batch(rows, columns, ElementFeatures(*parts), self._overlaps[pairs])
