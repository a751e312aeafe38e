"""Publishing the screenshots of runs, and accounting for those that cannot be shown."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from PIL import Image

from site_builder.core.errors import InputError
from site_builder.core.geometry import Size
from site_builder.core.paths import shared_ends, shortest_ends
from site_builder.core.run import Case, Run
from site_builder.core.targets.box import Box
from site_builder.images.derived import Region, crop_jpeg, crop_region, lossless_png, overview_jpeg
from site_builder.images.folder import ImageFolder
from site_builder.images.metadata import stripped_copy
from site_builder.images.screenshots import (
    DECODING_ERRORS,
    Problem,
    Screenshot,
    Wanted,
    load_screenshot,
)
from site_builder.images.sources import locate_screenshots
from site_builder.system.progress import with_progress
from site_builder.system.storage import sha256
from site_builder.web.writer import SiteWriter

MOST_WORKERS = 16
"""Each worker holds a decoded screenshot, 33 MB at 4K."""
PICTURE_OF = re.compile(r"(?:^|/)(?:screenshots|derived)/([0-9a-f]{20})[^/]+$")


@dataclass(frozen=True)
class Crop:
    address: str
    region: Region


@dataclass(frozen=True)
class Picture:
    address: str
    size: Size
    reduced: bool
    crops: dict[Box, Crop]
    stripped_sha256: str | None = None
    """The hash of the published file, where that is not the original."""


@dataclass(frozen=True)
class Gallery:
    entries: dict[Wanted, Picture | Problem]

    def __getitem__(self, case: Case) -> Picture | Problem:
        return self.entries[Wanted.by(case)]

    def picture(self, case: Case) -> Picture | None:
        entry = self[case]
        return entry if isinstance(entry, Picture) else None

    def as_published(self, run: Run) -> Run:
        """The run with short paths, and the hashes of the site's copies beside the originals'."""
        ends = shortest_ends(case.image for case in run.cases)

        def published(case: Case) -> Case:
            picture = self.picture(case) if case.sha256 else None
            stripped = picture.stripped_sha256 if picture else None
            image = case.image and ends[case.image]
            return case.model_copy(update={"image": image, "stripped_sha256": stripped})

        return replace(run, cases=tuple(map(published, run.cases)))

    def problems(self, runs: Sequence[Run]) -> list[str]:
        screenshots = _screenshot_of_each_path(runs)
        ends = shortest_ends(screenshots.values())
        names: dict[Problem, dict[str, None]] = defaultdict(dict)
        never_taken = {case.image for run in runs for case in run.cases if case.lacks_screenshot}
        for wanted, entry in self.entries.items():
            if isinstance(entry, Problem) and wanted.name not in never_taken:
                names[entry][screenshots[wanted.name]] = None
        total = len(ends.keys() - {""})
        return [
            f"{len(found):,} of {total:,} screenshots {problem.plural(len(found))}: "
            + ", ".join(ends[path] for path in found)
            for problem, found in names.items()
        ]


def gather_screenshots(
    writer: SiteWriter, runs: Sequence[Run], images: Path | None, *, offline: bool, compact: bool
) -> tuple[Gallery, list[str]]:
    """Publish every screenshot that can be shown. The warnings account for the rest."""
    folder = ImageFolder(images) if images else None
    located = [locate_screenshots(run, folder, offline) for run in runs]
    # By hash as well as name: two run folders may each hold their own picture under one name.
    sources = {
        Wanted.by(case): found[case.image]
        for run, (found, _) in zip(runs, located, strict=True)
        for case in run.cases
        if case.image in found
    }
    gallery = _publish_all(writer, runs, sources, compact)
    problems, hints = gallery.problems(runs), dict.fromkeys(hint for _, hint in located if hint)
    return gallery, [*problems, *hints] if problems else []


def with_hashed_steps(run: Run, folder: ImageFolder | None) -> Run:
    """Hash the steps' screenshots, as runs of an agent give one name to different screens."""
    steps = {step for episode in run.episodes for step in episode.steps}
    names = {case.image for case in run.cases if case.id in steps and not case.sha256}
    if not names:
        return run
    hashes = {}
    for name, file in locate_screenshots(run, folder, offline=True)[0].items():
        if name in names and isinstance(file, Path):
            with suppress(OSError):  # Publishing it reports the problem.
                hashes[name] = sha256(file.read_bytes())
    cases = tuple(
        case if case.sha256 else case.model_copy(update={"sha256": hashes.get(case.image)})
        for case in run.cases
    )
    return replace(run, cases=cases)


def refuse_dropping_screenshots(
    writer: SiteWriter, gallery: Gallery, runs: Sequence[Run], images: Path | None
) -> None:
    """Stop a rebuild that forgot its folder of screenshots, or was given the wrong one."""
    forgotten = images is None and Problem.MISSING in gallery.entries.values()
    if not forgotten and all(any(map(gallery.picture, run.cases)) for run in runs):
        return
    dropped = _screenshots_among(path.as_posix() for path in writer.dropped if path.stat().st_size)
    if lost := dropped - _screenshots_among(writer.names):
        raise InputError(
            f"This build cannot show all its screenshots, and would remove {len(lost):,} that the "
            "site shows now, so the site was left as it was. Give --images their folder, or "
            "confirm with --drop-screenshots (in Python, drop_screenshots=True; with make, "
            "DROP_SCREENSHOTS=1)."
        )


def _screenshots_among(names: Iterable[str]) -> set[str]:
    return {found[1] for name in names if (found := PICTURE_OF.search(name))}


def _screenshot_of_each_path(runs: Sequence[Run]) -> dict[str, str]:
    """One path stands for all that the runs call a screenshot."""
    logs = [list(dict.fromkeys(case.image for case in run.cases)) for run in runs]
    logs.sort(key=len, reverse=True)  # A log with folders tells more screenshots apart.
    same: dict[str, str] = {}
    for at, paths in enumerate(logs):
        for earlier in logs[:at]:
            theirs, ours = shared_ends(earlier, paths)
            known = {theirs[path]: same[path] for path in earlier}
            same = {path: known[ours[path]] for path in paths if ours[path] in known} | same
        same = {path: path for path in paths} | same
    return same


def _publish_all(
    writer: SiteWriter, runs: Sequence[Run], sources: dict[Wanted, Path | Problem], compact: bool
) -> Gallery:
    entries: dict[Wanted, Picture | Problem] = {}
    claims: dict[Path, dict[Wanted, list[Box]]] = defaultdict(lambda: defaultdict(list))
    # The dataset viewer serves these very bytes to anyone, so they have nothing to hide.
    public = {case.sha256 for run in runs if run.about.viewer for case in run.cases}
    for case in (case for run in runs for case in run.cases):
        source = sources.get(Wanted.by(case), Problem.MISSING)
        # Also keeps the cases' order, in which problems are reported.
        entries[Wanted.by(case)] = source if isinstance(source, Problem) else Problem.MISSING
        if isinstance(source, Path):
            claims[source][Wanted.by(case)] += [case.target.bounds] if case.target else []

    def publish(path: Path) -> dict[Wanted, Picture | Problem]:
        return _publish_file(writer, path, claims[path], public, compact)

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_WORKERS))
    try:
        for published in with_progress(pool.map(publish, claims), "Screenshots", len(claims)):
            entries |= published
    finally:
        pool.shutdown(cancel_futures=True)
    return Gallery(entries)


def _publish_file(
    writer: SiteWriter,
    path: Path,
    claims: dict[Wanted, list[Box]],
    public: set[str | None],
    compact: bool,
) -> dict[Wanted, Picture | Problem]:
    """Read one file once, for all that the runs say of it."""
    screenshot = load_screenshot(path)
    if isinstance(screenshot, Problem):
        return dict.fromkeys(claims, screenshot)
    screenshot = screenshot.in_frame_of(claims)
    problems = {wanted: screenshot.contradicts(wanted, boxes) for wanted, boxes in claims.items()}
    targets = [box for wanted, boxes in claims.items() if not problems[wanted] for box in boxes]
    picture: Picture | Problem = Problem.UNREADABLE
    if not all(problems.values()):
        picture = _publish_picture(
            writer, screenshot, targets, screenshot.sha256 in public, compact
        )
    return {wanted: problem or picture for wanted, problem in problems.items()}


def _publish_picture(
    writer: SiteWriter,
    screenshot: Screenshot,
    targets: Sequence[Box],
    is_public: bool,
    compact: bool,
) -> Picture | Problem:
    try:
        copy = screenshot if is_public else stripped_copy(screenshot)
    except DECODING_ERRORS:
        return Problem.UNREADABLE
    stem, defies_its_exif = copy.sha256[:20], is_public and screenshot.as_stored
    # Browsers agree on the orientation of a JPEG alone.
    needs_turning = defies_its_exif or (copy.turn != 1 and copy.suffix != ".jpg")
    regions = {target: crop_region(target, screenshot.size) for target in targets}
    needed = Region(0, 0, *screenshot.size)
    if regions and not compact and not needs_turning:
        needed = Region.around(regions.values())
    decoded = cache(partial(screenshot.decode_region, needed))

    def derive(name: str, make: Callable[[Image.Image], bytes]) -> str:
        """Write a derived picture. Its name says all that it depends on, so a rebuild keeps it."""
        address = f"derived/{stem}-{'stored-' if defies_its_exif else ''}{name}"
        if not writer.keep(address):
            try:
                made = make(decoded())
            except DECODING_ERRORS as error:
                raise _UndecodableError from error
            writer.file(address, made)
        return address

    crops, turned = {}, None
    try:
        for target, region in regions.items():
            name = f"{'-'.join(map(str, region))}.jpg"
            crop = derive(name, partial(crop_jpeg, region=region.within(needed)))
            crops[target] = Crop(crop, region)
        if compact:
            overview = derive("overview.jpg", overview_jpeg)
            return Picture(overview, screenshot.size, True, crops)
        if needs_turning:
            turned = derive("whole.png", lossless_png)
    except _UndecodableError:
        return Problem.UNREADABLE
    address = writer.file(f"screenshots/{stem}{copy.suffix}", copy.content)
    stripped = None if copy.sha256 == screenshot.sha256 else copy.sha256
    return Picture(turned or address, screenshot.size, False, crops, stripped)


class _UndecodableError(Exception):
    """A picture is damaged. Pillow's OSError would look like a full disk."""
