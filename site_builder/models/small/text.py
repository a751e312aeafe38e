"""Finding and reading a screenshot's lines of text, with PP-OCR's two models."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from site_builder.core.geometry import Size
from site_builder.core.targets.box import Box
from site_builder.models.small.graph import Graph
from site_builder.models.small.pictures import (
    DETECTOR_STRIDE,
    Bytes,
    in_strides,
    piece_boxes,
    resized,
    screenfuls,
    size_of,
    warn_of_limit,
)
from site_builder.models.twins import shared_constants

_SHARED = shared_constants("pointer/small/text")
TEXT_PROBABILITY: float = _SHARED["TEXT_PROBABILITY"]
LINE_PROBABILITY: float = _SHARED["LINE_PROBABILITY"]
DETECTOR_SCALE: float = _SHARED["DETECTOR_SCALE"]
"""The detector's share of the working size: finding text takes fewer pixels than reading it."""
WIDEST_TILE: int = _SHARED["WIDEST_TILE"]
TILE_PIXELS: int = _SHARED["TILE_PIXELS"]
"""The detector's memory grows with its input, and a browser's workers can share tiles."""
GROWTH: float = _SHARED["GROWTH"]
"""The detector marks a line's core. PP-OCR grows it by this times its area over its perimeter."""
STRETCH: float = _SHARED["STRETCH"]
"""The factor on a line's width. Narrower is quicker, but loses thin and doubled letters."""
MOST_LINES: int = _SHARED["MOST_LINES"]
"""The most lines that are read in each screenful."""
LINE_HEIGHT: int = _SHARED["LINE_HEIGHT"]
"""PP-OCR's own is 48. Screens' text is crisp, and needs its width more than its height."""
WIDEST_LINE: int = _SHARED["WIDEST_LINE"]
LONGEST_LINE: int = _SHARED["LONGEST_LINE"]
"""The longest line, in line heights. A longer one is read in parts, lest it be squeezed."""
LEAST_CONFIDENCE: float = _SHARED["LEAST_CONFIDENCE"]
WIDE_GAP: float = _SHARED["WIDE_GAP"]
"""The gap between two characters' centres, in line heights, that parts the items of a menu."""
THINNEST_CORE: int = _SHARED["THINNEST_CORE"]
NARROWEST_LINE: int = _SHARED["NARROWEST_LINE"]
WIDTH_STEP: int = _SHARED["WIDTH_STEP"]
SIDE_BEARING: float = _SHARED["SIDE_BEARING"]
"""The line heights from the centre of a line's first or last character to its end."""
WORD_BEARING: float = _SHARED["WORD_BEARING"]
"""The same for a word within a line."""
LINE_MARGIN: float = _SHARED["LINE_MARGIN"]
"""The line heights that are trimmed above and below a line."""
MISREAD_ICON = re.compile(_SHARED["MISREAD_ICON"])
STRAY_SIGN = re.compile(_SHARED["STRAY_SIGN"])
SEPARATORS: str = _SHARED["SEPARATORS"]
"""Signs that part two items when they stand alone. A radio button is read as the letter O."""


class Line(NamedTuple):
    box: Box
    text: str
    words: tuple[tuple[float, float], ...] = ()
    """The left and right edge of each word, as spaces part the text."""


class Character(NamedTuple):
    text: str
    x: float
    probability: float


def read_lines(
    detector: Graph, recogniser: Graph, screenshot: Image.Image, working: Bytes
) -> list[Line]:
    """Lines are found in the working picture, and read from the sharper screenshot."""
    alphabet = ["", *recogniser.metadata["character"].split("\n"), " "]
    size = size_of(working)
    across, down = screenshot.width / size.width, screenshot.height / size.height
    lines: list[Line] = []
    boxes = line_boxes(text_probabilities(detector, screenshot, size), size)
    if len(boxes) > (most := MOST_LINES * screenfuls(size)):
        warn_of_limit(f"{len(boxes)} lines of text, of which only the top {most} are read")
    for box in boxes[:most]:
        crop = screenshot.crop(
            (
                math.floor(box.left * across),
                math.floor(box.top * down),
                min(screenshot.width, math.ceil(box.right * across)),
                min(screenshot.height, math.ceil(box.bottom * down)),
            )
        )
        width = STRETCH * LINE_HEIGHT * crop.width / crop.height
        width = min(max(NARROWEST_LINE, WIDTH_STEP * math.ceil(width / WIDTH_STEP)), WIDEST_LINE)
        (steps,) = recogniser(x=_network_input(resized(crop, (width, LINE_HEIGHT))))
        lines += split_line(box, list(_characters(steps[0], alphabet, box)))
    return [line for line in lines if not MISREAD_ICON.fullmatch(line.text)]


def text_probabilities(
    detector: Graph, screenshot: Image.Image, working: Size
) -> NDArray[np.float32]:
    """Each pixel's probability of text. Tiles are joined, so a line may cross their seams."""
    width, height = in_strides(working, DETECTOR_SCALE)
    picture = resized(screenshot, (width, height))
    columns = math.ceil(width / WIDEST_TILE)
    rows = math.ceil(width * height / columns / TILE_PIXELS)
    probabilities = np.zeros((height, width), np.float32)
    for (top, bottom), (left, right) in product(_spans(height, rows), _spans(width, columns)):
        x, y = max(0, left - DETECTOR_STRIDE), max(0, top - DETECTOR_STRIDE)
        tile = picture[y : bottom + DETECTOR_STRIDE, x : right + DETECTOR_STRIDE]
        found = detector(x=_network_input(tile))[0][0, 0]
        probabilities[top:bottom, left:right] = found[top - y : bottom - y, left - x : right - x]
    return probabilities


def line_boxes(probabilities: NDArray[np.float32], working: Size) -> list[Box]:
    """The boxes of the lines, in the working picture's pixels, from the top down."""
    height, width = probabilities.shape
    across, down = working.width / width, working.height / height
    boxes = []
    for left, top, right, bottom in piece_boxes(probabilities > TEXT_PROBABILITY)[0].tolist():
        wide, tall = right - left, bottom - top
        if (
            min(wide, tall) >= THINNEST_CORE
            and probabilities[top:bottom, left:right].mean() >= LINE_PROBABILITY
        ):
            grow = GROWTH * wide * tall / (2 * (wide + tall))
            boxes += _readable_parts(
                Box(
                    max(0, left - grow) * across,
                    max(0, top - grow) * down,
                    min(width, right + grow) * across,
                    min(height, bottom + grow) * down,
                )
            )
    return boxes


def split_line(box: Box, characters: Sequence[Character]) -> Iterator[Line]:
    """Cut a line where another control may begin.

    That is at a wide gap, around a lone sign, which is mostly an icon, and after a question, as
    in "New here? Sign up".
    """
    inked = [index for index, character in enumerate(characters) if character.text != " "]
    if not inked:
        return

    def is_lone_sign(index: int) -> bool:
        sign, at_an_end = characters[index].text, index in (inked[0], inked[-1])
        is_sign = bool(STRAY_SIGN.match(sign)) if at_an_end else sign in SEPARATORS
        return is_sign and index - 1 not in inked and index + 1 not in inked

    cuts = [
        after
        for before, after in pairwise(inked)
        if characters[after].x - characters[before].x > WIDE_GAP * box.height
        or is_lone_sign(before)
        or is_lone_sign(after)
        or (after > before + 1 and characters[before].text == "?")
    ]
    for start, stop in pairwise([0, *cuts, len(characters)]):
        part = [character for character in characters[start:stop] if character.text != " "]
        if sum(character.probability for character in part) >= LEAST_CONFIDENCE * len(part):
            side, margin = SIDE_BEARING * box.height, LINE_MARGIN * box.height
            left, right = max(box.left, part[0].x - side), min(box.right, part[-1].x + side)
            text = "".join(character.text for character in characters[start:stop]).strip(" ")
            trimmed = Box(left, box.top + margin, right, box.bottom - margin)
            yield Line(trimmed, text, _word_edges(characters[start:stop], box))


def _readable_parts(line: Box) -> list[Box]:
    count = math.ceil(line.width / line.height / LONGEST_LINE)
    cuts = [line.left + line.width * part / count for part in range(count)]
    return [
        Box(left, line.top, right, line.bottom) for left, right in pairwise([*cuts, line.right])
    ]


def _word_edges(characters: Sequence[Character], box: Box) -> tuple[tuple[float, float], ...]:
    side = WORD_BEARING * box.height
    words = (list(run) for inked, run in groupby(characters, lambda c: c.text != " ") if inked)
    return tuple((max(box.left, w[0].x - side), min(box.right, w[-1].x + side)) for w in words)


def _spans(length: int, count: int) -> Iterator[tuple[int, int]]:
    """Divide a length into near-equal parts of whole strides."""
    strides = length // DETECTOR_STRIDE
    return pairwise(strides * part // count * DETECTOR_STRIDE for part in range(count + 1))


def _network_input(picture: Bytes) -> NDArray[np.float32]:
    """The picture as PP-OCR takes it: blue, green and red planes, from -1 to 1."""
    return np.asarray(picture.transpose(2, 0, 1)[None, ::-1] / np.float32(127.5) - 1, np.float32)


def _characters(
    steps: NDArray[np.float32], alphabet: Sequence[str], box: Box
) -> Iterator[Character]:
    """Decode by greedy CTC: the best symbol at each step, without blanks and repeats."""
    best = steps.argmax(axis=1).tolist()
    for step, (previous, symbol) in enumerate(pairwise([0, *best])):
        if symbol not in (0, previous):
            x = box.left + (step + 0.5) / len(best) * box.width
            yield Character(alphabet[symbol], x, float(steps[step, symbol]))
