"""Browser checks of a replay: what is in view, where its marks fall, and that its controls work."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Locator, Page, expect

from site_builder.analysis.lineup import Lineup, Series
from site_builder.analysis.matching import frame_of
from site_builder.analysis.pairing import point_as_on
from site_builder.analysis.rule import judged
from site_builder.checks.failure import require
from site_builder.checks.in_page import page_function
from site_builder.core.geometry import Point
from site_builder.core.run import Case
from site_builder.formats.store.run_folder import ABOUT_FILE, read_run
from site_builder.report.judged_step import held_against

TOLERANCE = 1.0
MOST_CASES = 30
WINDOWS = ((390, 720), (1280, 800))
CASE_PARTS = {"instruction": ".case-words", "screenshot": "#frame", "stepper": "#case .stepper"}
EPISODE_PARTS = {"goal": "#episode-goal", "outcome": "#episode-outcome", "Play button": "#play"}
# Setting `location.hash` would do nothing where it is the same already.
FOLLOW_LINK = """(hash) => {
  history.pushState(null, "", `#${hash}`);
  dispatchEvent(new HashChangeEvent("hashchange"));
}"""


def states(page: Page) -> Iterator[str]:
    expect(page.locator("#story")).not_to_be_empty()
    yield "first case"
    if page.locator("#episode").is_visible():
        page.locator("#filmstrip [aria-current]").press("End")
        yield "last step"
    page.locator("#next").click(force=True)
    page.locator("#unfold-controls").dispatch_event("click")  # For the narrow views.
    page.locator("#more-filters summary").click()
    for layer in page.locator("#view-tools input:visible").all():
        layer.check()
    page.locator("#frame").press("+")
    yield "zoomed"
    page.locator("[name=view]").check()
    expect(page.locator(".tiles li").first).to_be_visible()
    yield "contact sheet"
    page.locator("[name=q]").fill("no instruction says this")
    expect(page.locator("#no-match")).to_be_visible()
    yield "no match"


def verify(page: Page, site: Path) -> dict[str, object]:
    links = page.locator(f".run-files a[href$='{ABOUT_FILE}']").all()
    runs = [judged(read_run((site / str(a.get_attribute("href"))).parent)) for a in links]
    places = [site / str(a.get_attribute("href")) for a in page.locator("#places").all()]
    lineup = Lineup(runs, json.loads(places[0].read_bytes()) if places else None)
    count = len(lineup.rows)
    sample = sorted({index * count // MOST_CASES for index in range(MOST_CASES)})
    _check_keyboard(page, lineup)
    _check_playing(page, lineup)
    worst = 0.0
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        for row in sample:
            _open(page, lineup, row)
            _check_in_view(page, f"Case {lineup.ids[row]}", _is_step(lineup, row))
            whole = max(_overlay_error(page, lineup, row), _filmstrip_error(page, lineup, row))
            page.locator("#zoom-to-marks").dispatch_event("click")
            error = max(whole, _overlay_error(page, lineup, row))
            require(
                error <= TOLERANCE,
                f"Case {lineup.ids[row]}: a mark is {error:.1f} px from true at width {width}.",
            )
            worst = max(worst, error)
    _check_arriving(page, lineup)
    return {"cases": count, "measured": len(sample), "largest_overlay_error_px": round(worst, 3)}


def _check_arriving(page: Page, lineup: Lineup) -> None:
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        page.goto(page.url.partition("#")[0])
        expect(page.locator("#story")).not_to_be_empty()
        _check_in_view(page, "On arrival", bool(lineup.runs[0].episodes))


def _check_in_view(page: Page, when: str, is_step: bool) -> None:
    parts = CASE_PARTS | EPISODE_PARTS if is_step else CASE_PARTS
    hidden = page.evaluate(page_function("first-screen.js", "outOfView"), parts)
    window = "{width} × {height}".format_map(page.viewport_size or {})
    require(not hidden, f"{when}: not wholly in view at {window}: the {', the '.join(hidden)}.")


def _is_step(lineup: Lineup, row: int) -> bool:
    series = next(series for series in lineup.series if series.cases[row])
    case = series.cases[row]
    return bool(case and any(case.id in episode.steps for episode in series.run.episodes))


def _open(page: Page, lineup: Lineup, row: int) -> None:
    series = next(series for series in lineup.series if series.cases[row])
    state = urlencode({"case": lineup.ids[row], "readout": series.key})
    page.evaluate(FOLLOW_LINK, state)
    expect(page.locator("#case")).to_have_attribute("data-id", lineup.ids[row])


def _filmstrip_error(page: Page, lineup: Lineup, row: int) -> float:
    if not _is_step(lineup, row):
        return 0
    series = next(series for series in lineup.series if series.cases[row])
    frame = page.locator("#filmstrip [aria-current] .frame")
    expect(frame, f"Case {lineup.ids[row]} is in the filmstrip").to_be_visible()
    frame.scroll_into_view_if_needed()
    expect(frame.locator(".overlay")).to_be_attached()
    return _overlay_error(page, lineup, row, frame, [series])


def _overlay_error(
    page: Page, lineup: Lineup, row: int, frame: Locator | None = None, only: Sequence[Series] = ()
) -> float:
    case = lineup.rows[row]
    drawn: dict[str, Any] = (frame or page.locator("#frame")).evaluate(
        page_function("overlay.js", "measureMarks")
    )
    points = {
        series.key: point
        for series in only or lineup.series
        if (own := series.cases[row])
        and (point := point_as_on(case, own, own.readouts[series.readout]))
    }
    corners = [corner for each in case.target.outlines for corner in each] if case.target else []
    chosen = next(own for series in only or lineup.series if (own := series.cases[row]))
    corners += _expected_marks(case, chosen)
    drawn["corners"] += drawn["expected"]
    require(
        drawn["pins"].keys() == points.keys() and len(drawn["corners"]) == len(corners),
        f"Case {lineup.ids[row]}: a mark is missing.",
    )
    require(drawn["loaded"], f"Case {lineup.ids[row]}: its screenshot does not load.")
    left, top, width, height = drawn["picture"]
    columns, rows = drawn["pixels"] or case.size or drawn["statedPixels"]
    pairs = [*zip(corners, drawn["corners"], strict=True)]
    pairs += [(point, drawn["pins"][key]) for key, point in points.items()]
    errors = (
        max(abs(left + x * width / columns - shown_x), abs(top + y * height / rows - shown_y))
        for (x, y), (shown_x, shown_y) in pairs
    )
    return float(max(errors, default=0))


def _expected_marks(shown: Case, step: Case) -> list[Point]:
    """A judged step's true points, and two corners of the box around its allowed distance."""
    way, frame = held_against(step), frame_of(step)
    points = [action.point for action in way]
    if step.judgement and (reach := step.judgement.reach) and frame and (centre := way[0].point):
        across, down = reach * frame.width, reach * frame.height
        points += [Point(centre.x + sign * across, centre.y + sign * down) for sign in (-1, 1)]
    return [at for point in points if (at := point_as_on(shown, step, point))]


def _steps(series: Series, ids: Iterable[str]) -> list[int]:
    rows = {case.id: row for row, case in enumerate(series.cases) if case}
    return [rows[id] for id in ids]


def _check_playing(page: Page, lineup: Lineup) -> None:
    series = lineup.series[0]
    episode = next((each for each in series.run.episodes if len(each.steps) > 1), None)
    if not episode:
        return
    rows, shown = _steps(series, episode.steps), page.locator("#case")
    _open(page, lineup, rows[0])
    expect(page.locator("#filmstrip [data-series='0'] a")).to_have_count(len(rows))
    expect(page.locator("#play"), "An episode waits to be played").to_have_text("Play")
    page.locator("#play").click()
    expect(shown, "Play steps on").not_to_have_attribute("data-id", lineup.ids[rows[0]])
    for key, row in (("End", rows[-1]), ("Home", rows[0])):
        page.locator("#filmstrip [aria-current]").press(key)
        expect(shown, f"The filmstrip takes {key}").to_have_attribute("data-id", lineup.ids[row])
    expect(page.locator("#play"), "A key pauses").to_have_text("Play")


def _check_keyboard(page: Page, lineup: Lineup) -> None:
    run, shown = lineup.runs[0], page.locator("#case")
    steps = _steps(lineup.series[0], chain(*(each.steps for each in run.episodes)))
    rows = list(dict.fromkeys([*steps, *range(len(run.cases))]))
    ids = [lineup.ids[row] for row in rows[:2]]
    _open(page, lineup, rows[0])
    if len(run.cases) > 1:
        page.keyboard.press("ArrowRight")
        expect(shown, "The right arrow key steps on").to_have_attribute("data-id", ids[1])
        page.go_back()
        expect(shown, "Back returns").to_have_attribute("data-id", ids[0])
        page.locator("#case-list [aria-current]").press("ArrowDown")
        expect(shown, "The list takes arrow keys").to_have_attribute("data-id", ids[1])
    page.locator("#frame").press("+")
    expect(page.locator("#frame.zoomed"), "The plus key zooms").to_be_visible()
    page.locator("#frame").press("0")
