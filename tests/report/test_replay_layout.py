"""The replay's first screen, and what it says of the cases on show."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from site_builder.api import build_report
from site_builder.checks.failure import CheckError
from site_builder.checks.keyboard import walk_with_tab
from site_builder.report.checks import replay as replay_check
from tests.made_episodes import made_episodes

LONG = "Open the settings, find the account that was added last, and rename it. " * 12


@pytest.fixture(scope="module")
def three_runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three-runs")
    runs = []
    for name, wrong_at in {"A": {2: 1}, "B": {1: 2, 2: 1}, "C": {0: 1}}.items():
        run = made_episodes(folder / name, name, size=(360, 800), wrong_at=wrong_at)
        first, *others = run.episodes
        cases = [run.cases[0].model_copy(update={"instruction": LONG}), *run.cases[1:]]
        episodes = (first.model_copy(update={"goal": LONG}), *others)
        runs.append(replace(run, cases=tuple(cases), episodes=episodes))
    build_report(runs, folder / "site")
    return folder / "site"


@pytest.fixture
def visit(page, three_runs):
    return lambda state="": page.goto(f"{(three_runs / 'screenshot-demo.html').as_uri()}{state}")


@pytest.mark.parametrize(("width", "height"), replay_check.WINDOWS)
def test_an_episode_is_in_view_however_one_arrives(page, visit, width, height):
    def expect_in_view(case):
        expect(page.locator("#case")).to_have_attribute("data-id", case)
        for part in ("#episode", ".case-words", "#frame img", "#case .stepper"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    page.set_viewport_size({"width": width, "height": height})
    visit()
    expect_in_view("0-1")
    page.locator("#next-episode").click()
    expect_in_view("1-1")
    page.locator("#previous-episode").click()
    expect_in_view("0-1")
    page.locator("[data-series='0'] a").last.click()
    expect_in_view("0-4")
    page.locator("#play").click()
    expect_in_view("0-1")
    page.locator("section a[href$='readout=a&episode=failed']").click()
    expect_in_view("2-1")
    visit("#task=task-0")
    expect_in_view("0-1")


def test_the_keyboard_reaches_every_runs_frames(page, visit):
    visit()
    expect(page.locator(".reel")).to_have_count(3)
    assert walk_with_tab(page).problems == []
    page.locator("#filmstrip [aria-current]").press("ArrowDown")
    expect(page.locator("[data-series='1'] [aria-current]")).to_be_focused()


def test_the_check_notices_a_screenshot_out_of_view(page, visit, three_runs, monkeypatch):
    monkeypatch.setattr(replay_check, "MOST_CASES", 1)
    visit()
    page.evaluate("document.querySelector('#frame').style.minHeight = '700px'")
    with pytest.raises(CheckError, match=r"not wholly in view at 390 × 720: the .*screenshot"):
        replay_check.verify(page, three_runs)


def test_a_line_says_which_cases_these_are(page, visit):
    visit("#readout=b&episode=failed&outcome=miss&q=reach")
    line = page.locator("#selection")
    expect(line).to_have_text("2 failed episodes, 2 steps · B · step: miss · with “reach” Clear")
    page.get_by_label("Contact sheet").first.check()
    expect(line).to_be_visible()
    line.get_by_role("button").click()
    expect(line).to_contain_text("3 episodes, 12 steps · B")


@pytest.mark.parametrize(
    ("pair", "said"),
    [
        ("readout=gone", "no run or readout “gone”"),
        ("task=<b>", "no filter “task=<b>”"),
        ("right.gone=no", "no filter “right.gone=no”"),
        ("min=high", "no filter “min=high”"),
        ("constructor=x", "no filter “constructor=x”"),
    ],
)
def test_a_link_that_does_not_fit_shows_no_other_cases(page, visit, pair, said):
    visit(f"#episode=failed&{pair}")
    expect(page.get_by_role("alert")).to_contain_text(said)
    expect(page.locator("#case")).to_be_hidden()
    page.get_by_role("link", name="Open the rest").click()
    expect(page.locator("#position")).to_have_text("1 of 4")


def test_a_frame_keeps_the_filters_and_the_stepper_returns_to_them(page, visit):
    visit("#readout=b&outcome=miss")
    case = page.locator("#case")
    for button, lands_on in (("#previous", "1-2"), ("#next", "2-1")):
        page.locator("[data-series='1'] a").nth(2).click()
        expect(page.locator("#position")).to_have_text("– of 2")
        expect(page.locator("#selection")).to_contain_text("miss · this one is outside")
        page.locator(button).click()
        expect(page.locator("#position")).not_to_contain_text("–")
        assert case.get_attribute("data-id").startswith(lands_on)


def test_the_keys_step_after_a_mouse_choice_and_choose_after_tab(page, visit):
    visit("#case=1-1")
    chosen = page.locator("[name=readout][value=b]")
    chosen.click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#episode-outcome")).to_contain_text("step 2 of 4")
    expect(chosen).to_be_checked()
    for key in ("Tab", "Shift+Tab", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("[name=readout][value=c]")).to_be_checked()


@pytest.mark.parametrize(
    ("query", "found"), [("2-3", 1), ("because <i>1-", 4), ("<goal> task-1", 4)]
)
def test_search_finds_ids_reasoning_and_goals(page, visit, query, found):
    visit()
    page.locator("[name=q]").fill(query)
    expect(page.locator("#position")).to_have_text(f"1 of {found}")


def test_tasks_are_listed_by_their_goal(page, visit):
    visit("#task=task-1")
    expect(page.locator("[name=task] :checked")).to_have_text("Reach <goal> 1")
    expect(page.locator("#case-list .goal")).to_have_text(["Reach <goal> 1"])


def test_back_reopens_what_was_unfolded(page, three_runs):
    page.goto((three_runs / "episodes.html").as_uri())
    fold = page.locator("details", has_text="Every pair").first
    fold.locator("summary").first.click()
    fold.locator("td a, th a").last.click()
    page.locator("#more-filters summary").click()
    page.locator("#next").click()
    page.get_by_role("link", name="Notice and licence").click()
    page.go_back()
    expect(page.locator("[name=flagged]")).to_be_visible()
    page.go_back()
    page.go_back()
    expect(fold).to_have_attribute("open", "")


def test_a_new_flag_shows_how_to_save_it(page, visit):
    page.set_viewport_size({"width": 1280, "height": 800})
    visit()
    page.locator("#flag").click()
    expect(page.locator("#download-flags")).to_be_in_viewport(ratio=1)


def test_a_readout_that_did_not_act_says_so(page, site):
    page.goto(f"{(site / 'miniwob-screenshot-demo.html').as_uri()}#readout=max_patch")
    expect(page.locator("#did-not-act")).to_contain_text("Highest patch did not act")
    page.get_by_role("radio", name="Verified").check()
    expect(page.locator("#did-not-act")).to_be_hidden()


def test_the_tile_of_an_absent_target_shows_its_screen(page, site):
    page.goto(f"{(site / 'apps-screenshot-demo.html').as_uri()}#view=sheet&size=no+target")
    expect(page.locator(".tiles li").first).to_contain_text("No target")
    expect(page.locator(".tiles img").first).not_to_have_js_property("naturalWidth", 0)
