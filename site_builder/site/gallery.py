"""Publishing the screenshots of a run, and accounting for those that cannot be shown."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from site_builder.progress import with_progress
from site_builder.runs.model import Case, Size
from site_builder.runs.screenshots import Problem, Wanted, load_screenshot
from site_builder.site.writer import SiteWriter

NAMES_REPORTED = 3

Locate = Callable[[str], Path | Problem]


@dataclass(frozen=True)
class Picture:
    address: str
    size: Size


@dataclass(frozen=True)
class Gallery:
    entries: dict[Wanted, Picture | Problem]

    def __getitem__(self, case: Case) -> Picture | Problem:
        return self.entries[Wanted.by(case)]

    def picture(self, case: Case) -> Picture | None:
        entry = self[case]
        return entry if isinstance(entry, Picture) else None

    def problems(self) -> list[str]:
        names = defaultdict(list)
        for wanted, entry in self.entries.items():
            if isinstance(entry, Problem):
                names[entry].append(wanted.name)
        return [
            f"{len(found)} of {len(self.entries)} screenshots {problem.plural(len(found))}: "
            + ", ".join(found[:NAMES_REPORTED])
            + (f" and {len(found) - NAMES_REPORTED} more" if len(found) > NAMES_REPORTED else "")
            for problem, found in names.items()
        ]


def publish_screenshots(writer: SiteWriter, cases: Sequence[Case], locate: Locate) -> Gallery:
    found = {wanted: locate(wanted.name) for wanted in dict.fromkeys(map(Wanted.by, cases))}

    def publish(wanted: Wanted) -> Picture | Problem:
        path = found[wanted]
        screenshot = path if isinstance(path, Problem) else load_screenshot(path, wanted)
        if isinstance(screenshot, Problem):
            return screenshot
        name = f"screenshots/{screenshot.sha256[:20]}{screenshot.suffix}"
        return Picture(writer.file(name, screenshot.content), screenshot.size)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        entries = with_progress(pool.map(publish, found), "Screenshots", len(found))
        return Gallery(dict(zip(found, entries, strict=True)))
