"""The small pointer's study: its head and verifier, and what each part of the method adds."""

from pathlib import Path

from site_builder.errors import needs_extra
from site_builder.pointer.results import Predictions, Summary, summarise
from site_builder.pointer.small.pretrained import PARTS
from site_builder.pointer.small.trained import Trained
from site_builder.pointer.training.protocol import PointerParameters, lexicon_hashes
from site_builder.storage import (
    compact_json,
    read_record,
    read_saved,
    sha256,
    write_json,
    write_whole,
)
from site_builder.studies.pointer_icons import GRAPH, IconPredictions, PointerIconsStudy
from site_builder.studies.sealing import StudyFolder
from site_builder.studies.study import PREDICTIONS, SUMMARY, Study, expect_same

ICONS = Path(PointerIconsStudy.name, "results")


class PointerStudy(Study[PointerParameters]):
    name = "pointer"
    parameters = PointerParameters()

    def input_hashes(self, parameters: PointerParameters, artifacts: Path) -> dict[str, str]:
        icons = {(ICONS / GRAPH).as_posix(): sha256(read_saved(artifacts / ICONS / GRAPH))}
        return lexicon_hashes() | icons | {part.file: part.sha256 for part in PARTS.values()}

    def run(self, parameters: PointerParameters, artifacts: Path, results: Path) -> None:
        with needs_extra("train"):
            from site_builder.pointer.training.pointer_experiment import run_pointer_experiment

        classes = read_record(IconPredictions, artifacts / ICONS / PREDICTIONS).classes
        predictions = run_pointer_experiment(
            parameters, artifacts / ICONS / GRAPH, classes, results
        )
        write_whole(results / PREDICTIONS, compact_json(predictions).encode())
        write_json(results / SUMMARY, summarise(predictions, parameters.hits_kept))

    def audit(self, parameters: PointerParameters, artifacts: Path, results: Path) -> None:
        predictions = read_record(Predictions, results / PREDICTIONS)
        derived = summarise(predictions, parameters.hits_kept)
        expect_same(results / SUMMARY, read_record(Summary, results / SUMMARY), derived)


def trained_pointer(artifacts: Path, variant: str = "") -> Trained:
    """The verified graphs of both studies. `variant` names an ablation's matcher and head."""
    icons = StudyFolder(PointerIconsStudy(), artifacts / PointerIconsStudy.name)
    study = StudyFolder(PointerStudy(), artifacts / PointerStudy.name)
    hashes = icons.verify_results().files | study.verify_results().files
    files = {"icons": icons.results / GRAPH} | {
        role: study.results
        / f"{role}{'-' + variant if variant and role in ('matcher', 'head') else ''}.onnx"
        for role in ("evidence", "matcher", "head", "verifier")
    }
    return Trained(
        graphs=files,
        accept_at=study.parameters().accept_at,
        decline_below=read_record(Summary, study.results / SUMMARY).decline_below,
        revision=sha256("".join(hashes[file.name] for file in files.values()).encode())[:16],
    )
