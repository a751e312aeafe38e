"""From any picture to the view that the reader sees: its subject's ink, cropped and centred.

`static/js/arrows/reader/` has a twin of each step, and a test holds the two together.
"""

from typing import NamedTuple

import numpy as np

from site_builder.models.arrows.reader.paper import find_ink, flatten
from site_builder.models.arrows.reader.pieces import INKED, Piece, find_subject
from site_builder.models.arrows.reader.resample import (
    Bytes,
    Floats,
    area_weights,
    shrink,
    shrink_factor,
)
from site_builder.models.arrows.reader.shadows import evenly_lit, has_inner_ink
from site_builder.models.twins import shared_constants

_SHARED = shared_constants("arrows/reader/normalise")
SIDE: int = _SHARED["SIDE"]
MARGIN: int = _SHARED["MARGIN"]
SEARCH_SIDE: int = _SHARED["SEARCH_SIDE"]
LONGEST_ASPECT: int = _SHARED["LONGEST_ASPECT"]
FAINT: int = _SHARED["FAINT"]
SMALL_SUBJECT: int = _SHARED["SMALL_SUBJECT"]
"""A subject smaller than this, in pixels of the searched picture, is searched again closer."""
CLOSER_MARGIN: int = _SHARED["CLOSER_MARGIN"]
PLATE_SOLIDITY: float = _SHARED["PLATE_SOLIDITY"]
PLATE_INSET_DIVISOR: int = _SHARED["PLATE_INSET_DIVISOR"]
ON_PLATE_DIVISOR: int = _SHARED["ON_PLATE_DIVISOR"]
"""What stands on a plate is larger than the plate's inside divided by this."""
LEAST_PHOTO_SIDE: int = _SHARED["LEAST_PHOTO_SIDE"]
"""A picture with a shorter side is an icon or a drawing, and has no shadow."""
SAME_SUBJECT_DIVISOR: int = _SHARED["SAME_SUBJECT_DIVISOR"]
"""Two boxes hold the same subject if their edges differ by its size divided by this, or less."""


class Detection(NamedTuple):
    picture: Bytes
    factor: int
    """How many times smaller than `picture` the ink, and the subject's box in it, are."""
    ink: Bytes
    subject: Piece
    relit: bool
    """Whether shadows were taken out of the picture first."""


def normalise(premultiplied: Bytes) -> Bytes:
    """The (SIDE, SIDE) view of an RGBA picture. A picture without ink gives zeros."""
    detection = _search(flatten(premultiplied))
    if detection and _may_have_shadow(detection):
        relit = _search(detection.picture, relit=True)
        if relit and _was_hidden(relit.subject, detection.subject):
            detection = relit
    if detection and detection.factor > 1 and detection.subject.size < SMALL_SUBJECT:
        # A small subject in a large picture: look again, closer.
        reach = detection.subject.size + CLOSER_MARGIN
        detection = _search_near(detection, reach, reach)
    if detection and _is_plate(detection.subject):
        # A sheet on a desk, a sign or a button: the subject is what stands on it.
        plate = detection.subject
        inside = _search_near(
            detection, -(plate.width // PLATE_INSET_DIVISOR), -(plate.height // PLATE_INSET_DIVISOR)
        )
        if inside and _stands_clear(inside):
            detection = inside
    return (
        _view(detection.ink, detection.subject) if detection else np.zeros((SIDE, SIDE), np.uint8)
    )


def _search(picture: Bytes, relit: bool = False) -> Detection | None:
    factor = shrink_factor(picture.shape[1], picture.shape[0], SEARCH_SIDE)
    small = shrink(picture, factor)
    ink = find_ink(evenly_lit(small) if relit else small)
    subject = find_subject(ink)
    return subject and Detection(picture, factor, ink, subject, relit)


def _search_near(detection: Detection, across: int, down: int) -> Detection | None:
    """Search only the subject's box, grown by so much on each side."""
    box = detection.subject
    edges = (box.left - across, box.top - down, box.right + across, box.bottom + down)
    left, top, right, bottom = (max(0, edge) * detection.factor for edge in edges)
    return _search(detection.picture[top:bottom, left:right], detection.relit)


def _may_have_shadow(detection: Detection) -> bool:
    """Whether something that passed for ink comes in from the edge of a photograph."""
    picture, ink = detection.picture, detection.ink
    rim = np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]])
    return (
        min(picture.shape[:2]) >= LEAST_PHOTO_SIDE
        and rim.max() >= INKED
        and has_inner_ink(shrink(picture, detection.factor))
    )


def _was_hidden(relit: Piece, plain: Piece) -> bool:
    """Whether even light shows a whole drawing that was missed, cut short or joined to a shadow."""
    moved = max(abs(one - other) for one, other in zip(relit[:4], plain[:4], strict=True))
    return relit.rim == 0 and not _is_solid(relit) and moved > relit.size / SAME_SUBJECT_DIVISOR


def _is_solid(piece: Piece) -> bool:
    return piece.mass >= PLATE_SOLIDITY * 255 * piece.width * piece.height


def _is_plate(piece: Piece) -> bool:
    return _is_solid(piece) and min(piece.width, piece.height) >= SIDE


def _stands_clear(detection: Detection) -> bool:
    subject = detection.subject
    return subject.rim == 0 and subject.size > max(detection.ink.shape) / ON_PLATE_DIVISOR


def _view(ink: Bytes, subject: Piece) -> Bytes:
    crop = ink[subject.top : subject.bottom, subject.left : subject.right]
    height, width = crop.shape
    span = min(max(height, width), LONGEST_ASPECT * min(height, width))
    rows, columns = (area_weights(_cell_edges(side, span), side) for side in (height, width))
    view = rows @ np.maximum(crop.astype(np.float64) - FAINT, 0) @ columns.T
    return np.asarray(np.floor(view * 255 / view.max() + 0.499), dtype=np.uint8)


def _cell_edges(length: int, span: int) -> Floats:
    """Where the view's cells begin and end along one side of the crop, of which `span` fits.

    A longer side loses length in its middle third, so that a long arrow keeps its head.
    """
    edges = (np.arange(SIDE + 1) - SIDE / 2) * span / (SIDE - 2 * MARGIN)
    squeezed = max(0, length - span) * np.clip(edges * 3 / span, -0.5, 0.5)
    return np.asarray(length / 2 + edges + squeezed)
