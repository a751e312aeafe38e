"""The small pointer on real open-source applications, whose cases were fixed before it saw them."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from site_builder.analysis.outcomes import point_hits
from site_builder.analysis.scores import score
from site_builder.core.record import Record
from site_builder.core.run import Provenance, Run
from site_builder.formats.store.run_folder import CASES_FILE, read_notices, read_run
from site_builder.lab.pointer_recordings import RecordingStudy, decline_threshold
from site_builder.lab.study import SUMMARY, expect_same, expect_saved, file_hashes
from site_builder.models.method.model import PointerModel
from site_builder.models.small.trained import trained_pointer
from site_builder.system.storage import write_json

IMAGES = Path("open-apps", "images")


class AppsParameters(Record):
    run_name: str = "Small pointer on open-source apps"
    dataset: str = "Screenshots of open-source applications, captured by this project"
    credit: str = (
        "This is the project’s own model, not GUI-Actor. "
        "The instructions and boxes are model-labelled."
    )


class AppsSummary(Record):
    hits: dict[str, int]
    best_point_hits: dict[str, int]


class OpenAppsStudy(RecordingStudy[AppsParameters]):
    """The pointer's recording on the cases and screenshots in `artifacts/open-apps/`."""

    name = "open-apps"
    parameters = AppsParameters()
    replayed: tuple[str, ...] = ("jupyter-notebook.png", "django-plants-phone-dark.png")
    """The audit replays a wide, light screenshot and a narrow, dark one."""

    def input_hashes(self, parameters: AppsParameters, artifacts: Path) -> dict[str, str]:
        files = [
            artifacts / self.name / CASES_FILE,
            *sorted((artifacts / IMAGES).glob("*.png")),
            *trained_pointer(artifacts).graphs.values(),
        ]
        return file_hashes(artifacts, files)

    def run(self, parameters: AppsParameters, artifacts: Path, results: Path) -> None:
        # Imported here, so that building and auditing need no ONNX Runtime.
        from site_builder.formats.options import LogOptions
        from site_builder.models.small.backbone import small_pointer
        from site_builder.recording.cases import read_cases
        from site_builder.recording.recorder import record

        cases, files = read_cases(
            artifacts / self.name / CASES_FILE, artifacts / IMAGES, LogOptions()
        )
        provenance = Provenance(dataset=parameters.dataset, credit=parameters.credit)
        cases = replace(
            cases, notices={}, about=cases.about.model_copy(update={"provenance": provenance})
        )
        model = PointerModel(small_pointer(trained_pointer(artifacts)))
        run = record(model, cases, files, results, parameters.run_name)
        write_json(results / SUMMARY, self.summarise(run))

    def audit(self, parameters: AppsParameters, artifacts: Path, results: Path) -> None:
        # Imported here, as a build of the site reads no log.
        from site_builder.formats.options import LogOptions
        from site_builder.formats.reading import read_any

        run = read_run(results)
        sealed = read_any(artifacts / self.name / CASES_FILE, LogOptions(), needs_clicks=False)
        labels = {"id", "image", "instruction", "target", "tags"}
        recorded, asked = (
            [case.model_dump(include=labels) for case in r.cases] for r in (run, sealed)
        )
        expect_same(results / CASES_FILE, recorded, asked)
        threshold = decline_threshold(results, artifacts)
        declined = [{"declined": (case.confidence or 0) < threshold} for case in run.cases]
        expect_same(
            results / CASES_FILE, [{"declined": case.declined} for case in run.cases], declined
        )
        expect_saved(results / SUMMARY, self.summarise(run))

    def replayed_screenshots(self, artifacts: Path, results: Path) -> list[Path]:
        return [artifacts / IMAGES / name for name in self.replayed]

    def summarise(self, run: Run) -> Record:
        scores = {readout: score(run, readout) for readout in run.about.readouts}
        return AppsSummary(
            hits={readout: each.hits for readout, each in scores.items()},
            best_point_hits={readout: each.best_point_hits for readout, each in scores.items()},
        )


class NearMissSummary(Record):
    cases: dict[str, int]
    """The number of cases of each kind: opposite, near miss, or control, which has a target."""
    declined: dict[str, int]
    best_point_hits: int
    hits_kept: int


class NearMissStudy(OpenAppsStudy):
    """Does the pointer decline the opposite, or a near miss, of what these screenshots offer?"""

    name = "near-misses"
    parameters = AppsParameters(run_name="Small pointer on opposites and near misses")
    replayed = ("swagger-overview.png",)

    def summarise(self, run: Run) -> NearMissSummary:
        hits = [case for case in run.cases if point_hits(case, "verified")]
        return NearMissSummary(
            cases=Counter(case.tags["kind"] for case in run.cases),
            declined=Counter(case.tags["kind"] for case in run.cases if case.declined),
            best_point_hits=len(hits),
            hits_kept=sum(not case.declined for case in hits),
        )


def open_apps_run(artifacts: Path) -> Run:
    """The verified recording, with the screenshots and notices that lie beside it."""
    folder, run = artifacts / OpenAppsStudy.name, OpenAppsStudy().verified_run(artifacts)
    return replace(run, notices=read_notices(folder), source=folder)
