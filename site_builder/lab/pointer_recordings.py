"""What the studies that record the small pointer share, and how their audit replays cases."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from site_builder.core.errors import DamagedError, UnavailableError
from site_builder.core.run import Case, Run
from site_builder.formats.store.run_folder import CASES_FILE, read_run
from site_builder.formats.store.study_folder import SealedFolder
from site_builder.images.screenshots import Problem, Screenshot, load_screenshot
from site_builder.lab.sealing import StudyFolder
from site_builder.lab.study import ParametersT, Study, expect_same
from site_builder.models.method.model import PointerModel
from site_builder.models.model import Answer
from site_builder.models.small.pretrained import PARTS, pretrained_cache
from site_builder.models.small.trained import TrainedPointer, trained_pointer

TOLERANCE = 0.02
"""How far a probability may differ. Processors round the quantised text model differently."""


class RecordingStudy(Study[ParametersT]):
    """A study whose results are a run that the small pointer recorded.

    A copy kept outside the artifacts may be of another revision of the pointer. It is then
    audited without the graphs, which are no longer at hand.
    """

    @abstractmethod
    def replayed_screenshots(self, artifacts: Path, results: Path) -> list[Path]:
        """The screenshots whose cases an audit puts to today's pointer."""

    def used_input_hashes(
        self, parameters: ParametersT, artifacts: Path, results: Path
    ) -> dict[str, str]:
        hashes = self.input_hashes(parameters, artifacts)
        if _is_of_another_revision(results, artifacts):
            sealed = SealedFolder(self.name, results.parent).protocol().inputs
            hashes |= {name: sealed[name] for name in sealed if name.endswith(".onnx")}
        return hashes

    def audit_preprocessing(self, parameters: ParametersT, artifacts: Path, results: Path) -> None:
        """This check also stands for the pointer's training studies, which save no screens."""
        if _is_of_another_revision(results, artifacts):
            raise UnavailableError(
                "the small pointer's graphs and preprocessing, as another revision recorded this, "
                "such as that of an earlier release."
            )
        _replay(results, self.replayed_screenshots(artifacts, results), trained_pointer(artifacts))

    def verified_run(self, artifacts: Path) -> Run:
        folder = StudyFolder(self, artifacts / self.name)
        folder.verify_results()
        folder.verify_inputs(artifacts)
        return read_run(folder.results)


def decline_threshold(results: Path, artifacts: Path) -> float:
    """The confidence below which the pointer that recorded `results` declines."""
    if _is_of_another_revision(results, artifacts):
        settings = read_run(results).about.provenance.settings
        return TypeAdapter(float).validate_python(settings["decline_below"])
    return trained_pointer(artifacts).decline_below


def _is_of_another_revision(results: Path, artifacts: Path) -> bool:
    # A recording within the artifacts is shown as their pointer's, so it must be of that pointer.
    if results.parent.parent.resolve() == artifacts.resolve():
        return False
    return read_run(results).about.provenance.revision != trained_pointer(artifacts).revision


def _replay(results: Path, screenshots: Sequence[Path], trained: TrainedPointer) -> None:
    model, cases = _model_at_hand(trained), read_run(results).cases
    for path in screenshots:
        screen = model.look(_whole(path))
        for case in (case for case in cases if case.image == path.name and not case.unscored):
            answer = model.answer(screen, case.instruction)
            patches = sorted({patch for patch, _ in (*case.attention, *answer.attention)})
            expect_same(
                f"{results / CASES_FILE}: the preprocessing has changed, as in case {case.id}",
                _compared(case, patches),
                _compared(answer, patches),
                TOLERANCE,
            )


def _model_at_hand(trained: TrainedPointer) -> PointerModel:
    """The pointer, if its pretrained files are cached: an audit downloads nothing."""
    what = "the small pointer's preprocessing"
    if not all((pretrained_cache() / part.file).exists() for part in PARTS.values()):
        raise UnavailableError(
            f"{what}, as its pretrained files are not in the cache. "
            "`site-builder pointer` fetches them."
        )
    try:
        from site_builder.models.small.backbone import small_pointer

        return PointerModel(small_pointer(trained, pretrained_cache()))
    except UnavailableError as error:
        raise UnavailableError(f"{what}. {error}") from error


def _whole(path: Path) -> Screenshot:
    screenshot = load_screenshot(path)
    if isinstance(screenshot, Problem):
        raise DamagedError(f"The screenshot {path} {screenshot.value}.")
    if not screenshot.is_whole():
        raise DamagedError(f"The screenshot {path} is damaged.")
    return screenshot


def _compared(answer: Answer | Case, patches: Sequence[int]) -> dict[str, Any]:
    shares = dict(answer.attention)
    return {
        "grid": answer.grid,
        "confidence": answer.confidence,
        "attention": {patch: shares.get(patch, 0) for patch in patches},
    }
