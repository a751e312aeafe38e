"""Every study of the project, and the audit of them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from site_builder.core.errors import InputError, SiteBuilderError, UnavailableError
from site_builder.formats.store.study_folder import PROTOCOL_FILE, Protocol
from site_builder.lab.arrow_mlp.study import ArrowMlpStudy
from site_builder.lab.arrow_reader.study import ArrowReaderStudy
from site_builder.lab.headlines import headline_figures
from site_builder.lab.miniwob import MiniwobStudy, UnseenMiniwobStudy
from site_builder.lab.open_apps import NearMissStudy, OpenAppsStudy
from site_builder.lab.pointer.icon_study import PointerIconsStudy
from site_builder.lab.pointer.study import PointerStudy
from site_builder.lab.recipe.study import RecipeStudy
from site_builder.lab.review import ReviewStudy
from site_builder.lab.sealing import StudyFolder
from site_builder.lab.study import Study
from site_builder.system.resources import ARTIFACTS
from site_builder.system.storage import read_record

STUDIES: tuple[Study[Any], ...] = (
    ReviewStudy(),
    ArrowMlpStudy(),
    ArrowReaderStudy(),
    PointerIconsStudy(),
    PointerStudy(),
    OpenAppsStudy(),
    NearMissStudy(),
    MiniwobStudy(),
    UnseenMiniwobStudy(),
    RecipeStudy(),
)
LATER_STUDIES = (NearMissStudy, MiniwobStudy, UnseenMiniwobStudy, RecipeStudy)
"""A copy of the first release's artifacts lacks them."""


@dataclass(frozen=True)
class Audit:
    """What an audit found, and what it could not check."""

    findings: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()

    @classmethod
    def of(cls, *steps: Callable[[], object]) -> Self:
        """Run every step, so that one audit names all that is wrong."""
        findings, unchecked = [], []
        for step in steps:
            try:
                step()
            except UnavailableError as error:
                unchecked.append(str(error))
            except SiteBuilderError as error:
                findings.append(str(error))
        return cls(tuple(dict.fromkeys(findings)), tuple(unchecked))


def study_named(name: str) -> Study[Any]:
    for study in STUDIES:
        if study.name == name:
            return study
    raise InputError(f"No study is named {name!r}. Choose {', '.join(s.name for s in STUDIES)}.")


def audit_folder(path: Path) -> dict[str, Audit]:
    """The audit of one study's copy, or of a folder of artifacts and its headline figures."""
    if (path / PROTOCOL_FILE).exists():
        study = study_named(read_record(Protocol, path / PROTOCOL_FILE).study)
        # A study inside a copy of the artifacts is held to that copy's inputs.
        parent = path.resolve().parent
        inputs = parent if (parent / ReviewStudy.parameters.run).is_dir() else ARTIFACTS
        return {study.name: _audit(StudyFolder(study, path), inputs)}
    studies = {
        study.name: _audit(StudyFolder(study, path / study.name), path)
        for study in STUDIES
        if (path / study.name).exists() or not isinstance(study, LATER_STUDIES)
    }
    figures: list[str] = []
    derived = Audit.of(lambda: figures.extend(headline_figures(path)))
    return studies | {"headline figures": replace(derived, figures=tuple(figures))}


def _audit(folder: StudyFolder[Any], artifacts: Path) -> Audit:
    """A hash names the file, and re-deriving names the value."""
    study = folder.study
    return Audit.of(
        lambda: folder.verify_inputs(artifacts),
        lambda: study.audit(folder.parameters(), artifacts, folder.results),
        lambda: study.audit_preprocessing(folder.parameters(), artifacts, folder.results),
        folder.verify_results,
    )
