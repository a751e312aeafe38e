import shutil

import pytest
from playwright.sync_api import expect

from site_builder.checks.failure import CheckError
from site_builder.lab.open_apps import open_apps_run
from site_builder.report.checks import replay
from site_builder.system.resources import ARTIFACTS


@pytest.fixture
def visit(page, site):
    def visit(fragment=""):
        page.goto(f"{(site / 'screenshot-demo.html').as_uri()}{fragment}")
        return page.locator("#case")

    return visit


def test_an_address_opens_its_case_in_words(page, visit):
    visit("#case=1")
    expect(page.locator("#case-instruction")).to_have_text("“minimize this window”")
    expect(page.locator("#story")).to_have_text(
        "miss The click at (65, 15) lies 770 px left of the 36 × 30 px target."
    )
    expect(page.locator("#case-facts")).to_contain_text("Sends to review: 0.1438 is below 0.2996")


def test_filters_search_and_back(page, visit):
    case = visit()
    page.get_by_label("Outcome").select_option("miss")
    expect(page.locator("#case-list a")).to_have_count(5)
    page.get_by_role("radio", name="Highest patch").check()
    expect(page.locator("#case-list a")).to_have_count(14)
    page.get_by_label("Search instructions").press_sequentially("WINDOW mini")
    expect(case).to_have_attribute("data-id", "1")
    assert page.url.endswith("#case=1&readout=max_patch&outcome=miss&q=WINDOW+mini")
    page.go_back()
    expect(page.locator("#case-list a")).to_have_count(14)
    page.reload()
    expect(page.get_by_role("radio", name="Highest patch")).to_be_checked()


def test_a_count_in_the_results_opens_its_cases(page, visit):
    visit()
    page.get_by_role("row", name="macos").get_by_role("link").first.click()
    expect(page.locator("#position")).to_have_text("1 of 6")
    expect(page.locator("#frame")).to_be_in_viewport()


def test_an_unknown_case_is_said_as_text(page, visit):
    visit("#case=<img src=x>")
    expect(page.get_by_role("alert")).to_have_text("There is no case “<img src=x>” here.")
    expect(page.locator("#position")).to_have_text("1 of 30")


def test_a_case_without_its_screenshot_keeps_its_marks(page, visit):
    visit("#case=1110")
    expect(page.locator("#picture-note")).to_contain_text("was not available")
    expect(page.locator("#frame img")).to_have_count(0)
    expect(page.locator("#frame .pin")).to_have_count(2)


def test_only_the_selected_screenshot_loads(page, shared, visit):
    requested = set()
    page.on("request", lambda request: requested.add(request.url))
    visit("#case=20")
    expect(page.locator("#frame img")).to_have_js_property("naturalWidth", 960)
    assert sum("/screenshots/" in address for address in requested) == 1


def test_zoom_and_drag_move_the_picture(page, visit):
    expect(visit("#case=322")).to_have_attribute("data-id", "322")
    stage = page.locator("#frame .stage")
    fitted = stage.bounding_box()
    page.locator("#frame").dblclick()
    zoomed = stage.bounding_box()
    assert zoomed["width"] == pytest.approx(fitted["width"] * 1.6**2, abs=3)
    page.mouse.move(700, 600)
    page.mouse.down()
    page.mouse.move(740, 570)
    page.mouse.up()
    moved = stage.bounding_box()
    assert (moved["x"] - zoomed["x"], moved["y"] - zoomed["y"]) == pytest.approx((40, -30), abs=1)


def test_results_show_without_scripts(browser, site):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((site / "screenshot-demo.html").as_uri())
        expect(page.get_by_role("link", name="25/30")).to_be_visible()
        expect(page.get_by_role("row", name="minimize this window")).to_be_visible()
        expect(page.locator("#replay")).to_be_hidden()


def test_the_check_notices_an_overlay_that_is_two_pixels_off(page, site, tmp_path):
    copy = shutil.copytree(site, tmp_path / "site")
    with next(copy.glob("assets/site.*.css")).open("a") as styles:
        styles.write(".overlay { translate: 2px 0 }")
    page.goto((copy / "screenshot-demo.html").as_uri())
    with pytest.raises(CheckError, match=r"2\.0 px from true"):
        replay.verify(page, copy)


def test_a_recording_shows_its_attention_and_numbered_verdicts(page, site):
    case = open_apps_run(ARTIFACTS).cases[0]
    page.goto((site / "apps-screenshot-demo.html").as_uri())
    peak = page.locator("#frame .attention[opacity='1']").first
    patch = max(case.attention, key=lambda pair: pair[1])[0]
    expect(peak).to_have_attribute("x", str(patch % case.grid.columns))
    expect(peak).to_have_attribute("y", str(patch // case.grid.columns))
    score = page.locator("#case-facts dd").first.inner_text()
    assert float(score) == pytest.approx(case.confidence, abs=1e-4)
    expect(page.locator("#candidates")).to_contain_text(f"Verifier {score}: best")
    assert page.locator("#frame .candidate").count() == page.locator("#candidates li").count()
    page.get_by_label("Hide attention").check()
    expect(page.locator("#frame :is(.attention, .candidate)")).to_have_count(0)
