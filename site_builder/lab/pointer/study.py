"""The small pointer's study: its head and verifier, and what each part of the method adds."""

from pathlib import Path

from site_builder.core.errors import needs_extra
from site_builder.formats.store.study_folder import SealedFolder
from site_builder.lab.pointer.icon_study import GRAPH, PointerIconsStudy
from site_builder.lab.pointer.interfaces.kit import kit_hashes, kit_names
from site_builder.lab.pointer.lexicon import INSTRUCTION_WORDS, SCREEN_WORDS, lexicon_hashes
from site_builder.lab.pointer.train.protocol import PointerParameters
from site_builder.lab.pointer.train.results import IconPredictions, Predictions, summarise
from site_builder.lab.study import PREDICTIONS, SUMMARY, Study, expect_saved, file_hashes
from site_builder.models.small.pretrained import PARTS
from site_builder.models.small.trained import is_outdated
from site_builder.system.storage import compact_json, read_record, write_json, write_whole

ICONS = Path(PointerIconsStudy.name, "results")
TUNE_KITS = (
    *("adminator", "ag-grid", "embedpdf", "firebaseui", "formio", "fullcalendar"),
    *("mdui", "sneat", "tui-image-editor", "uswds", "verdaccio", "x-spreadsheet"),
)
TEST_KITS = (
    *("adyen", "bulma-templates", "datatables", "docsify", "jquery-mobile", "mochawesome", "okta"),
    *("painterro", "ratchet", "stisla", "suneditor", "surveyjs", "toast-calendar"),
)
"""Kits by one maker, or on one sample page, all lie in one split."""


class PointerStudy(Study[PointerParameters]):
    name = "pointer"
    parameters = PointerParameters(
        train_kits=tuple(kit for kit in kit_names() if kit not in TUNE_KITS + TEST_KITS),
        tune_kits=TUNE_KITS,
        test_kits=TEST_KITS,
    )

    def input_hashes(self, parameters: PointerParameters, artifacts: Path) -> dict[str, str]:
        icons = file_hashes(artifacts, [artifacts / ICONS / GRAPH])
        words = lexicon_hashes(SCREEN_WORDS + INSTRUCTION_WORDS) | kit_hashes(parameters.kits)
        return words | icons | {part.file: part.sha256 for part in PARTS.values()}

    def used_input_hashes(
        self, parameters: PointerParameters, artifacts: Path, results: Path
    ) -> dict[str, str]:
        folder = SealedFolder(self.name, results.parent)
        hashes = self.input_hashes(parameters, artifacts)
        if not is_outdated(folder):
            return hashes
        # An earlier release's word lists and pretrained files are no longer at hand.
        sealed = folder.protocol().inputs
        return sealed | {name: hashes[name] for name in sealed if name.endswith(GRAPH)}

    def run(self, parameters: PointerParameters, artifacts: Path, results: Path) -> None:
        with needs_extra("train"):
            from site_builder.lab.pointer.train.pointer_experiment import run_pointer_experiment

        classes = read_record(IconPredictions, artifacts / ICONS / PREDICTIONS).classes
        predictions = run_pointer_experiment(
            parameters, artifacts / ICONS / GRAPH, classes, results
        )
        write_whole(results / PREDICTIONS, compact_json(predictions).encode())
        write_json(results / SUMMARY, summarise(predictions, parameters.hits_kept))

    def audit(self, parameters: PointerParameters, artifacts: Path, results: Path) -> None:
        predictions = read_record(Predictions, results / PREDICTIONS)
        expect_saved(results / SUMMARY, summarise(predictions, parameters.hits_kept))
