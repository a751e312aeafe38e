"""The paper under a hard shadow, whose edge is too sharp for the blocks of `paper` to follow.

A shadow is told from ink by its shape alone: it is broad, and it comes in from the picture's edge.
"""

import numpy as np
from scipy import ndimage

from site_builder.models.arrows.reader.resample import Bytes
from site_builder.models.twins import shared_constants

_SHARED = shared_constants("arrows/reader/shadows")
STROKE_DIVISOR: int = _SHARED["STROKE_DIVISOR"]
"""Half a stroke's width is at most the picture's longer side divided by this."""
EVEN_PAPER: int = _SHARED["EVEN_PAPER"]
"""The level that paper is brought to, in light and shadow alike."""
SWEEPS: int = _SHARED["SWEEPS"]
LEAST_DARKENING: int = _SHARED["LEAST_DARKENING"]
"""Ink takes at least this from the sum of the paper's three channels."""
DARKENING_DIVISOR: int = _SHARED["DARKENING_DIVISOR"]
"""Ink also takes at least that sum divided by this."""
LEAST_INK_DIVISOR: int = _SHARED["LEAST_INK_DIVISOR"]
"""Inner ink has at least as many pixels as the picture's longer side divided by this."""


def evenly_lit(picture: Bytes) -> Bytes:
    """Each pixel as a share of the bare paper under it: a shadow dims ink and paper alike."""
    paper = _without_islands(_without_strokes(picture))
    return np.asarray(picture.astype(np.uint16) * EVEN_PAPER // np.maximum(paper, 1), np.uint8)


def has_inner_ink(picture: Bytes) -> bool:
    """Whether anything is darker than what comes in from the edge.

    If nothing is, what looks like a shadow is the subject itself, such as a closely cropped icon.
    """
    paper = _without_islands(picture).sum(axis=2, dtype=np.int32)
    darkening = paper - picture.sum(axis=2, dtype=np.int32)
    inked = darkening >= np.maximum(LEAST_DARKENING, paper / DARKENING_DIVISOR)
    return bool(inked.sum() >= max(inked.shape) / LEAST_INK_DIVISOR)


def _without_strokes(picture: Bytes) -> Bytes:
    """A morphological closing: what is dark and thin goes, and a broad area keeps its outline."""
    height, width, _ = picture.shape
    reach = max(height, width) // STROKE_DIVISOR
    # Continued outwards, so that a shadow which only grazes the picture is broad too.
    padded = np.pad(picture, ((reach, reach), (reach, reach), (0, 0)), "edge")
    closed = ndimage.grey_closing(padded, (2 * reach + 1, 2 * reach + 1, 1), mode="nearest")
    return np.asarray(closed[reach : reach + height, reach : reach + width])


def _without_islands(picture: Bytes) -> Bytes:
    """Let darkness in from each edge in turn. What it does not reach is ink, however broad."""
    paper = picture.copy()
    paper[1:-1, 1:-1] = 255
    for _ in range(4 * SWEEPS):
        for y in range(1, len(paper)):
            above, row = paper[y - 1], paper[y, 1:-1]
            arriving = np.minimum(np.minimum(above[:-2], above[2:]), above[1:-1])
            row[:] = np.maximum(np.minimum(row, arriving), picture[y, 1:-1])
        paper, picture = np.rot90(paper).copy(), np.rot90(picture).copy()
    return paper
