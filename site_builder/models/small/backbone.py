"""The small pointer, put together from its ONNX graphs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.special import expit

from site_builder.core.errors import UnavailableError
from site_builder.core.geometry import Point, Size
from site_builder.core.run import Provenance
from site_builder.images.transparency import on_white
from site_builder.models.method.pointer import Array, Features, Pointer
from site_builder.models.small.elements import Elements, gather_elements, instruction_inputs
from site_builder.models.small.graph import Graph
from site_builder.models.small.pictures import WORKING_PIXELS, Bytes, resized, working_size
from site_builder.models.small.pretrained import OCR_PACKAGE, TEXT_MODEL, pretrained_files
from site_builder.models.small.shapes import find_shapes, icon_crops
from site_builder.models.small.text import read_lines
from site_builder.models.small.trained import TrainedPointer
from site_builder.models.small.words import Embedder

FEATURE_NAMES = ("matches", "word_matches", "layout", "kinds", "cues", "word_cues", "aims")


@dataclass(frozen=True)
class Screen:
    elements: Elements
    inputs: dict[str, Array]
    latest: dict[str, dict[str, Array]] = field(default_factory=dict)
    """The features for the latest instruction, which the head and the verifier both read."""


class SmallBackbone:
    """The small pointer's backbone. It is also the verifier, which reads the same features."""

    def __init__(self, trained: TrainedPointer, pretrained: dict[str, Path]) -> None:
        files = {
            role: path
            for role, path in (pretrained | trained.graphs).items()
            if path.suffix == ".onnx"
        }
        self.graphs = {role: Graph(path) for role, path in files.items()}
        self.embedder = Embedder(self.graphs["embedder"], pretrained["tokenizer"])
        self.threshold = trained.accept_at

    def encode(self, screenshot: Image.Image) -> Screen:
        screenshot = on_white(screenshot)
        size = working_size(Size(*screenshot.size))
        working = resized(screenshot, size)
        lines = read_lines(self.graphs["detector"], self.graphs["recogniser"], screenshot, working)
        shapes = find_shapes(working, lines)
        classes = classify_icons(self.graphs["icons"], icon_crops(working, shapes.proposals))
        elements = gather_elements(size, lines, shapes, classes)
        return Screen(elements, elements.inputs(self.embedder.embed))

    def features(self, screen: Screen, instruction: str) -> Features:
        inputs, elements = dict(self.element_features(screen, instruction)), screen.elements
        (aims,) = inputs.pop("aims")
        patches, query = self.graphs["matcher"](**inputs)
        return Features(
            patches[0], query[0], elements.grid, elements.places(aims), elements.points(aims)
        )

    def head(self, patches: Array, query: Array) -> Array:
        return np.asarray(self.graphs["head"](patches=patches[None], query=query[None])[0][0])

    def judge(self, screen: Screen, instruction: str, shares: Array) -> Callable[[Point], float]:
        inputs = self.element_features(screen, instruction) | {"shares": shares[None]}

        def score(point: Point) -> float:
            points = np.multiply([[point]], screen.elements.size).astype(np.float32)
            return float(expit(self.graphs["verifier"](**inputs, points=points)[0].item()))

        return score

    def element_features(self, screen: Screen, instruction: str) -> dict[str, Array]:
        if instruction not in screen.latest:
            asked = instruction_inputs([instruction], self.embedder.embed)
            screen.latest.clear()
            screen.latest[instruction] = dict(
                zip(FEATURE_NAMES, self.graphs["features"](**screen.inputs, **asked), strict=True)
            )
        return screen.latest[instruction]


def classify_icons(graph: Graph, crops: Bytes) -> Array:
    # A blank crop is added, as the graph takes no empty batch.
    return np.asarray(graph(crops=np.pad(crops, ((0, 1), (0, 0), (0, 0))))[0][:-1])


def small_pointer(
    trained: TrainedPointer, pretrained_folder: Path | None = None
) -> Pointer[Screen]:
    if trained.outdated:
        raise UnavailableError(
            "These graphs were trained by an earlier release, on features that this one "
            "no longer gives. Use that release, or train them again."
        )
    backbone = SmallBackbone(trained, pretrained_files(pretrained_folder))
    settings = {
        "ocr": OCR_PACKAGE,
        "text_model": TEXT_MODEL,
        "working_pixels": WORKING_PIXELS,
        "accept_at": trained.accept_at,
        "decline_below": trained.decline_below,
    }
    provenance = Provenance(
        model="Image to Action’s small pointer", revision=trained.revision, settings=settings
    )
    return Pointer(
        "Small pointer", provenance, backbone, backbone.head, backbone, trained.decline_below
    )
