"""What a log's numbers mean: their unit, and how a box is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from site_builder.errors import InputError
from site_builder.runs.model import Box, Point, Size
from site_builder.runs.resizing import PATCH_SIDE, qwen_size

BoxFormat = Literal["corners", "xywh"]

UNITS = (
    "pixels, fractions, thousandths, WIDTHxHEIGHT, longest:PIXELS, qwen:MAX_PIXELS or scale:FACTOR"
)
UNIT = re.compile(
    r"pixels|fractions|thousandths|[1-9]\d*x[1-9]\d*|(longest|qwen):[1-9]\d*|scale:(?=.*[1-9])\d*\.?\d+"
)


@dataclass(frozen=True)
class Unit:
    name: str

    def __post_init__(self) -> None:
        if not UNIT.fullmatch(self.name):
            raise InputError(f"“{self.name}” is no unit of coordinates. Choose {UNITS}.")

    @property
    def needs_size(self) -> bool:
        return not self.name.startswith(("pixels", "scale:"))

    def to_pixels(self, x: float, y: float, size: Size | None) -> Point:
        kind, _, amount = self.name.partition(":")
        if size is None or not self.needs_size:
            return Point(x / float(amount or 1), y / float(amount or 1))
        width, height = self._extent(kind, amount, size)
        # Rounded, so that a click exactly on a box's edge is not pushed off it by binary fractions.
        return Point(round(x * size.width / width, 6), round(y * size.height / height, 6))

    @staticmethod
    def _extent(kind: str, amount: str, size: Size) -> Sequence[float]:
        """The screenshot's width and height in this unit."""
        if kind == "longest":
            return [side * min(1, int(amount) / max(size)) for side in size]
        if kind == "qwen":
            return qwen_size(size, 4 * PATCH_SIDE**2, int(amount))
        named = {"fractions": "1x1", "thousandths": "1000x1000"}
        return [int(side) for side in named.get(kind, kind).split("x")]


@dataclass(frozen=True)
class Convention:
    clicks: Unit
    boxes: Unit
    box_format: BoxFormat

    @property
    def needs_size(self) -> bool:
        return self.clicks.needs_size or self.boxes.needs_size

    def point(self, click: Sequence[float], size: Size | None) -> Point:
        return self.clicks.to_pixels(click[0], click[1], size)

    def box(self, numbers: Sequence[float], size: Size | None) -> Box:
        left, top, right, bottom = numbers
        if self.box_format == "xywh":
            right, bottom = round(left + right, 9), round(top + bottom, 9)
        return Box(
            *self.boxes.to_pixels(left, top, size), *self.boxes.to_pixels(right, bottom, size)
        )

    def flags(self) -> dict[str, str]:
        return {
            "--clicks": self.clicks.name,
            "--boxes": self.boxes.name,
            "--box-format": self.box_format,
        }
