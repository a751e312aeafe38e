"""Finding what may be icons and input fields, from connected edges."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from site_builder.models.small.pictures import (
    Boxes,
    Bytes,
    piece_boxes,
    resized,
    screenfuls,
    size_of,
    warn_of_limit,
)
from site_builder.models.small.text import Line
from site_builder.models.twins import shared_constants

_SHARED = shared_constants("pointer/small/shapes")
CELL: int = _SHARED["CELL"]
"""Edges are pooled into cells of this many pixels."""
PASSES: list[list[int]] = _SHARED["PASSES"]
"""The least contrast of an edge, and how many cells apart an icon's parts may lie."""
LARGEST_PART: int = _SHARED["LARGEST_PART"]
MOST_PROPOSALS: int = _SHARED["MOST_PROPOSALS"]
"""The most icon proposals that are kept in each screenful."""
CROP_SIDE: int = _SHARED["CROP_SIDE"]
CROP_MARGIN: int = _SHARED["CROP_MARGIN"]
FRAME_CONTRAST: int = _SHARED["FRAME_CONTRAST"]
"""The least contrast of a frame's edge. Most borders are pale, and scaling blurs their corners."""
THICKEST_UNDERLINE: int = _SHARED["THICKEST_UNDERLINE"]
SHORTEST_UNDERLINE: int = _SHARED["SHORTEST_UNDERLINE"]
LEAST_FRAME_HEIGHT: int = _SHARED["LEAST_FRAME_HEIGHT"]
MOST_FRAME_HEIGHT: int = _SHARED["MOST_FRAME_HEIGHT"]
LEAST_FRAME_WIDTH: int = _SHARED["LEAST_FRAME_WIDTH"]
LEAST_FRAME_ASPECT: float = _SHARED["LEAST_FRAME_ASPECT"]
STRAIGHT_SHARE: float = _SHARED["STRAIGHT_SHARE"]
"""The share of a hollow's width along which its top and bottom must be straight."""
SMALLEST_ICON: int = _SHARED["SMALLEST_ICON"]
LARGEST_ICON: int = _SHARED["LARGEST_ICON"]
MOST_ICON_ASPECT: float = _SHARED["MOST_ICON_ASPECT"]
LONGEST_THIN_ICON: int = _SHARED["LONGEST_THIN_ICON"]
THINNEST_ICON: int = _SHARED["THINNEST_ICON"]
FULL_BULK: int = _SHARED["FULL_BULK"]
"""Proposals at least this thick rank alike."""


class Shapes(NamedTuple):
    proposals: Boxes
    """The boxes of what may be icons. They overlap, as the passes join parts differently."""
    frames: Boxes
    """Outlines of what may be fields and buttons."""
    underlines: Boxes
    """Lone horizontal rules, which is all that some fields have."""
    colours: Bytes
    """The paper and the ink of each line and then of each proposal: (lines + proposals, 6)."""


def find_shapes(working: Bytes, lines: Sequence[Line]) -> Shapes:
    contrast = _edge_contrast(working)
    hollows = _hollows(contrast < FRAME_CONTRAST)
    for box, text, _ in lines:
        if len(text) > 1:  # One character may well be an icon that was read as text.
            left, top, right, bottom = (max(0, int(edge / CELL + 0.5)) for edge in box)
            contrast[top:bottom, left:right] = 0
    rules = piece_boxes(contrast >= FRAME_CONTRAST)[0] * CELL
    wide, tall = _extents(rules)
    underlines = rules[(wide >= SHORTEST_UNDERLINE) & (tall <= THICKEST_UNDERLINE)]
    found = []
    for least, reach in PASSES:
        if reach == 1:
            boxes, labels = piece_boxes(contrast >= least)
            # Rules and panels would join every icon near them.
            parts = np.array([False, *(np.maximum(*_extents(boxes)) * CELL <= LARGEST_PART)])[
                labels
            ]
        found.append(boxes if reach == 1 else piece_boxes(parts, reach)[0])
    outlines = found[0][_fit_a_frame(found[0])] * CELL
    centres = (hollows[:, :2] + hollows[:, 2:]) / 2
    holds = (outlines[:, None, :2] < centres) & (centres < outlines[:, None, 2:])
    frames = np.concatenate([hollows, outlines[~holds.all(axis=2).any(axis=1)]])  # type: ignore[call-overload]

    boxes = np.unique(np.concatenate(found), axis=0) * CELL
    long, short = np.maximum(*_extents(boxes)), np.minimum(*_extents(boxes))
    thin = (long <= LONGEST_THIN_ICON) & (short >= THINNEST_ICON)
    fits = (long >= SMALLEST_ICON) & (long <= LARGEST_ICON)
    fits &= (long <= MOST_ICON_ASPECT * short) | thin
    largest_first = np.argsort(-np.minimum(short[fits], FULL_BULK), kind="stable")
    most = MOST_PROPOSALS * screenfuls(size_of(working))
    if len(largest_first) > most:
        warn_of_limit(f"{len(largest_first)} shapes, of which only the {most} largest can be icons")
    proposals = boxes[fits][largest_first[:most]]
    colours = [_colours(working, box) for box in [*(line.box for line in lines), *proposals]]
    return Shapes(proposals, frames, underlines, np.array(colours, np.uint8).reshape(-1, 6))


def icon_crop(working: Image.Image, box: Sequence[int]) -> Bytes:
    """The box's ink, whatever its colour: each pixel's distance from the colour of the rim."""
    left, top = (max(0, edge - CROP_MARGIN) for edge in box[:2])
    crop = working.crop(
        (
            left,
            top,
            min(working.width, box[2] + CROP_MARGIN),
            min(working.height, box[3] + CROP_MARGIN),
        )
    )
    width, height = (
        max(2, (side * CROP_SIDE + max(crop.size) // 2) // max(crop.size)) for side in crop.size
    )
    pixels = resized(crop, (width, height)).astype(np.int32)
    ink = np.abs(pixels - _rim_colour(pixels)).max(axis=2)
    square = np.zeros((CROP_SIDE, CROP_SIDE), np.uint8)
    x, y = (CROP_SIDE - width) // 2, (CROP_SIDE - height) // 2
    square[y : y + height, x : x + width] = ink * 255 // max(1, ink.max())
    return square


def icon_crops(working: Bytes, boxes: Boxes) -> Bytes:
    image = Image.fromarray(working)
    crops = [icon_crop(image, box) for box in boxes.tolist()]
    return np.array(crops, np.uint8).reshape(-1, CROP_SIDE, CROP_SIDE)


def _colours(working: Bytes, box: Sequence[float]) -> Bytes:
    """The colour of the box's rim, and of the pixel that differs most from that."""
    left, top, right, bottom = map(int, box)
    crop = working[
        max(0, top - CROP_MARGIN) : bottom + CROP_MARGIN,
        max(0, left - CROP_MARGIN) : right + CROP_MARGIN,
    ]
    paper, pixels = _rim_colour(crop), crop.reshape(-1, 3)
    ink = pixels[np.abs(pixels - paper.astype(np.int16)).sum(axis=1).argmax()]
    return np.concatenate([paper, ink])


def _rim_colour(pixels: NDArray[np.integer]) -> NDArray[np.integer]:
    rim = np.sort(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    return np.asarray(rim[len(rim) // 2])


def _hollows(flat: NDArray[np.bool_]) -> Boxes:
    """Find frames by their insides, as the outlines of controls that touch are one piece."""
    insides, labels = piece_boxes(flat)
    boxes = np.add(insides, [-1, -1, 1, 1])
    enclosed = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= size_of(flat)).all(axis=1)

    def is_straight(index: int) -> bool:
        left, top, right, bottom = insides[index]
        rows = labels[[top + 1, bottom - 2], left:right] == index + 1
        return bool(rows.sum(axis=1).min() >= STRAIGHT_SHARE * (right - left))

    fitting = np.flatnonzero(enclosed & _fit_a_frame(boxes)).tolist()
    return np.asarray(boxes[list(filter(is_straight, fitting))] * CELL)


def _fit_a_frame(cells: Boxes) -> NDArray[np.bool_]:
    wide, tall = _extents(cells * CELL)
    wide_enough = (wide >= LEAST_FRAME_ASPECT * tall) & (wide >= LEAST_FRAME_WIDTH)
    return wide_enough & (tall >= LEAST_FRAME_HEIGHT) & (tall <= MOST_FRAME_HEIGHT)


def _edge_contrast(working: Bytes) -> Bytes:
    """For each cell, the largest step in any channel from one of its pixels to the one before."""
    steps = np.zeros(working.shape[:2], np.uint8)
    for plane in np.ascontiguousarray(working.transpose(2, 0, 1)):
        for values, out in ((plane, steps), (plane.T, steps.T)):
            step = np.maximum(values[1:], values[:-1]) - np.minimum(values[1:], values[:-1])
            np.maximum(out[1:], step, out=out[1:])
    return np.asarray(np.maximum.reduce([steps[y::CELL, x::CELL] for y in (0, 1) for x in (0, 1)]))


def _extents(boxes: Boxes) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    return boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]
