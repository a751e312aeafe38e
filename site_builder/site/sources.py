"""Where a run's screenshots come from: the user's folder, the run's own, or a download."""

from collections.abc import Sequence
from pathlib import Path

from site_builder.runs.downloads import fetch_screenshots
from site_builder.runs.image_folder import ImageFolder
from site_builder.runs.model import Run
from site_builder.runs.screenshots import Problem
from site_builder.site.gallery import Gallery, Sources, publish_screenshots
from site_builder.site.writer import SiteWriter


def gather_screenshots(
    writer: SiteWriter, runs: Sequence[Run], images: Path | None, *, offline: bool, compact: bool
) -> tuple[Gallery, list[str]]:
    """Publish all that can be shown. The warnings account for the rest."""
    folder = ImageFolder(images) if images else None
    sources: Sources = {}
    hints = []
    for run in runs:
        names = [case.image for case in run.cases]
        if folder:
            sources |= folder.find(names)
        elif run.source and (run.source / "images").is_dir():
            sources |= ImageFolder(run.source / "images").find(names)
        elif run.about.viewer:
            downloads = fetch_screenshots(run.about.viewer, run.cases, offline=offline)
            sources |= dict.fromkeys(downloads.mismatched, Problem.WRONG_HASH)
            sources |= downloads.files
            hints += [downloads.stopped] if downloads.stopped else []
        else:
            hints.append("Pass --images with the folder of screenshots.")
    cases = (case for run in runs for case in run.cases)
    gallery = publish_screenshots(writer, cases, sources, compact)
    problems = gallery.problems()
    return gallery, [*problems, *dict.fromkeys(hints)] if problems else []
