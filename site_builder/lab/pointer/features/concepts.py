"""What each icon concept means: the phrases that ask for it, and the tags of icon sets."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from site_builder.lab.pointer.lexicon import concepts, phrases_of
from site_builder.lab.pointer.screens.icon_tags import icon_tags
from site_builder.models.method.pointer import Array
from site_builder.models.small.words import WEAK_WORDS, word_bucket, words_of

PHRASE_WORDS = 6
AXES = 160
"""Meanings are saved along their principal axes, in bytes, to keep the graph small."""
AXIS_SCALE = 400


class ConceptMeanings(nn.Module):
    axes: Tensor
    meanings: Tensor
    scales: Tensor
    members: Tensor
    tags: Tensor
    phrase_words: Tensor
    phrase_weights: Tensor

    def __init__(self, classes: Sequence[str], embed: Callable[[str], Array]) -> None:
        super().__init__()
        known, published = concepts(), icon_tags(classes)
        self.names = [
            [name, *map(str.lower, known[name].labels if name in known else ())] for name in classes
        ]
        phrases = [list(dict.fromkeys([*each, *phrases_of(each[0])])) for each in self.names]
        tags = [list(dict.fromkeys([*each, *published[each[0]]])) for each in self.names]
        # The first phrase is blank, and pads the lists. Tags come next, as words meet only them.
        self.rows = {
            text: row for row, text in enumerate(dict.fromkeys(chain([""], *tags, *phrases)))
        }
        self.tag_count = 1 + len(set(chain(*tags)))
        words, weights = _weighted_words(list(self.rows), phrases)
        vectors = np.array([embed(phrase) * bool(phrase) for phrase in self.rows])
        axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -AXES:]
        meanings = vectors @ axes
        # So that a phrase is as similar to itself as before.
        meanings /= np.square(meanings).sum(1, keepdims=True).clip(min=0.5)
        scales = np.abs(meanings).max(0) / 127
        buffers = {
            "axes": (axes * AXIS_SCALE).round().clip(-127, 127).astype(np.int8),
            "meanings": (meanings / scales).round().astype(np.int8),
            "scales": scales,
            "members": self._padded(phrases),
            "tags": self._padded(tags),
            "phrase_words": words.astype(np.int16),
            "phrase_weights": (weights * 250).round().astype(np.uint8),
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.from_numpy(values))

    def shortened(self, embeddings: Tensor) -> Tensor:
        return embeddings @ (self.axes.float() / AXIS_SCALE)

    def embed(self, shares: Tensor) -> Tensor:
        """The meaning of each row's mixture of concepts."""
        names = self.meanings.float()[self.members[:, 0].long()] * self.scales
        return shares @ names @ (self.axes.float().T / AXIS_SCALE)

    def named_by(self, labels: Tensor) -> Tensor:
        """The concept that each label stands for, as "Preferences" does for a gear."""
        similar = self._similar(labels)[self.members.long()].amax(1).T
        trust = torch.sigmoid(15 * (similar.amax(1, keepdim=True) - 0.7))
        return trust * (20 * similar).softmax(1)

    def asked_for(self, whole: Tensor, bags: Tensor, known: Tensor | float) -> list[Tensor]:
        """Tables of (instructions, concepts): the best phrase by meaning, the best by words, and
        the probability that the concept is meant."""
        members = self.members.long()
        similar = (self._similar(whole) * known)[members]
        said = (bags > 0).float().T[self.phrase_words.long()]
        worded = ((said * self.phrase_weights.float()[..., None] / 250).sum(1) * known)[members]
        # Several fair phrases say more for a concept than one good one.
        agreed = (12 * similar).exp().sum(1).T.log() / 12
        meant, worded = similar.amax(1).T, worded.amax(1).T
        return [meant, worded, (14 * agreed + 3 * worded).softmax(1)]

    def tagged_by(self, words: Tensor) -> Tensor:
        """How nearly each word is a tag of each concept: (instructions, words, concepts)."""
        similar = self._similar(words.flatten(0, 1), self.tag_count)[self.tags.long()]
        ranked = similar * (1 - 0.012 * torch.arange(similar.shape[1]))[:, None]
        return (2 * ranked.amax(1).T - 1).clamp(0, 1).reshape(*words.shape[:2], -1)

    def _similar(self, embeddings: Tensor, first: int | None = None) -> Tensor:
        return (self.meanings[:first].float() * self.scales) @ self.shortened(embeddings).T

    def _padded(self, lists: Sequence[Sequence[str]]) -> np.ndarray:
        table = np.zeros((len(lists), max(map(len, lists))), np.int16)
        for row, texts in zip(table, lists, strict=True):
            row[: len(texts)] = [self.rows[text] for text in texts]
        return table


def _weighted_words(
    unique: Sequence[str], phrases: Sequence[Sequence[str]]
) -> tuple[np.ndarray, np.ndarray]:
    """Each phrase's words, weighted by how few concepts use them."""
    uses = Counter(
        bucket for each in phrases for bucket in set(map(word_bucket, words_of(" ".join(each))))
    )
    words = np.zeros((len(unique), PHRASE_WORDS), np.int64)
    weights = np.zeros(words.shape, np.float32)
    for row, phrase in enumerate(unique):
        for column, word in enumerate(words_of(phrase)[:PHRASE_WORDS]):
            words[row, column] = word_bucket(word)
            rarity = np.log(len(phrases) / max(1, uses[word_bucket(word)]))
            weights[row, column] = rarity * (0.15 if word in WEAK_WORDS else 1)
    return words, weights / np.sqrt(8 * weights.sum(1, keepdims=True) + 8)
