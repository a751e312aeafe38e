"""Features of words: those that are shared, those that conflict, and where they stand."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from site_builder.lab.pointer.lexicon.synonyms import terms_in, thesaurus
from site_builder.models.small.words import word_bucket

STRONG = 0.5
"""A weak word weighs less than this."""
NEARLY_SPELT = 0.6
"""The share of a word's letter triples by which a misread word still counts."""


class Conflicts(nn.Module):
    """Features of contradiction, as similarity cannot tell "sign in" from "sign out"."""

    terms: Tensor
    term_senses: Tensor
    rivals: Tensor
    icon_senses: Tensor

    def __init__(self, icon_names: Sequence[Sequence[str]]) -> None:
        super().__init__()
        listed, rivals = thesaurus()
        self.count = len(listed)
        terms = [(term.split(), index) for index, sense in enumerate(listed) for term in sense]
        of_icons = [
            sorted({sense for name in names for _, sense in terms_in(name)}) for names in icon_names
        ]
        most = max(map(len, of_icons))
        buffers = {
            "terms": [[word_bucket(words[0]), word_bucket(words[-1])] for words, _ in terms],
            "term_senses": [sense for _, sense in terms],
            "rivals": rivals,
            "icon_senses": [each + [-1] * (most - len(each)) for each in of_icons],
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.from_numpy(np.array(values, np.int16)))

    def forward(self, asked: Tensor, shown: Tensor, concepts: Tensor) -> list[Tensor]:
        """Compare bags of words, giving six tables of (instructions, elements)."""
        terms, one, other = self.terms.long(), *self.rivals.long().T
        asked_terms, shown_terms = (
            ((bag[:, terms[:, 0]] > 0) & (bag[:, terms[:, 1]] > 0)).float()
            for bag in (asked, shown)
        )
        meant, offered = (self._senses(each) for each in (asked_terms, shown_terms))
        likeliest, concept = concepts.max(1, keepdim=True)
        pictured = self.icon_senses.long()[concept[:, 0], :, None] == torch.arange(self.count)
        offered = offered + likeliest * pictured.float().amax(1)
        wanted = meant[:, one] * (1 - meant[:, other])
        opposed = (wanted @ (offered[:, other] * (offered[:, one] == 0)).T).clamp(max=1)
        synonyms = (meant @ offered.T - asked_terms @ shown_terms.T).clamp(0, 1)

        shared, missing, extra = _differences(asked > STRONG, shown > STRONG)
        missing, extra = ((count - synonyms).clamp(0, 3) for count in (missing, extra))
        swapped = shared.clamp(max=1) * missing.clamp(max=1) * extra.clamp(max=1)
        _, missing_numbers, other_numbers = _differences(asked > 1, shown > 1)
        renumbered = missing_numbers.clamp(max=1) * (1 + other_numbers.clamp(max=1)) / 2
        return [opposed, swapped, renumbered, synonyms, missing / 3, extra / 3]

    def _senses(self, terms: Tensor) -> Tensor:
        found = torch.zeros(terms.shape[0], self.count)
        return found.scatter_add(1, self.term_senses.long().expand_as(terms), terms).clamp(max=1)


def best_spans(asked_bags: Tensor, words: Tensor, boxes: Tensor) -> tuple[Tensor, list[Tensor]]:
    """Each line's run of words that best repeats the instruction: its box, and how good it is.

    An element with no such run keeps its whole box.
    """
    left, right, buckets = words[..., 0], words[..., 1], words[..., 2:].long()
    present = right > 0
    spelt = asked_bags[:, 1][:, buckets[..., 1:]].mean(3)
    scores = torch.maximum(
        asked_bags[:, 0][:, buckets[..., 0]], 0.8 * spelt * (spelt > NEARLY_SPELT)
    )
    scores = scores * present  # (instructions, elements, words)
    padded = nn.functional.pad(scores, (1, 1))
    # The last term settles a tie alike in every runtime.
    merit = scores * (2 + padded[..., :-2] + padded[..., 2:]) - 1e-3 * torch.arange(words.shape[1])
    runs = (scores == 0).float().cumsum(2)
    scores = scores * (runs == runs.gather(2, merit.argmax(2, keepdim=True)))
    covered = (scores > 0).float().sum(2) / present.float().sum(1).clamp(min=1)
    strong = scores > STRONG
    narrowed = (scores.amax(2) > STRONG) & (covered < 1)
    start = torch.where(narrowed, torch.where(strong, left, 1e6).amin(2), boxes[:, 0])
    end = torch.where(narrowed, torch.where(strong, right, 0).amax(2), boxes[:, 2])
    aims = torch.stack([start, boxes[:, 1].expand_as(start), end, boxes[:, 3].expand_as(end)], 2)
    said = (scores.sum(2) / (asked_bags[:, 0].sum(1, keepdim=True) + 0.01)).clamp(max=1)
    return aims, [said, covered]


def spellings(asked_words: Tensor, bags: Tensor) -> Tensor:
    """How nearly each element has each word of an instruction: (instructions, elements, words)."""
    buckets, has = asked_words.long().clamp(min=0), (bags > 0).float()
    spelt = has[:, 1].T[buckets[..., 1:]].mean(2)
    return torch.maximum(has[:, 0].T[buckets[..., 0]], 0.9 * spelt**3).transpose(1, 2)


def overlaps(asked: Tensor, shown: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """How much of the instruction an element has, how much of the element the instruction has,
    and the first again with what many elements have counting for less."""
    said, present = (asked > 0).float(), (shown > 0).float()
    rare = asked / present.sum(0).clamp(min=1).sqrt()
    return (
        asked @ present.T / (asked.sum(1, keepdim=True) + 0.01),
        said @ shown.T / (shown.sum(1) + 0.01),
        rare @ present.T / (asked.sum(1, keepdim=True) + 0.01),
    )


def _differences(asked: Tensor, shown: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """How many words both have, only the instruction has, and only the element has."""
    asked, shown = asked.float(), shown.float()
    shared = asked @ shown.T
    return shared, asked.sum(1, keepdim=True) - shared, shown.sum(1) - shared
