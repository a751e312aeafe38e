"""The project's own site, from the saved artifacts."""

from dataclasses import replace
from pathlib import Path

from site_builder.analysis.lineup import Lineup
from site_builder.checks.record import RECORD, CheckRecord
from site_builder.resources import ARTIFACTS
from site_builder.runs.folder import read_run
from site_builder.site.arrow_page import arrow_page
from site_builder.site.gallery import gather_screenshots
from site_builder.site.home_page import home_page
from site_builder.site.pages import Page, publish_study, write_pages
from site_builder.site.pointer_figures import pointer_figures
from site_builder.site.pointer_page import pointer_page
from site_builder.site.report import Report
from site_builder.site.report_pages import OWN_INPUTS, Built, refuse_if_strict, report_pages
from site_builder.site.review_page import review_page
from site_builder.site.stories import review_stories
from site_builder.site.writer import SiteWriter, writing_site
from site_builder.storage import read_record
from site_builder.studies.open_apps import open_apps_run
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

        apps = _apps_report(writer, artifacts)

        context = {
            "run": run,
            "totals": {score.readout: score for score in report.scores},
            "review": results,
            "arrows": arrows.context,
            "apps": apps,
            "pointer": pointer_figures(writer, artifacts),
        }
        live = pointer_page(apps, artifacts, context)
        context["live"] = live
        small = [*filter(None, [live]), *report_pages(apps)]
        replay = [*report_pages(report), review_page(run, results, review_files)]
        pages = [
            home_page(report, apps, context),
            *(replace(page, section="GUI-Actor") for page in replay),
            *(replace(page, section="Small pointer") for page in small),
            arrows,
            Page("method.html", "method", "Method", context | _saved_check(writer, artifacts)),
            Page("notice.html", "notice", None, {"runs": [run, *apps.lineup.runs]}),
        ]
        write_pages(writer, title or TITLE, pages)
    return Built(warnings, writer.size)


def _apps_report(writer: SiteWriter, artifacts: Path) -> Report:
    """Never compact: the screenshots are small, and the live pointer reads them as samples."""
    run = open_apps_run(artifacts)
    gallery, _ = gather_screenshots(writer, [run], None, offline=True, compact=False)
    return Report(writer, run.about.name, Lineup([run]), gallery, prefix="apps-")


def _saved_check(writer: SiteWriter, artifacts: Path) -> dict[str, object]:
    path = artifacts / RECORD
    if not path.exists():
        return {"check": None}
    return {
        "check": read_record(CheckRecord, path),
        "check_address": writer.file(f"data/{RECORD}", path.read_bytes()),
    }
