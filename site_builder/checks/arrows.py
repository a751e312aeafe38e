"""Browser checks of the arrow page: the states to inspect, and its answers against torch's."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import FilePayload, Page, TimeoutError

from site_builder.arrows.cards import ACTIONS, card_png, render_card
from site_builder.arrows.mlp_protocol import EVALUATED, MlpParameters
from site_builder.arrows.mlp_results import PREDICTIONS, Prediction, Predictions
from site_builder.checks.failure import CheckError, require
from site_builder.storage import read_record, sha256
from site_builder.studies.arrow_mlp import ArrowMlpStudy
from site_builder.studies.sealing import StudyFolder

PATIENCE_MS = 20_000
NOT_A_PICTURE = FilePayload(name="notes.png", mimeType="image/png", buffer=b"Only some text.")

KEEP_OUTCOMES = """(report) => report.addEventListener("evaluated", ({ detail }) => {
  report.outcomes = JSON.stringify(detail.outcomes.map((outcome) => (
    { ...outcome, pixels: btoa(String.fromCharCode(...outcome.pixels)) }
  )));
})"""
GREY_LEVELS = """(canvas) => [...canvas.getContext("2d").getImageData(0, 0, 32, 32).data]
  .filter((_, at) => at % 4 === 0)"""


def states(page: Page) -> Iterator[str]:
    _wait_for(page, "#reading[data-label]", "The arrow page shows no answer to its first card.")
    yield "card"
    card = render_card(ArrowMlpStudy.parameters.design, 0, "RIGHT", "filled")
    _upload(page, _png_file("arrow.png", card_png(card)))
    yield "upload"
    _upload_text(page)
    yield "failed-upload"
    page.click("#new-outline")
    page.click("#evaluate")
    _wait_for_report(page)
    yield "evaluated"


def verify(page: Page, site: Path) -> dict[str, object]:
    published = site / "data" / ArrowMlpStudy.name
    parameters = StudyFolder(ArrowMlpStudy(), published).parameters()
    predictions = read_record(Predictions, published / PREDICTIONS).splits
    _wait_for(page, "#reading[data-label]", "The arrow page shows no answer to its first card.")
    _verify_keyboard(page)
    return {
        **_verify_parity(
            page, [row for name in EVALUATED for row in predictions[name]], parameters
        ),
        **_verify_uploads(page, predictions["test"][: len(ACTIONS)], parameters),
    }


def _verify_keyboard(page: Page) -> None:
    for style in ("filled", "outline"):
        _tab_to(page, f"#new-{style}")
        page.keyboard.press("Enter")
        _wait_for(
            page,
            f"#picture-caption:has-text('A new card: {style}')",
            f"Enter on its button made no new {style} card.",
        )
    try:
        with page.expect_file_chooser(timeout=PATIENCE_MS):
            # Inside the block, because Playwright needs a moment before it intercepts the chooser.
            _tab_to(page, "#choose")
            page.keyboard.press("Enter")
    except TimeoutError as error:
        raise CheckError("Enter on its button did not open the file chooser.") from error


def _verify_parity(
    page: Page, saved: list[Prediction], parameters: MlpParameters
) -> dict[str, object]:
    report = page.locator("#evaluation-report")
    report.evaluate(KEEP_OUTCOMES)
    _tab_to(page, "#evaluate")
    page.keyboard.press("Enter")
    _wait_for_report(page)
    outcomes: list[dict[str, Any]] = json.loads(report.evaluate("(report) => report.outcomes"))
    require(len(outcomes) == len(saved), f"The page read {len(outcomes)} of {len(saved)} cards.")

    largest = 0.0
    for row, outcome in zip(saved, outcomes, strict=True):
        card = f"The card of seed {row.seed}"
        pixels = base64.b64decode(outcome["pixels"])
        require(sha256(pixels) == row.pixels_sha256, f"{card} has other pixels in the browser.")
        for method, expected in (("model", row.model), ("control", row.control)):
            answer = ACTIONS[outcome[method]]
            require(answer == expected, f"{card}: the {method} says {answer}, not {expected}.")
        difference = max(abs(a - b) for a, b in zip(outcome["logits"], row.logits, strict=True))
        require(
            difference <= parameters.logit_tolerance,
            f"{card}: a logit is {difference:.6f} from torch's, "
            f"and {parameters.logit_tolerance} is allowed.",
        )
        largest = max(largest, difference)

    status = page.inner_text("#evaluation-status")
    require("agrees with torch" in status, f"The page reports its evaluation as: {status}")
    return {
        "decisions_matching_torch": len(outcomes),
        "pixel_hashes_matching": len(outcomes),
        "largest_logit_difference": largest,
    }


def _verify_uploads(
    page: Page, saved: tuple[Prediction, ...], parameters: MlpParameters
) -> dict[str, object]:
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    for row in saved:
        name = f"card-{row.seed}.png"
        card = render_card(parameters.design, row.seed, row.label, parameters.splits["test"].style)
        _upload(page, _png_file(name, card_png(card)))
        answer = page.get_attribute("#reading", "data-label")
        require(answer == row.model, f"The upload {name} was read as {answer}, not {row.model}.")
        seen = bytes(page.locator("#seen").evaluate(GREY_LEVELS))
        require(seen == card.tobytes(), f"The pixels shown for the upload {name} are not its own.")
    _upload_text(page)
    require(
        page.get_attribute("#reading", "data-label") is None
        and not page.inner_text("#reading")
        and page.is_hidden("#evidence"),
        "An earlier answer still stands beside a failed upload.",
    )
    require(not requests, f"An upload caused requests: {', '.join(requests)}")
    return {"uploads_read": len(saved), "requests_from_uploads": len(requests)}


def _png_file(name: str, content: bytes) -> FilePayload:
    return FilePayload(name=name, mimeType="image/png", buffer=content)


def _upload(page: Page, file: FilePayload) -> None:
    page.set_input_files("#chooser", file)
    name = file["name"]
    _wait_for(page, f"#picture-caption:has-text('{name}')", f"The upload {name} got no answer.")


def _upload_text(page: Page) -> None:
    page.set_input_files("#chooser", NOT_A_PICTURE)
    _wait_for(page, "[role=alert]:not(:empty)", "A file that is no picture raised no alert.")


def _wait_for_report(page: Page) -> None:
    _wait_for(page, "#evaluation-report > table", "The evaluation in the browser did not finish.")


def _wait_for(page: Page, selector: str, failure: str) -> None:
    try:
        page.locator(selector).wait_for(timeout=PATIENCE_MS)
    except TimeoutError as error:
        raise CheckError(failure) from error


def _tab_to(page: Page, selector: str) -> None:
    for _ in range(page.locator("a, button, [tabindex]").count()):
        page.keyboard.press("Tab")
        if page.locator(f"{selector}:focus").count():
            return
    raise CheckError(f"The Tab key does not reach {selector}.")
