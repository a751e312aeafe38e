"""The project's own site, from the saved artifacts."""

from dataclasses import replace
from pathlib import Path

from site_builder.analysis.lineup import Lineup
from site_builder.core.run import Run
from site_builder.core.seams import modules_in
from site_builder.formats.store.run_folder import read_run
from site_builder.lab.miniwob import miniwob_run
from site_builder.lab.open_apps import open_apps_run
from site_builder.lab.recipe.results import read_stages
from site_builder.lab.recipe.study import RecipeStudy
from site_builder.lab.review import ReviewStudy, read_results
from site_builder.lab.sealing import StudyFolder
from site_builder.report.build import NOTICE, OWN_INPUTS, Built, refuse_if_strict, report_pages
from site_builder.report.gallery import gather_screenshots, refuse_dropping_screenshots
from site_builder.report.pages import compare, replay
from site_builder.report.report import Report
from site_builder.showcase import pages as own_pages
from site_builder.showcase.pages.arrows import arrow_page
from site_builder.showcase.pages.home import home_page
from site_builder.showcase.pages.manual import manual_pages
from site_builder.showcase.pages.method import method_page, readout_meanings
from site_builder.showcase.pages.pointer import pointer_page
from site_builder.showcase.pages.recipe import recipe_page
from site_builder.showcase.pages.review import review_captions, review_page, rule_facet
from site_builder.showcase.studies import pointer_figures, publish_study
from site_builder.showcase.unseen_tasks import UnseenTasks, unseen_tasks
from site_builder.system.resources import ARTIFACTS
from site_builder.web.pages import Page, write_pages
from site_builder.web.writer import SiteWriter, writing_site

TITLE = "Image to Action"
KINDS = tuple(module.KIND for module in modules_in(own_pages))


def build_site(
    out: Path,
    *,
    images: Path | None = None,
    offline: bool = False,
    strict: bool = False,
    compact: bool = False,
    drop_screenshots: bool = False,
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
        decisions = review_captions(results, run.about.readouts[study.parameters().readout])
        rules = [rule_facet(run, rule) for rule in results.rules]
        report = Report(
            writer, run.about.name, Lineup([run]), gallery, facts=decisions, study_facets=rules
        )

        apps = _own_report(writer, [open_apps_run(artifacts)], "apps-")
        apps = replace(apps, benchmark_name="Open-source apps")
        tasks = _own_report(writer, [miniwob_run(artifacts)], "miniwob-")
        unseen = unseen_tasks(writer, artifacts)
        training = _training_pages(writer, artifacts)
        if not drop_screenshots:
            refuse_dropping_screenshots(writer, gallery, [run], images)

        context = {
            "run": run,
            "totals": {score.readout: score for score in report.scores},
            "review": results,
            "arrows": arrows.context,
            "apps": apps,
            "tasks": tasks,
            "unseen": unseen,
            "recipe": training[0].context,
            "pointer": pointer_figures(writer, artifacts),
        }
        live = pointer_page(apps, artifacts, context)
        context["live"] = live
        small = [*filter(None, [live]), *_explained_pages(apps)]
        review = review_page(report, study.parameters(), results, review_files)
        gui_actor = [*_explained_pages(report), review]
        credited = [run, *apps.lineup.runs, *tasks.lineup.runs]
        pages = [
            home_page(report, apps, tasks, arrows, context),
            *(replace(page, section="GUI-Actor") for page in gui_actor),
            *(replace(page, section="Small pointer") for page in small),
            *_task_pages(tasks, unseen),
            *training,
            arrows,
            method_page(writer, artifacts, context),
            *manual_pages(),
            Page("notice.html", NOTICE, None, {"runs": credited}),
        ]
        write_pages(writer, title or TITLE, pages)
    return Built(warnings + writer.warnings, writer.size)


def _own_report(writer: SiteWriter, runs: list[Run], prefix: str, title: str = "") -> Report:
    """A report whose screenshots are never compacted, as the live pointer reads them as samples."""
    gallery, _ = gather_screenshots(writer, runs, None, offline=True, compact=False)
    return Report(writer, title or runs[0].about.name, Lineup(runs), gallery, prefix=prefix)


def _explained_pages(report: Report) -> list[Page]:
    """A report's pages, with links to what its readouts mean."""
    terms = readout_meanings(report.lineup.runs[0])
    return [replace(page, terms=terms) for page in report_pages(report)]


def _task_pages(report: Report, unseen: UnseenTasks) -> list[Page]:
    first, *others = (replace(page, section="Whole tasks") for page in _explained_pages(report))
    introduction = {"introduction": "episodes", "unseen": unseen}
    return [replace(first, context=first.context | introduction), *others]


def _training_pages(writer: SiteWriter, artifacts: Path) -> list[Page]:
    study = StudyFolder(RecipeStudy(), artifacts / RecipeStudy.name)
    study.verify_results()
    stages = read_stages(study.results)
    runs = [each.test for each in stages.values()]
    tested = _own_report(writer, runs, "recipe-", "Three ways to teach SmolVLM, in a new layout")
    pages = [
        recipe_page(tested, study.parameters(), stages),
        replay.page(tested),
        compare.page(tested),
    ]
    return [replace(page, section="Training") for page in pages if page]
