"""Reading a case's screenshot, and making sure that it is the one the model saw."""

import io
import struct
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from site_builder.core.geometry import Size
from site_builder.core.limits import MOST_SCREENSHOT_BYTES, MOST_SCREENSHOT_PIXELS
from site_builder.core.run import Case
from site_builder.core.targets.box import Box
from site_builder.images.derived import Region
from site_builder.images.png_region import png_region
from site_builder.images.transparency import in_eight_bits, on_white
from site_builder.system.storage import sha256

# Pillow opens some JPEG files as MPO.
SUFFIXES = {
    "PNG": ".png",
    "JPEG": ".jpg",
    "MPO": ".jpg",
    "WEBP": ".webp",
    "GIF": ".gif",
    "BMP": ".bmp",
}
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
DECODING_ERRORS = (OSError, SyntaxError, ValueError)
# By EXIF orientation: how to stand the picture up.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = (5, 6, 7, 8)


class Problem(Enum):
    """Why a screenshot is not shown. Each value completes "The screenshot ..."."""

    MISSING = "was not available"
    WRONG_HASH = "did not match the recorded SHA-256"
    WRONG_SIZE = "did not have the size that the run implies"
    TOO_LARGE = "passed the limit on file size or pixels"
    UNREADABLE = "could not be read as a PNG, JPEG, WebP, GIF or BMP picture"

    def plural(self, count: int) -> str:
        return self.value if count == 1 else self.value.replace("was ", "were ")


class Wanted(NamedTuple):
    """What a run says of one screenshot. Many cases may share it."""

    name: str
    sha256: str | None
    size: Size | None

    @classmethod
    def by(cls, case: Case) -> "Wanted":
        return cls(case.image, case.sha256, case.size)


@dataclass(frozen=True)
class Screenshot:
    content: bytes
    sha256: str
    size: Size
    suffix: str
    orientation: int
    """The orientation that the file's EXIF states."""
    as_stored: bool = False
    """The run's coordinates ignore the orientation. So do `size` and `decode`."""

    @classmethod
    def of(cls, image: Image.Image) -> "Screenshot":
        file = io.BytesIO()
        on_white(image).save(file, "PNG", compress_level=1, icc_profile=None)
        return cls(file.getvalue(), sha256(file.getvalue()), Size(*image.size), ".png", 1)

    @property
    def is_plain(self) -> bool:
        """Whether any decoder gives the same opaque, upright pixels for its bytes."""
        with _open(io.BytesIO(self.content)) as image:
            is_opaque = image.mode == "RGB" and not image.has_transparency_data
        return is_opaque and self.suffix in (".png", ".jpg") and self.turn == 1

    @property
    def turn(self) -> int:
        """The orientation that brings the stored pixels into the run's frame."""
        return 1 if self.as_stored else self.orientation

    def in_frame_of(self, claims: Mapping[Wanted, Sequence[Box]]) -> "Screenshot":
        """The screenshot upright, unless the runs' sizes and targets fit it better as stored."""
        if self.turn not in SIDEWAYS:
            return self
        stored = replace(self, size=Size(self.size.height, self.size.width), as_stored=True)
        return min(self, stored, key=lambda frame: frame._misfits(claims))

    def _misfits(self, claims: Mapping[Wanted, Sequence[Box]]) -> tuple[int, int]:
        return (
            sum(bool(self.contradicts(wanted, boxes)) for wanted, boxes in claims.items()),
            sum(reaches_beyond(box, self.size) for boxes in claims.values() for box in boxes),
        )

    def contradicts(self, wanted: Wanted, targets: Iterable[Box] = ()) -> Problem | None:
        if wanted.sha256 not in (None, self.sha256):
            return Problem.WRONG_HASH
        width, height = self.size
        off_screen = not wanted.size and any(
            box.left > width or box.top > height for box in targets
        )
        return Problem.WRONG_SIZE if off_screen or wanted.size not in (None, self.size) else None

    def is_whole(self) -> bool:
        """Whether the file is undamaged. A PNG's checksums tell sooner than decoding would."""
        try:
            if self.suffix == ".png":
                _open(io.BytesIO(self.content)).verify()
            else:
                self.decode()
        except DECODING_ERRORS:
            return False
        return True

    def decode(self) -> Image.Image:
        """The pixels in the run's frame. A damaged file raises one of DECODING_ERRORS."""
        image = _open(io.BytesIO(self.content))
        image.load()
        image = in_eight_bits(image)
        return image.transpose(TURNS[self.turn]) if self.turn in TURNS else image

    def decode_region(self, region: Region) -> Image.Image:
        """A region of what `decode` gives. Damage anywhere in the file raises the same errors."""
        if region == (0, 0, *self.size):
            return self.decode()
        part = png_region(self.content, region) if self.turn == 1 else None
        return part or self.decode().crop(region)


def pixel_digest(picture: Image.Image) -> str:
    """A hash of the pixels, which a new name, lossless format or metadata does not change."""
    return sha256(f"{picture.size}".encode() + on_white(picture).tobytes())[:20]


def reaches_beyond(box: Box, size: Size) -> bool:
    return box.right > size.width or box.bottom > size.height


def load_screenshot(path: Path) -> Screenshot | Problem:
    try:
        if path.stat().st_size > MOST_SCREENSHOT_BYTES:
            return Problem.TOO_LARGE
        content = path.read_bytes()
        with _open(io.BytesIO(content)) as image:
            size, suffix = _shown_size(image), SUFFIXES[str(image.format)]
            orientation = _orientation(image)
    except Image.DecompressionBombError:
        return Problem.TOO_LARGE
    except DECODING_ERRORS:
        return Problem.UNREADABLE
    return Screenshot(content, sha256(content), size, suffix, orientation)


def picture_size(path: Path) -> Size | None:
    """A picture's upright size, from its header alone."""
    try:
        with _open(path) as image:
            return _shown_size(image)
    except (*DECODING_ERRORS, Image.DecompressionBombError):
        return None


def _open(file: Path | io.BytesIO) -> Image.Image:
    image = Image.open(file, formats=FORMATS)
    if image.width * image.height > MOST_SCREENSHOT_PIXELS:
        image.close()
        raise Image.DecompressionBombError
    return image


def _shown_size(image: Image.Image) -> Size:
    return Size(image.height, image.width) if _orientation(image) in SIDEWAYS else Size(*image.size)


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation as browsers read it. `getexif` would decode a PNG and obey XMP."""
    exif = Image.Exif()
    with suppress(*DECODING_ERRORS, struct.error, TypeError):
        exif.load(image.info.get("exif", b""))
        if (orientation := exif.get(ExifTags.Base.Orientation)) in TURNS:
            return int(orientation)
    return 1
