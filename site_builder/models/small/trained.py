"""The small pointer's trained parts, as its studies saved them."""

import json
from dataclasses import dataclass
from pathlib import Path

from site_builder.formats.store.study_folder import SealedFolder
from site_builder.models.small.pretrained import RUNNING
from site_builder.system.storage import read_saved, sha256

FEATURE_GRAPH = "evidence.onnx"
"""The file of the feature extractor. Sealed studies fix its name."""


@dataclass(frozen=True)
class TrainedPointer:
    graphs: dict[str, Path]
    """The ONNX files by role: icons, features, matcher, head and verifier."""
    accept_at: float
    decline_below: float
    revision: str
    outdated: bool
    """Whether an earlier release trained the graphs, which then take other inputs."""

    @property
    def megabytes(self) -> int:
        """The size of all that the pointer runs, with its pretrained parts."""
        own = sum(graph.stat().st_size for graph in self.graphs.values())
        return round((own + sum(part.size for part in RUNNING.values())) / 1e6)


def is_outdated(study: SealedFolder) -> bool:
    return "train_kits" not in study.protocol().parameters


def trained_pointer(artifacts: Path, variant: str = "") -> TrainedPointer:
    """The verified graphs of both studies. `variant` names an ablation's matcher and head."""
    icons, study = (SealedFolder(name, artifacts / name) for name in ("pointer-icons", "pointer"))
    hashes = icons.verify_results().files | study.verify_results().files
    suffix = f"-{variant}" if variant else ""
    files = {
        "icons": icons.results / "icons.onnx",
        "features": study.results / FEATURE_GRAPH,
        "matcher": study.results / f"matcher{suffix}.onnx",
        "head": study.results / f"head{suffix}.onnx",
        "verifier": study.results / "verifier.onnx",
    }
    return TrainedPointer(
        graphs=files,
        accept_at=study.protocol().parameters["accept_at"],
        decline_below=json.loads(read_saved(study.results / "summary.json"))["decline_below"],
        revision=sha256("".join(hashes[file.name] for file in files.values()).encode())[:16],
        outdated=is_outdated(study),
    )
