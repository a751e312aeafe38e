"""Browser checks of a replay: where its marks really fall, and that its controls work."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Page, expect

from site_builder.checks.failure import require
from site_builder.checks.in_page import page_function
from site_builder.checks.views import WIDTHS
from site_builder.runs.folder import read_run
from site_builder.runs.model import Case

TOLERANCE = 1.0


def states(page: Page) -> Iterator[str]:
    expect(page.locator("#story")).not_to_be_empty()
    yield "first case"
    page.locator("#next").click(force=True)
    page.locator("[name=grid]").check()
    page.locator("#zoom-to-marks").click()
    yield "zoomed"
    page.locator("[name=q]").fill("no instruction says this")
    expect(page.locator("#no-match")).to_be_visible()
    yield "no match"


def verify(page: Page, site: Path) -> dict[str, object]:
    cases = read_run(site / "data" / "run").cases
    _check_keyboard(page, cases)
    worst = 0.0
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 900})
        for case in cases:
            _open(page, case)
            errors = [_overlay_error(page, case)]
            page.locator("#zoom-to-marks").dispatch_event("click")
            errors.append(_overlay_error(page, case))
            require(
                max(errors) <= TOLERANCE,
                f"Case {case.id}: a mark is {max(errors):.1f} px from true at a width of {width}.",
            )
            worst = max(worst, *errors)
    return {"cases": len(cases), "largest_overlay_error_px": round(worst, 3)}


def _open(page: Page, case: Case) -> None:
    page.evaluate("(hash) => { location.hash = hash; }", urlencode({"case": case.id}))
    expect(page.locator("#case")).to_have_attribute("data-id", case.id)


def _overlay_error(page: Page, case: Case) -> float:
    drawn: dict[str, Any] = page.locator("#frame").evaluate(
        page_function("overlay.js", "measureMarks")
    )
    left, top, width, height = drawn["picture"]
    points = {readout: point for readout, point in case.readouts.items() if point}
    corners = [case.target[:2], case.target[2:]] if case.target else []
    require(
        drawn["pins"].keys() == points.keys() and len(drawn["corners"]) == len(corners),
        f"Case {case.id}: a mark is missing.",
    )
    assert case.size
    pairs = [*zip(corners, drawn["corners"], strict=True)]
    pairs += [(point, drawn["pins"][readout]) for readout, point in points.items()]
    errors = [
        max(
            abs(left + x * width / case.size.width - shown_x),
            abs(top + y * height / case.size.height - shown_y),
        )
        for (x, y), (shown_x, shown_y) in pairs
    ]
    return float(max(errors, default=0))


def _check_keyboard(page: Page, cases: tuple[Case, ...]) -> None:
    shown = page.locator("#case")
    expect(shown).to_have_attribute("data-id", cases[0].id)
    if len(cases) > 1:
        page.keyboard.press("ArrowRight")
        expect(shown, "The right arrow key shows the next case").to_have_attribute(
            "data-id", cases[1].id
        )
        page.go_back()
        expect(shown, "Back returns to the last case").to_have_attribute("data-id", cases[0].id)
    page.locator("#frame").press("+")
    expect(page.locator("#frame.zoomed"), "The plus key zooms").to_be_visible()
    page.locator("#frame").press("0")
