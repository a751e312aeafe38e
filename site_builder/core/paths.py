"""Paths as logs record them: from any system, and not for publishing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

Ends = dict[str, tuple[str, ...]]

HOMES = {"home", "homes", "users", "user", "u", "scratch", "people", "documents and settings"}
"""Folders whose own folders are named after people."""


def parts_of(path: str) -> tuple[str, ...]:
    # macOS decomposes accents in file names; other systems do not.
    parts = re.split(r"[\\/]", unicodedata.normalize("NFC", path))
    return tuple(part for part in parts if part not in ("", "."))


def file_name(path: str) -> str:
    return "".join(parts_of(path)[-1:])


def nameless_parts(paths: Iterable[str]) -> Ends:
    """The parts of each path, with a number in place of each person's folder."""
    people: dict[str, str] = {}

    def nameless(parts: tuple[str, ...]) -> tuple[str, ...]:
        folders = (
            people.setdefault(part, f"user-{len(people) + 1}") if above.lower() in HOMES else part
            for above, part in zip(("", *parts), parts[:-1], strict=False)
        )
        return (*folders, *parts[-1:])

    return {path: nameless(parts_of(path)) for path in paths}


def shortest_ends(paths: Iterable[str]) -> dict[str, str]:
    """For each path, the shortest end that tells it from the others: mostly its file name."""
    parts = nameless_parts(paths)
    ends = Counter(each[start:] for each in set(parts.values()) for start in range(len(each)))

    def shortest(own: tuple[str, ...]) -> str:
        candidates = (own[start:] for start in reversed(range(len(own))))
        return "/".join(next((end for end in candidates if ends[end] == 1), own[-1:]))

    return {path: shortest(own) or "unnamed" for path, own in parts.items()}


def shared_ends(ours: Iterable[str], theirs: Iterable[str]) -> tuple[Ends, Ends]:
    """A key for each path of two logs, the same for the same file although their roots differ."""
    one, other = ({path: parts_of(path) for path in set(paths)} for paths in (ours, theirs))
    return _ends_among(one, set(other.values())), _ends_among(other, set(one.values()))


def _ends_among(paths: Ends, others: set[tuple[str, ...]]) -> Ends:
    ends = {parts[start:] for parts in others for start in range(len(parts))}
    folders = {(end[0], len(end)) for end in ends}

    def key(parts: tuple[str, ...]) -> tuple[str, ...]:
        start = next((at for at in range(len(parts)) if parts[at:] in ends), None)
        if start is None:
            return parts[-1:]
        end = parts[start:]
        # A folder that both logs use is no root: the other log's file lies in another.
        if start and end not in others and (parts[start - 1], len(end) + 1) in folders:
            return parts[start - 1 :]
        return end

    return {path: key(parts) for path, parts in paths.items()}
