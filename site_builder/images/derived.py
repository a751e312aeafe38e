"""Pictures made from a screenshot: crops around targets, a reduced overview, a turned copy."""

import io
import math
from collections.abc import Iterable
from typing import NamedTuple

from PIL import Image

from site_builder.core.geometry import Size
from site_builder.core.targets.box import Box
from site_builder.images.transparency import on_white

CROP_ASPECT = 3 / 2
LEAST_CROP_WIDTH = 240
OVERVIEW_SIDE = 1600


class Region(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, regions: Iterable["Region"]) -> "Region":
        lefts, tops, rights, bottoms = zip(*regions, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    def within(self, outer: "Region") -> "Region":
        """The region, measured from the corner of `outer`."""
        left, top = outer.left, outer.top
        return Region(self.left - left, self.top - top, self.right - left, self.bottom - top)


def crop_region(target: Box, size: Size) -> Region:
    """The target with its surroundings, moved to lie inside the screenshot."""
    width = max(
        LEAST_CROP_WIDTH, max(size) / 8, 1.3 * target.width, 1.3 * target.height * CROP_ASPECT
    )

    def span(centre: float, length: float, limit: int) -> tuple[int, int]:
        whole = min(round(length), limit)
        start = min(max(round(centre - whole / 2), 0), limit - whole)
        return start, start + whole

    left, right = span(target.centre.x, width, size.width)
    top, bottom = span(target.centre.y, width / CROP_ASPECT, size.height)
    return Region(left, top, right, bottom)


def crop_jpeg(image: Image.Image, region: Region) -> bytes:
    return _jpeg(image.crop(region), quality=85, subsampling=0)


def overview_jpeg(image: Image.Image) -> bytes:
    # A whole factor, because averaging squares is several times faster than resampling.
    factor = math.ceil(max(image.size) / OVERVIEW_SIDE)
    colour = image if image.mode in ("RGB", "RGBA") else image.convert("RGB")
    return _jpeg(colour.reduce(factor, (0, 0, *image.size)), quality=75, subsampling=2)


def lossless_png(image: Image.Image) -> bytes:
    return _saved(image, "PNG")


def _jpeg(image: Image.Image, quality: int, subsampling: int) -> bytes:
    return _saved(image, "JPEG", quality=quality, subsampling=subsampling)


def _saved(image: Image.Image, kind: str, **options: int) -> bytes:
    plain, file = on_white(image), io.BytesIO()
    plain.info = {}  # Pillow would carry a comment over.
    plain.save(file, kind, **options)
    return file.getvalue()
