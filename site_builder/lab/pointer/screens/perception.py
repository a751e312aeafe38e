"""Training screens, with the lines and shapes that OCR and edge detection find in them."""

import ast
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from pydantic import TypeAdapter

from site_builder.core.geometry import Size
from site_builder.core.targets.box import Box
from site_builder.lab.pointer.screens.capture import Screen, capture_screens
from site_builder.lab.pointer.screens.feature_cache import cached_arrays, cached_bytes
from site_builder.lab.pointer.screens.instructions import InstructionWriter, Task, keys_of
from site_builder.models.small.graph import Graph
from site_builder.models.small.pictures import Bytes, resized, working_size
from site_builder.models.small.pretrained import RUNNING, pretrained_files
from site_builder.models.small.shapes import Shapes, find_shapes, icon_crops
from site_builder.models.small.text import Line, read_lines
from site_builder.system.resources import PACKAGE, STATIC
from site_builder.system.storage import sha256

READ_EVERY = 16
"""OCR is slow, so it reads one large generated screen in this many. The rest use the DOM's text."""
LINES = TypeAdapter(list[Line])


class Perceived(NamedTuple):
    size: Size
    """That of the working picture, in whose pixels all boxes of a sample are."""
    scale: tuple[float, float]
    lines: list[Line]
    shapes: Shapes
    crops: Bytes


@dataclass(frozen=True)
class Sample:
    name: str
    seen: Perceived
    tasks: tuple[Task, ...]
    keys: frozenset[str]
    """All that the screen answers to. A task with another key has no target here."""
    parts: tuple[tuple[Box, str], ...]
    """The icons of a generated screen with their concepts, or a real one's controls and roles."""
    is_form: bool = False

    @property
    def is_generated(self) -> bool:
        return self.name.isdigit()


def samples(seeds: Sequence[int]) -> Iterator[Sample]:
    """Render and read each seed's screen. Steps are cached, so an interrupted run resumes."""
    for screen in capture_screens(seeds):
        is_read = screen.platform == "widget" or screen.seed % READ_EVERY == 0
        seen = perceive(screen.picture, None if is_read else _with_ocr_errors(screen))
        tasks = scaled_tasks(InstructionWriter(screen).tasks(), seen)
        icons = tuple((box.scaled(*seen.scale), concept) for box, concept in screen.icons)
        yield Sample(str(screen.seed), seen, tasks, keys_of(screen), icons)


def scaled_tasks(tasks: Iterable[Task], seen: Perceived) -> tuple[Task, ...]:
    return tuple(replace(t, target=t.target and t.target.scaled(*seen.scale)) for t in tasks)


def perceive(picture: Path, known: Sequence[Line] | None = None) -> Perceived:
    """What the pointer finds in a picture of the cache. `known` lines spare it the OCR."""
    with Image.open(picture) as image:
        size = working_size(Size(*image.size))
        across, down = size.width / image.width, size.height / image.height

        def read() -> bytes:
            return LINES.dump_json(read_lines(*_ocr_graphs(), image, resized(image, size)))

        def find() -> tuple[np.ndarray, ...]:
            working = resized(image, size)
            shapes = find_shapes(working, lines)
            return *shapes, icon_crops(working, shapes.proposals)

        key = f"{picture.name} {_code_hash('pictures')}"
        if known is None:
            models = RUNNING["detector"].sha256, RUNNING["recogniser"].sha256
            lines = LINES.validate_json(cached_bytes(f"{key} {_code_hash('text')} {models}", read))
        else:
            lines = [
                Line(
                    box.scaled(across, down),
                    text,
                    tuple((a * across, b * across) for a, b in edges),
                )
                for box, text, edges in known
            ]
        *shapes, crops = cached_arrays(f"{key} {_code_hash('shapes')} {lines}", find)
    return Perceived(size, (across, down), lines, Shapes(*shapes), crops)


@cache
def _ocr_graphs() -> tuple[Graph, Graph]:
    files = pretrained_files()
    return Graph(files["detector"], threads=1), Graph(files["recogniser"], threads=1)


@cache
def _code_hash(name: str) -> str:
    """The hash of a step's code and constants, so that a change never meets a stale cache."""
    code = ast.unparse(ast.parse((PACKAGE / f"models/small/{name}.py").read_bytes()))
    return sha256(code.encode() + (STATIC / f"js/pointer/small/{name}.json").read_bytes())


def _with_ocr_errors(screen: Screen) -> list[Line]:
    """The DOM's lines with OCR's usual errors: a line missed, a space lost, a letter wrong."""
    rng, read = random.Random(screen.seed), []
    for box, text, edges in screen.lines:
        words = tuple((left, right) for left, right in edges)
        slip, at = rng.random(), rng.randrange(len(text) or 1)
        if slip < 0.03 and len(words) > 1:
            text, words = text.replace(" ", "", 1), ((words[0][0], words[1][1]), *words[2:])
        elif slip < 0.06 and len(text) > 3 and text[at] != " ":
            text = text[:at] + rng.choice("ilIo0cem") + text[at + 1 :]
        if slip < 0.985 and text:
            read.append(Line(box, text, words))
    return read
