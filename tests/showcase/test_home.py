"""The home page's first screen."""

import pytest
from playwright.sync_api import expect

from site_builder.checks.failure import CheckError
from site_builder.showcase.build import build_site
from site_builder.showcase.checks import home
from site_builder.showcase.checks.arrow_steps import draw_left_arrow, upload_text
from site_builder.web.server import serving

WEIGHTS = "**/assets/reader.*.js"


@pytest.fixture
def front(page, site):
    with serving(site) as address:
        page.goto(address)
        yield page


def test_without_gui_actors_screenshots_the_first_screen_shows_the_small_pointer(page, tmp_path):
    build_site(tmp_path, offline=True)
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("#tour h2")).to_have_text("Recorded Small pointer")
    assert home.verify(page, tmp_path) == {"recorded_clicks": 6}


def test_the_check_notices_a_pad_below_the_first_screen(front, site):
    front.add_init_script(
        "addEventListener('DOMContentLoaded', () => document.body.style.paddingTop = '500px')"
    )
    with pytest.raises(CheckError, match="#pad is not on the first screen at 1280"):
        home.verify(front, site)


def test_the_keys_step_both_ways_and_a_miss_is_among_the_clicks(front):
    assert front.locator("#tour .outcome").all_text_contents().count("Miss") == 1
    front.click("#tour-previous")
    expect(front.locator("#tour-position")).to_have_text("6 of 6")
    for _ in range(4):
        front.keyboard.press("ArrowRight")
    front.keyboard.press("ArrowLeft")
    expect(front.locator("#tour-position")).to_have_text("3 of 6")
    expect(front.locator(f"{home.SLIDE} .outcome")).to_have_text("Miss")


def test_a_fingers_first_touch_draws(browser, site):
    with browser.new_context(viewport=home.SCREENS[1], has_touch=True) as context:
        page = context.new_page()
        page.goto((site / "index.html").as_uri())
        touch, pad = context.new_cdp_session(page), page.locator("#pad").bounding_box()
        for stroke in home.UP_ARROW:
            for at, (x, y) in enumerate(stroke):
                point = {"x": pad["x"] + x * pad["width"], "y": pad["y"] + y * pad["height"]}
                event = {"type": "touchMove" if at else "touchStart", "touchPoints": [point]}
                touch.send("Input.dispatchTouchEvent", event)
            touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(page.locator("#reading")).to_have_text("UP")
        assert page.evaluate("scrollY") == 0


def test_weights_that_fail_to_load_are_tried_again_and_a_bad_file_loses_nothing(front):
    front.route(WEIGHTS, lambda route: route.abort())
    front.press("#pad", "ArrowLeft")
    expect(front.locator("#failure")).to_contain_text("could not be loaded")
    front.unroute(WEIGHTS)
    front.press("#pad", "Delete")
    draw_left_arrow(front)
    expect(front.locator("#announcement")).to_have_text("The reader says LEFT.")
    upload_text(front)
    expect(front.locator("#reading")).to_have_text("LEFT")


def test_a_drawing_cleared_while_the_weights_load_gets_no_answer(front):
    held = []
    front.route(WEIGHTS, lambda route: held.append(route))
    front.press("#pad", "ArrowLeft")
    expect(front.locator("#verdict")).to_have_text("Loading the reader…")
    front.click("#clear")
    held[0].continue_()
    expect(front.locator("script[src*='/reader.']")).to_have_count(0)
    expect(front.locator("#reading")).to_be_empty()
