"""The project's own site, from the saved artifacts."""

from dataclasses import dataclass
from pathlib import Path

from site_builder.analysis.accuracy import tally
from site_builder.analysis.outcomes import point_hits
from site_builder.checks.record import RECORD, CheckRecord
from site_builder.errors import InputError
from site_builder.resources import ARTIFACTS, PACKAGE, STATIC, TEMPLATES
from site_builder.runs.downloads import fetch_screenshots
from site_builder.runs.folder import read_run
from site_builder.runs.model import Case, Run
from site_builder.runs.screenshots import ImageFolder, Problem
from site_builder.site.arrow_page import arrow_page
from site_builder.site.gallery import Gallery, Locate, publish_screenshots
from site_builder.site.pages import Page, publish_study, write_pages
from site_builder.site.replay_page import replay_page
from site_builder.site.review_page import review_page
from site_builder.site.stories import review_stories
from site_builder.site.writer import SiteWriter, writing_site
from site_builder.storage import read_record
from site_builder.studies.review import ReviewStudy, read_results
from site_builder.studies.sealing import StudyFolder

TITLE = "Image to Action"


@dataclass(frozen=True)
class Built:
    warnings: list[str]


def build_site(
    out: Path,
    *,
    images: Path | None = None,
    offline: bool = False,
    strict: bool = False,
    artifacts: Path = ARTIFACTS,
) -> Built:
    inputs = [artifacts, PACKAGE, STATIC, TEMPLATES, *([images] if images else [])]
    with writing_site(out, inputs) as writer:
        study = StudyFolder(ReviewStudy(), artifacts / ReviewStudy.name)
        run = read_run(artifacts / study.parameters().run)
        study.verify_inputs(artifacts)
        review_files = publish_study(writer, study)
        results = read_results(study.results)
        arrows = arrow_page(writer, artifacts)

        locate, stopped = _screenshot_source(run, images, offline)
        gallery = publish_screenshots(writer, run.cases, locate)
        warnings = gallery.problems()
        if warnings and stopped:
            warnings.append(stopped)
        if warnings and strict:
            raise InputError("\n".join([*warnings, "--strict: the site was left as it was."]))

        decisions = review_stories(results, run.about.readouts[study.parameters().readout])
        context = {
            "run": run,
            "totals": {readout: tally(run.cases, readout) for readout in run.about.readouts},
            "review": results,
            "arrows": arrows.context,
        }
        cover = _cover_case(run, gallery)
        home = {"cover": cover, "picture": cover and gallery.picture(cover)}
        pages = [
            Page("index.html", "home", None, context | home),
            replay_page(writer, run, gallery, decisions),
            review_page(run, results, review_files),
            arrows,
            Page("method.html", "method", "Method", context | _saved_check(writer, artifacts)),
            Page("notice.html", "notice", None, {"runs": [run]}),
        ]
        write_pages(writer, TITLE, pages)
    return Built(warnings)


def _screenshot_source(run: Run, images: Path | None, offline: bool) -> tuple[Locate, str | None]:
    """Where to find each screenshot, and why downloading stopped early, if it did."""
    if images:
        folder = ImageFolder(images)
        return lambda name: folder.find(name) or Problem.MISSING, None
    if run.about.viewer is None:
        return lambda _: Problem.MISSING, None
    downloads = fetch_screenshots(run.about.viewer, run.cases, offline=offline)
    mismatched = dict.fromkeys(downloads.mismatched, Problem.WRONG_HASH)
    entries: dict[str, Path | Problem] = {**mismatched, **downloads.files}
    return lambda name: entries.get(name, Problem.MISSING), downloads.stopped


def _cover_case(run: Run, gallery: Gallery) -> Case | None:
    """A hit that stays legible on the home page: a large target on a small, wide screenshot."""

    def unsuitability(case: Case) -> tuple[bool, bool, float]:
        width, height = case.size or (1, 1)
        prominence = case.target.height / width**2 if case.target else 0
        return not point_hits(case, run.about.main_readout), height > width, -prominence

    return min(filter(gallery.picture, run.cases), key=unsuitability, default=None)


def _saved_check(writer: SiteWriter, artifacts: Path) -> dict[str, object]:
    path = artifacts / RECORD
    if not path.exists():
        return {"check": None}
    return {
        "check": read_record(CheckRecord, path),
        "check_address": writer.file(f"data/{RECORD}", path.read_bytes()),
    }
