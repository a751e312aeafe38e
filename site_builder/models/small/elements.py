"""A screenshot as a list of elements: lines of text, icons and empty fields."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from site_builder.core.geometry import Grid, Point, Size
from site_builder.models.method.pointer import Array
from site_builder.models.small.pictures import Boxes, screenfuls, warn_of_limit
from site_builder.models.small.shapes import Shapes
from site_builder.models.small.text import Line
from site_builder.models.small.words import (
    EMBEDDING,
    WORD,
    bags,
    triple_buckets,
    word_bucket,
    words_of,
)
from site_builder.models.twins import shared_constants

_SHARED = shared_constants("pointer/small/elements")
PATCH: int = _SHARED["PATCH"]
LEAST_ICON_SCORE: float = _SHARED["LEAST_ICON_SCORE"]
MOST_ICONS: int = _SHARED["MOST_ICONS"]
"""The most icons that are kept in each screenful."""
SAME_ICON: float = _SHARED["SAME_ICON"]
"""The share of the smaller of two boxes that they have in common."""
SAME_ICON_AREA_RATIO: int = _SHARED["SAME_ICON_AREA_RATIO"]
FRAMED_SHARE: float = _SHARED["FRAMED_SHARE"]
"""The share of a line's area that must lie in a frame for it to count as framed."""
LEAST_FIELD_WIDTH: int = _SHARED["LEAST_FIELD_WIDTH"]
LEAST_FIELD_ASPECT: float = _SHARED["LEAST_FIELD_ASPECT"]
MOST_WORDS: int = _SHARED["MOST_WORDS"]
"""The most words of one line that can be aimed at."""
WORD_TRIPLES: int = _SHARED["WORD_TRIPLES"]
MOST_ASKED_WORDS: int = _SHARED["MOST_ASKED_WORDS"]
"""The most words of an instruction that are compared one by one."""
UNDERLINED_ROOM: int = _SHARED["UNDERLINED_ROOM"]
"""The height of a field that has only an underline, in lines of the screen's usual text."""
TRAITS = (
    *("text", "icon", "field", "icon score", "framed", "underlined", "lines in frame"),
    *("characters", "words", "digits", "capitals", "colon"),
)


@dataclass(frozen=True)
class Elements:
    size: Size
    """The size of the working picture, in whose pixels the boxes are."""
    boxes: Array  # (elements, 4)
    frames: Array  # (elements, 4): the smallest frame around each, or else its own box
    texts: list[str]
    """The texts of the first elements. Icons and fields follow, and have none."""
    traits: Array  # (elements, TRAITS)
    colours: Array  # (elements, 6): paper and ink, zero for fields
    concepts: Array  # (elements, concepts), zero but for icons
    words: Array  # (elements, MOST_WORDS, 3 + WORD_TRIPLES): left, right, and their buckets

    @property
    def grid(self) -> Grid:
        return Grid(self.size.width // PATCH, self.size.height // PATCH)

    def places(self, aims: Array) -> NDArray[np.intp]:
        """The four patches around the centre of each box that is aimed at.

        Were elements painted whole, a small one would outshine a large one that is just as likely.
        """
        column, row = (
            np.clip(np.floor(_centres(aims) / PATCH + 0.5), 1, np.subtract(self.grid, 1))
            .astype(np.intp)
            .T
        )
        columns = self.grid.columns
        return np.asarray((row * columns + column)[:, None] - [columns + 1, columns, 1, 0])

    def points(self, aims: Array) -> list[Point]:
        """The same centres, as fractions of the screenshot."""
        return [Point(*point) for point in np.divide(_centres(aims), self.size).tolist()]

    def inputs(self, embed: Callable[[str], Array]) -> dict[str, Array]:
        """The screen's part of what the matcher's graph takes."""
        embeddings = np.zeros((len(self.boxes), EMBEDDING), np.float32)
        for row, text in enumerate(self.texts):
            embeddings[row] = embed(text)
        return {
            "size": np.array(self.size, np.float32),
            "boxes": self.boxes,
            "frames": self.frames,
            "traits": self.traits,
            "colours": self.colours,
            "concepts": self.concepts,
            "embeddings": embeddings,
            "bags": bags(self.texts + [""] * (len(self.boxes) - len(self.texts))),
            "words": self.words,
        }


def instruction_inputs(
    instructions: Sequence[str], embed: Callable[[str], Array]
) -> dict[str, Array]:
    """The instructions' part of what the feature extractor takes."""
    meanings = np.zeros((len(instructions), 1 + MOST_ASKED_WORDS, EMBEDDING), np.float32)
    words = np.full((len(instructions), MOST_ASKED_WORDS, 1 + WORD_TRIPLES), -1, np.float32)
    for row, instruction in enumerate(instructions):
        meanings[row, 0] = embed(instruction)
        for column, word in enumerate(words_of(instruction)[:MOST_ASKED_WORDS]):
            meanings[row, 1 + column], words[row, column] = embed(word), _buckets(word)
    return {"meanings": meanings, "asked_bags": bags(instructions), "asked_words": words}


def gather_elements(size: Size, lines: Sequence[Line], shapes: Shapes, classes: Array) -> Elements:
    """List the elements. `classes` scores each icon proposal; its last column means "no icon"."""
    scores = 1 - classes[:, -1]
    icons = _distinct_icons(shapes.proposals.astype(np.float32), scores)
    if len(icons) > (most := MOST_ICONS * screenfuls(size)):
        warn_of_limit(f"{len(icons)} icons, of which only the {most} likeliest are kept")
        del icons[most:]
    text_boxes = np.array([line.box for line in lines], np.float32).reshape(-1, 4)
    frames = np.concatenate(
        [shapes.frames, _underlined(shapes.underlines, text_boxes)], dtype=np.float32
    )
    # One character may well be an icon in a field, such as the eye beside a password.
    held = _is_inside(text_boxes[[len(line.text) > 1 for line in lines]], frames).sum(axis=0)
    wide, tall = (frames[:, 2:] - frames[:, :2]).astype(np.float64).T
    fields = frames[(wide >= LEAST_FIELD_WIDTH) & (wide >= LEAST_FIELD_ASPECT * tall) & (held == 0)]
    if not (len(lines) or icons or len(fields)):  # The head needs something to attend to.
        fields = np.array([[0, 0, *size]], np.float32)
    boxes = np.concatenate([text_boxes, shapes.proposals[icons], fields], dtype=np.float32)
    of_texts, of_icons = slice(len(lines)), slice(len(lines), len(lines) + len(icons))

    traits = np.zeros((len(boxes), len(TRAITS)), np.float32)
    traits[of_texts, 0], traits[of_icons, 1], traits[of_icons.stop :, 2] = 1, 1, 1
    traits[of_icons, 3] = scores[icons]
    own_frames = boxes.copy()
    for row, inside in enumerate(_is_inside(boxes, frames)):
        if inside.any():
            frame = np.where(inside, _area(frames), np.inf).argmin()
            is_underline = frame >= len(shapes.frames)
            own_frames[row] = frames[frame]
            traits[row, 4:7] = not is_underline, is_underline, held[frame]
    words = np.zeros((len(boxes), MOST_WORDS, 3 + WORD_TRIPLES), np.float32)
    for row, line in enumerate(lines):
        traits[row, 7:] = _text_traits(line.text)
        for column, word in enumerate(islice(_placed_words(line), MOST_WORDS)):
            words[row, column] = word
    colours = np.zeros((len(boxes), 6), np.float32)
    colours[: of_icons.stop] = shapes.colours[
        [*range(len(lines)), *(len(lines) + i for i in icons)]
    ]
    concepts = np.zeros((len(boxes), classes.shape[1] - 1), np.float32)
    concepts[of_icons] = classes[icons, :-1]
    texts = [line.text for line in lines]
    return Elements(size, boxes, own_frames, texts, traits, colours, concepts, words)


def _underlined(underlines: Boxes, lines: Array) -> Boxes:
    """The room above each underline."""
    heights = np.sort(lines[:, 3] - lines[:, 1])
    usual = int(heights[len(heights) // 2]) if len(heights) else 2 * PATCH
    frames = underlines.copy()
    frames[:, 1] = np.maximum(0, underlines[:, 1] - UNDERLINED_ROOM * usual)
    return frames


def _is_inside(boxes: Array, frames: Array) -> NDArray[np.bool_]:
    return _common_area(boxes, frames) >= FRAMED_SHARE * _area(boxes)[:, None]


def _text_traits(text: str) -> tuple[float, ...]:
    digits, capitals = (sum(a <= letter <= z for letter in text) for a, z in ("09", "AZ"))
    words = text.count(" ") + 1
    return len(text), words, digits / len(text), capitals / len(text), text.endswith(":")


def _buckets(word: str) -> list[int]:
    """The bucket of a word, and those of some evenly spread triples of its letters."""
    triples = triple_buckets(word)
    spread = (triples[at * len(triples) // WORD_TRIPLES] for at in range(WORD_TRIPLES))
    return [word_bucket(word), *spread]


def _placed_words(line: Line) -> Iterator[list[float]]:
    """Each word's edges and buckets. The words of "Home/Shop" divide its width by their letters."""
    for part, (left, right) in zip(
        filter(None, line.text.lower().split(" ")), line.words, strict=False
    ):
        for word in WORD.finditer(part):
            edges = (left + (right - left) * at / len(part) for at in word.span())
            yield [*edges, *_buckets(word[0])]


def _distinct_icons(boxes: Array, scores: Array) -> list[int]:
    """The proposals to keep. Of two that overlap the likelier stays, with a bonus for size."""
    areas = _area(boxes)
    same = _common_area(boxes, boxes) > SAME_ICON * np.minimum.outer(areas, areas)
    # A button in the corner of a picture is no part of it.
    same &= np.maximum.outer(areas, areas) < SAME_ICON_AREA_RATIO * np.minimum.outer(areas, areas)
    kept: list[int] = []
    for index in np.argsort(-scores * np.sqrt(np.sqrt(areas)), kind="stable").tolist():
        if scores[index] >= LEAST_ICON_SCORE and not same[index, kept].any():
            kept.append(index)
    return kept


def _centres(boxes: Array) -> Array:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def _area(boxes: Array) -> Array:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def _common_area(some: Array, others: Array) -> Array:
    sides = np.minimum(some[:, None, 2:], others[:, 2:]) - np.maximum(
        some[:, None, :2], others[:, :2]
    )
    return np.asarray(np.maximum(sides, 0).prod(axis=2))
