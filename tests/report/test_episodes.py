import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from site_builder.analysis.episodes import WRITTEN_PLAN_NOTE
from site_builder.checks.failure import CheckError
from site_builder.report.build import build_report
from site_builder.report.checks import replay as replay_check
from tests.made_episodes import made_episodes

PINK, WHITE = (255, 192, 203), (255, 255, 255)


@pytest.fixture(scope="module")
def paired(tmp_path_factory):
    folder = tmp_path_factory.mktemp("episodes")
    a = made_episodes(folder / "a", "A", wrong_at={2: 1})
    b = made_episodes(folder / "b", "B", wrong_at={1: 2, 2: 1})
    assert not build_report([a, b], folder / "site").warnings
    return folder / "site"


def open_replay(page, site, state=""):
    page.goto(f"{(site / 'screenshot-demo.html').as_uri()}#{state}")
    expect(page.locator("#story")).not_to_be_empty()


def expect_step(page, text):
    expect(page.locator("#episode-outcome")).to_contain_text(text)


def test_the_filmstrip_shows_each_action_as_text(page, paired):
    open_replay(page, paired, "case=0-3")
    expect(page.locator("#episode-goal")).to_have_text("Reach <goal> 0")
    expect_step(page, "succeeded · task-0, seed 0 · step 3 of 4")
    expect(page.locator("#story")).to_contain_text("Type “<b>hi”.")
    expect(page.locator("#reasoning p")).to_have_text("Because <i>0-3")
    actions = page.locator("[data-series='0'] .step-deed")
    expect(actions).to_have_text(["Click", "Click", "Type “<b>hi”", "Drag"])
    page.keyboard.press("ArrowRight")
    expect(page.locator("#story")).to_contain_text("Drag from (50, 70) to (140, 180).")
    expect(page.locator("#frame .drag")).to_have_attribute("x2", "87.5%")


def test_it_plays_only_when_asked_and_stops_at_the_end(page, paired):
    page.clock.install()
    open_replay(page, paired, "outcome=hit")
    page.clock.run_for(5000)
    expect_step(page, "seed 0 · step 1 of 4")
    page.keyboard.press("p")
    expect_step(page, "step 2 of 4")
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    expect_step(page, "step 2 of 4")
    page.get_by_role("button", name="Play").click()
    expect_step(page, "step 3 of 4")  # Which the filter would hide.
    page.clock.run_for(1500)
    expect_step(page, "step 4 of 4")
    page.clock.run_for(5000)
    expect_step(page, "seed 0 · step 4 of 4")
    expect(page.locator("#play")).to_have_text("Play")
    assert page.url.endswith("#case=0-4&outcome=hit")


def test_steps_that_share_a_name_keep_their_own_screenshots(page, paired):
    def colour(selector):
        page.locator("#filmstrip").scroll_into_view_if_needed()
        address = page.locator(selector).get_attribute("src")
        return Image.open(paired / address).getpixel((0, 0))

    open_replay(page, paired, "case=1-4")
    assert colour("#frame img") == WHITE
    expect(page.locator("#frame .pin")).to_have_count(1)
    page.locator("[name=readout][value=b]").check()
    expect_step(page, "failed (step limit) · task-1, seed 1 · step 4 of 4")
    assert colour("#frame img") == PINK
    assert colour("[data-series='0'] li:last-child img") == WHITE
    assert colour("[data-series='1'] li:last-child img") == PINK
    for number in (3, 2, 1):
        page.locator("#previous").click()
        expect_step(page, f"seed 1 · step {number} of 4")


def test_the_episodes_page_leads_to_wrong_steps_and_partings(page, paired):
    page.goto((paired / "episodes.html").as_uri())
    expect(page.locator(".counts dd")).to_have_text(["1", "1", "0", "1"])
    by_task = page.get_by_role("group", name="Success by task")
    expect(by_task.locator("td a")).to_have_text(
        ["1/2, 50.0%", "1/2, 50.0%", "1/1, 100.0%", "0/1, 0.0%"]
    )
    page.get_by_role("group", name="Failures of B").get_by_text("Reach <goal> 1").click()
    expect_step(page, "failed (step limit) · task-1, seed 1 · step 2 of 4")
    expect(page.locator("#filmstrip [aria-current]")).to_contain_text("first wrong, they part")
    page.go_back()
    page.locator(".sides a").first.click()
    expect_step(page, "succeeded · task-1, seed 1 · step 2 of 4")
    open_replay(page, paired, "readout=b&episode=failed&task=task-0")
    expect_step(page, "seed 2 · step 1")
    expect(page.locator("#position")).to_have_text("1 of 4")


@pytest.mark.parametrize("name", ["index", "episodes", "screenshot-demo"])
def test_a_success_rate_leads_and_has_its_note(paired, name):
    text = (paired / f"{name}.html").read_text()
    assert re.search("<caption>(.*?)<", text)[1].startswith("Episodes that succeed")
    assert "2/3" in text
    assert f'table-notes">{WRITTEN_PLAN_NOTE}' in text


def test_without_scripts_episodes_are_told_in_words(browser, paired):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((paired / "screenshot-demo.html").as_uri())
        assert "B, task-1, seed 1, failed: Reach <goal> 1" in page.inner_text("main")
        assert "Type “<b>hi”. Because <i>1-3" in page.inner_text("main")


def test_the_check_measures_the_filmstrip(page, paired, monkeypatch):
    monkeypatch.setattr(replay_check, "MOST_CASES", 4)
    open_replay(page, paired)
    assert replay_check.verify(page, paired)["largest_overlay_error_px"] <= 1
    page.reload()
    page.evaluate(
        """() => {
          const sheet = new CSSStyleSheet();
          sheet.replaceSync(".filmstrip .overlay { left: 4px }");
          document.adoptedStyleSheets = [sheet];
        }"""
    )
    with pytest.raises(CheckError, match="px from true"):
        replay_check.verify(page, paired)


def test_only_the_screenshots_in_view_load(page, tmp_path):
    build_report([made_episodes(tmp_path / "run", steps=50)], tmp_path / "site")
    asked = set()
    page.on("request", lambda request: "/screenshots/" in request.url and asked.add(request.url))
    page.set_viewport_size({"width": 320, "height": 900})
    open_replay(page, tmp_path / "site", "case=1-25")
    page.locator("#filmstrip").scroll_into_view_if_needed()
    expect(page.locator("#filmstrip [aria-current] img")).to_be_visible()
    page.locator("#filmstrip [aria-current]").press("End")
    expect_step(page, "step 50 of 50")
    page.locator("#filmstrip").scroll_into_view_if_needed()
    expect(page.locator("#filmstrip li:last-child img")).to_be_visible()
    page.wait_for_load_state("networkidle")
    assert 4 <= len(asked) <= 9
