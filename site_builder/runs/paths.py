"""Paths as logs record them: from any system, and not for publishing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

ROOTED = r"(?:file:/|[A-Za-z]:[\\/]|~?/|\\\\)"
ABSOLUTE_PATH = re.compile(rf"{ROOTED}[^\n]*[\\/][^\n]+|{ROOTED}\S+\.\w+")
PICTURE_PATH = re.compile(
    rf"(?<![\w/\\.<]){ROOTED}[^\n\"'<>]{{0,300}}?\.(?:png|jpe?g|webp|gif|bmp)\b", re.IGNORECASE
)


def parts_of(path: str) -> tuple[str, ...]:
    # macOS decomposes accents in file names; other systems do not.
    parts = re.split(r"[\\/]", unicodedata.normalize("NFC", path))
    return tuple(part for part in parts if part not in ("", "."))


def file_name(path: str) -> str:
    return "".join(parts_of(path)[-1:])


def without_folders(value: str) -> str:
    """An absolute path becomes its last part, and so does a picture's path inside other text."""
    if ABSOLUTE_PATH.fullmatch(value):
        return file_name(value)
    return PICTURE_PATH.sub(lambda match: file_name(match[0]), value)


def shortest_ends(paths: Iterable[str]) -> dict[str, str]:
    """For each path, the shortest end that tells it from the others: mostly its file name."""
    parts = {path: parts_of(path) for path in paths}
    ends = Counter(each[start:] for each in set(parts.values()) for start in range(len(each)))

    def shortest(own: tuple[str, ...]) -> str:
        candidates = (own[start:] for start in reversed(range(len(own))))
        return "/".join(next((end for end in candidates if ends[end] == 1), own[-1:]))

    return {path: shortest(own) or "unnamed" for path, own in parts.items()}
