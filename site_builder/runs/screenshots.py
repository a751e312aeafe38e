"""Finding a case's screenshot in a folder, and making sure that it is the one the model saw."""

import io
import os
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from site_builder.errors import InputError
from site_builder.runs.model import Case, Size
from site_builder.storage import sha256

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


class Problem(Enum):
    """Why a screenshot is not shown. Each value completes "The screenshot ..."."""

    MISSING = "was not available"
    WRONG_HASH = "did not match the recorded SHA-256"
    WRONG_SIZE = "did not have the recorded size"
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


def load_screenshot(path: Path, wanted: Wanted) -> Screenshot | Problem:
    try:
        content = path.read_bytes()
        digest = sha256(content)
        if wanted.sha256 not in (None, digest):
            return Problem.WRONG_HASH
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            size, suffix = Size(*image.size), SUFFIXES[str(image.format)]
    except (OSError, Image.DecompressionBombError):
        return Problem.UNREADABLE
    if wanted.size not in (None, size):
        return Problem.WRONG_SIZE
    return Screenshot(content, digest, size, suffix)


class ImageFolder:
    """The files under one folder. A recorded path is only ever compared, never opened."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder. Give --images the folder of screenshots.")
        self._root = root.resolve()
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for folder, _, names in os.walk(self._root):
            for name in names:
                self._by_name[name].append(Path(folder, name))

    def find(self, recorded: str) -> Path | None:
        path = self._root / recorded
        inside = path in self._by_name.get(path.name, []) and path.resolve().is_relative_to(
            self._root
        )
        return path if inside else None
