"""Text as the small pointer compares it: by meaning, by words and by letters."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from site_builder.core.errors import needs_extra
from site_builder.models.method.pointer import Array
from site_builder.models.small.graph import Graph
from site_builder.models.twins import shared_constants

with needs_extra("pointer"):
    from tokenizers import Tokenizer

_SHARED = shared_constants("pointer/small/words")
EMBEDDING: int = _SHARED["EMBEDDING"]
MOST_TOKENS: int = _SHARED["MOST_TOKENS"]
BUCKETS: int = _SHARED["BUCKETS"]
WEAK_WEIGHT: float = _SHARED["WEAK_WEIGHT"]
NUMBER_WEIGHT: float = _SHARED["NUMBER_WEIGHT"]
"""The weight of a number. It is above 1, by which the feature extractor recognises one."""
NUMBER, QUOTED, ENDING = (re.compile(_SHARED[name]) for name in ("NUMBER", "QUOTED", "ENDING"))
STEM_LETTERS: int = _SHARED["STEM_LETTERS"]
WEAK_WORDS: frozenset[str] = frozenset(_SHARED["WEAK_WORDS"])
"""Words that say to click rather than what to click."""
WORD = re.compile(r"[^\W_]+")


class Embedder:
    """MiniLM's sentence vectors, one text at a time: its int8 results vary with their batch."""

    def __init__(self, model: Graph, tokenizer: Path, cache_size: int = 10_000) -> None:
        self._model, self._tokenizer = model, Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self.embed = lru_cache(cache_size)(self._embed)

    def token_ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)

    def _embed(self, text: str) -> Array:
        ids = np.array([self.token_ids(text)])
        (states,) = self._model(
            input_ids=ids, attention_mask=np.ones_like(ids), token_type_ids=np.zeros_like(ids)
        )
        mean = states[0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), np.float32)


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


@lru_cache(100_000)
def word_bucket(word: str) -> int:
    """The hash of a word's crude stem, so that "saved" meets "saving"."""
    return _bucket(ENDING.sub("", word)[:STEM_LETTERS])


@lru_cache(100_000)
def triple_buckets(word: str) -> list[int]:
    return [_bucket(f" {word} "[at : at + 3]) for at in range(len(word))]


def bags(texts: Sequence[str]) -> Array:
    """The weights of each text's words and of its letter triples: (texts, 2, BUCKETS)."""
    result = np.zeros((len(texts), 2, BUCKETS), np.float32)
    for (words, triples), text in zip(result, texts, strict=True):
        weak = WEAK_WORDS.difference(_quoted(text))
        weights = {
            word: WEAK_WEIGHT if word in weak else NUMBER_WEIGHT if NUMBER.match(word) else 1
            for word in words_of(text)
        }
        # The heavier word's weight stands where two share a bucket.
        for word in sorted(weights, key=weights.__getitem__):
            words[word_bucket(word)] = triples[triple_buckets(word)] = weights[word]
    return result


def _quoted(text: str) -> list[str]:
    return words_of(" ".join(QUOTED.findall(text)))


def _bucket(text: str) -> int:
    return zlib.crc32(text.encode()) % BUCKETS
