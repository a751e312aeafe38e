"""Putting cases to a pointer, and saving its answers as a run."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from site_builder.errors import InputError
from site_builder.pointer.journal import Journal
from site_builder.pointer.method import Answer, Pointer
from site_builder.progress import with_progress
from site_builder.runs.model import About, Candidate, Case, Grid, Point, Run
from site_builder.runs.screenshots import (
    DECODING_ERRORS,
    Problem,
    Screenshot,
    Wanted,
    load_screenshot,
)

FAINTEST_SAVED = 1e-6


def record(
    pointer: Pointer[Any], cases: Run, files: dict[str, Path], out: Path, name: str | None = None
) -> Run:
    """`files` holds each case's screenshot. What `out` already holds of this recording is kept."""
    provenance = cases.about.provenance.model_dump(exclude_defaults=True)
    provenance["settings"] = pointer.provenance.settings | cases.about.provenance.settings
    about = About(
        name=name or f"{pointer.name} on {provenance['dataset']}",
        provenance=pointer.provenance.model_copy(update=provenance),
        readouts=pointer.readouts,
        main_readout=next(iter(pointer.readouts)),
        confidence_name="Verifier score" if pointer.verifier else "Peak probability",
        viewer=cases.about.viewer,
    )
    journal = Journal(out, about, cases)
    waiting = defaultdict(list)
    for case in cases.cases:
        if case.id not in journal.recorded:
            waiting[files[case.image]].append(case)
    answered = (
        case for path, group in waiting.items() for case in _answer_all(pointer, path, group)
    )
    for case in with_progress(answered, "Recording", sum(map(len, waiting.values()))):
        journal.add(case)
    return journal.finish()


def _answer_all(pointer: Pointer[Any], path: Path, cases: Sequence[Case]) -> Iterator[Case]:
    screenshot = load_screenshot(path)
    if isinstance(screenshot, Problem):
        raise InputError(f"The screenshot {path} {screenshot.value}.")
    if problem := screenshot.contradicts(Wanted.by(cases[0])):
        raise InputError(f"The screenshot {path} has just changed: it {problem.value}.")
    start = time.perf_counter()
    try:
        image = screenshot.decode()
    except DECODING_ERRORS as error:
        raise InputError(
            f"The screenshot {path} is damaged ({error}). Replace it and run again."
        ) from error
    screen = pointer.backbone.encode(image)
    encoding = time.perf_counter() - start
    for case in cases:
        start = time.perf_counter()
        answer = pointer.answer(screen, case.instruction)
        seconds = {
            "screenshot": round(encoding, 4),
            "instruction": round(time.perf_counter() - start, 4),
        }
        yield Case(
            **case.model_dump(
                include={"id", "image", "dataset_row", "instruction", "target", "tags"}
            ),
            **_answer_fields(answer, screenshot),
            declined=answer.confidence < pointer.decline_below,
            seconds=seconds,
        )


def _answer_fields(answer: Answer, screenshot: Screenshot) -> dict[str, Any]:
    def in_pixels(point: Point) -> Point:
        return Point(
            round(point.x * screenshot.size.width, 3), round(point.y * screenshot.size.height, 3)
        )

    flat = answer.attention.ravel()
    candidates = zip_longest(answer.candidates, answer.verifier_scores)
    return {
        "sha256": screenshot.sha256,
        "size": screenshot.size,
        "readouts": {key: in_pixels(point) for key, point in answer.readouts.items()},
        "confidence": min(1, answer.confidence),
        "grid": Grid(*answer.attention.shape[::-1]),
        "attention": [
            (int(patch), _short(flat[patch])) for patch in np.flatnonzero(flat >= FAINTEST_SAVED)
        ],
        "candidates": [
            Candidate(point=in_pixels(point), probability=_short(probability), verifier_score=score)
            for (point, probability), score in candidates
        ],
    }


def _short(probability: float) -> float:
    return float(f"{probability:.4g}")
