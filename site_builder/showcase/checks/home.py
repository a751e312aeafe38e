"""Browser checks of the home page: its first screen answers an arrow and steps through clicks."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page, ViewportSize

from site_builder.checks import still_page
from site_builder.checks.failure import require
from site_builder.models.arrows.cards import png_bytes
from site_builder.showcase.checks.arrow_steps import (
    draw_left_arrow,
    png_file,
    upload_text,
    wait_for,
)

SCREENS = (ViewportSize(width=1280, height=800), ViewportSize(width=390, height=720))
SLIDE = "#tour figure:not([hidden])"
FIRST_SCREEN = ("#pad", "#reading", "#choose", "#tour-next", f"{SLIDE} img", f"{SLIDE} figcaption")
UP_ARROW = (((0.5, 0.8), (0.5, 0.2)), ((0.32, 0.4), (0.5, 0.2), (0.68, 0.4)))
"""Strokes, in fractions of a square."""
UPLOAD_SIDE = 200


def states(page: Page) -> Iterator[str]:
    yield "loaded"
    page.focus("#pad")
    draw_left_arrow(page)
    page.click("#tour-next")
    yield "drawing"
    _upload_arrow(page)
    upload_text(page)
    yield "uploads"


def verify(page: Page, site: Path) -> dict[str, object]:
    still_page.verify(page, site)
    weights = page.evaluate("document.getElementById('page-data').data.reader")
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    for screen in SCREENS:
        page.set_viewport_size(screen)
        requests.clear()
        page.reload()
        clicks = _step_through(page, screen)
        require(
            not any(each.endswith(weights) for each in requests),
            "The reader's weights were loaded before there was anything to read.",
        )
        _draw_arrow(page)
        _require_first_screen(page, screen)
        page.click("#clear")
        require(not page.inner_text("#reading"), "Clear left an answer standing.")
        _upload_arrow(page)
        _require_first_screen(page, screen)
        loads = sum(each.endswith(weights) for each in requests)
        require(loads == 1, f"The reader's weights were loaded {loads} times, not once.")
    return {"recorded_clicks": clicks}


def _step_through(page: Page, screen: ViewportSize) -> int:
    """Go once round the recorded clicks, and count them."""
    count = page.locator("#tour figure").count()
    cases = set()
    for _ in range(count):
        page.locator(f"{SLIDE} img").evaluate("(image) => image.decode()")
        _require_first_screen(page, screen)
        picture, marks = (page.locator(f"{SLIDE} {part}") for part in ("img", ".overlay"))
        require(picture.bounding_box() == marks.bounding_box(), "Marks lie off their screenshot.")
        cases.add(page.get_attribute(f"{SLIDE} a", "href"))
        page.click("#tour-next")
    require(len(cases) == count > 1, f"Next shows {len(cases)} of {count} recorded clicks.")
    return count


def _require_first_screen(page: Page, screen: ViewportSize) -> None:
    scrolled = page.evaluate("scrollY")
    for part in FIRST_SCREEN:
        box = page.locator(part).bounding_box()
        require(
            box and scrolled + box["y"] + box["height"] <= screen["height"],
            f"{part} is not on the first screen at {screen['width']} × {screen['height']}.",
        )


def _draw_arrow(page: Page) -> None:
    pad = page.locator("#pad").evaluate("(pad) => pad.getBoundingClientRect().toJSON()")
    for stroke in UP_ARROW:
        start, *rest = (
            (pad["x"] + x * pad["width"], pad["y"] + y * pad["height"]) for x, y in stroke
        )
        page.mouse.move(*start)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point)
        page.mouse.up()
    wait_for(page, "#reading[data-label=UP]", "An up arrow drawn with the mouse was not read.")


def _upload_arrow(page: Page) -> None:
    picture = Image.new("L", (UPLOAD_SIDE, UPLOAD_SIDE), "white")
    for stroke in UP_ARROW:
        turned = [(x * UPLOAD_SIDE, (1 - y) * UPLOAD_SIDE) for x, y in stroke]
        ImageDraw.Draw(picture).line(turned, "black", width=8)
    page.set_input_files("#chooser", png_file("down.png", png_bytes(picture)))
    wait_for(page, "#reading[data-label=DOWN]", "A picture of a down arrow was not read.")
