"""The project's own site, from the saved artifacts."""

from dataclasses import replace
from pathlib import Path

from site_builder.analysis.lineup import Lineup
from site_builder.analysis.outcomes import point_hits
from site_builder.checks.record import RECORD, CheckRecord
from site_builder.resources import ARTIFACTS
from site_builder.runs.folder import read_run
from site_builder.runs.model import Case
from site_builder.site.arrow_page import arrow_page
from site_builder.site.pages import Page, publish_study, write_pages
from site_builder.site.report import Report
from site_builder.site.report_pages import OWN_INPUTS, Built, refuse_if_strict, report_pages
from site_builder.site.review_page import review_page
from site_builder.site.sources import gather_screenshots
from site_builder.site.stories import review_stories
from site_builder.site.writer import SiteWriter, writing_site
from site_builder.storage import read_record
from site_builder.studies.review import ReviewStudy, read_results
from site_builder.studies.sealing import StudyFolder

TITLE = "Image to Action"


def build_site(
    out: Path,
    *,
    images: Path | None = None,
    offline: bool = False,
    strict: bool = False,
    compact: bool = False,
    title: str | None = None,
    artifacts: Path = ARTIFACTS,
) -> Built:
    with writing_site(out, [artifacts, *OWN_INPUTS, *([images] if images else [])]) as writer:
        study = StudyFolder(ReviewStudy(), artifacts / ReviewStudy.name)
        run = read_run(artifacts / study.parameters().run)
        study.verify_inputs(artifacts)
        review_files = publish_study(writer, study)
        results = read_results(study.results)
        arrows = arrow_page(writer, artifacts)

        gallery, warnings = gather_screenshots(
            writer, [run], images, offline=offline, compact=compact
        )
        refuse_if_strict(warnings, strict)
        decisions = review_stories(results, run.about.readouts[study.parameters().readout])
        report = Report(writer, run.about.name, Lineup([run]), gallery, facts=decisions)

        context = {
            "run": run,
            "totals": {score.readout: score for score in report.scores},
            "review": results,
            "arrows": arrows.context,
        }
        cover = _cover_case(report)
        home = {"cover": cover, "picture": cover and gallery.picture(cover)}
        replay = [*report_pages(report), review_page(run, results, review_files)]
        pages = [
            Page("index.html", "home", None, context | home),
            *(replace(page, section="GUI-Actor replay") for page in replay),
            arrows,
            Page("method.html", "method", "Method", context | _saved_check(writer, artifacts)),
            Page("notice.html", "notice", None, {"runs": [run]}),
        ]
        write_pages(writer, title or TITLE, pages)
    return Built(warnings, writer.size)


def _cover_case(report: Report) -> Case | None:
    """A hit that stays legible on the home page: a large target on a small, wide screenshot."""

    def unsuitability(case: Case) -> tuple[bool, bool, float]:
        width, height = case.size or (1, 1)
        prominence = case.target.height / width**2 if case.target else 0
        return not point_hits(case, report.series[0].readout), height > width, -prominence

    return min(filter(report.gallery.picture, report.lineup.rows), key=unsuitability, default=None)


def _saved_check(writer: SiteWriter, artifacts: Path) -> dict[str, object]:
    path = artifacts / RECORD
    if not path.exists():
        return {"check": None}
    return {
        "check": read_record(CheckRecord, path),
        "check_address": writer.file(f"data/{RECORD}", path.read_bytes()),
    }
