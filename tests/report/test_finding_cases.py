"""A link, a count or a control leads to the cases that it names, and leaves them in sight."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from site_builder.formats.store.run_folder import read_run
from site_builder.lab.open_apps import open_apps_run
from site_builder.lab.review import read_results
from site_builder.system.resources import ARTIFACTS
from tests.made_logs import command
from tests.report.count_links import followed_counts

APPS = open_apps_run(ARTIFACTS)
REPLAY, APPS_REPLAY = "screenshot-demo.html", "apps-screenshot-demo.html"

SAFARIS_LIMIT = """{
  let changes = [];
  for (const name of ["pushState", "replaceState"]) {
    const change = history[name].bind(history);
    history[name] = (...given) => {
      changes = [...changes.filter((time) => Date.now() - time < 30000), Date.now()];
      if (changes.length > 100) throw new DOMException("Too often", "SecurityError");
      change(...given);
    };
  }
}"""
EACH_CASE = """async (ids) => {
  const faults = [];
  for (const id of ids) {
    location.hash = `case=${id}`;
    while (document.querySelector("#case").dataset.id !== id) await new Promise(setTimeout);
    await new Promise(requestAnimationFrame);
    const centre = (element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    };
    const badges = [...document.querySelectorAll("#frame .candidate")];
    const first = badges.find((badge) => badge.textContent === "1");
    const onTop = document.elementFromPoint(...centre(first.querySelector("circle")));
    if (!first.contains(onTop)) faults.push(`${id}: badge 1 is hidden`);
    for (const part of ["#case-instruction", "#frame .pin:not(.faint) use"]) {
      const [, y] = centre(document.querySelector(part));
      if (y < 0 || y > innerHeight) faults.push(`${id}: ${part} is out of view`);
    }
    scrollTo(0, 0);
  }
  return faults;
}"""


@pytest.fixture
def visit(page, site):
    return lambda name, state="": page.goto(f"{(site / name).as_uri()}{state}")


def test_every_count_on_the_site_opens_exactly_its_cases(page, site):
    stated, opened = followed_counts(page, site)
    assert opened == stated
    pages = {name for name, _ in stated}
    assert pages >= {"index.html", "review.html", "method.html", "apps-failures.html", REPLAY}


def test_the_studys_counts_open_its_own_decisions_and_not_the_sliders(page, visit):
    def listed():
        expect(page.locator("#story")).not_to_be_empty()
        hashes = page.locator("#case-list a").evaluate_all("all => all.map(a => a.hash)")
        return {re.match(r"#case=(\d+)", each)[1] for each in hashes}

    rule = read_results(ARTIFACTS / "review/results").rules[0]
    decisions = [each for fold in rule.folds for each in fold.decisions]
    expected = {
        "7": {each.case for each in decisions if each.clicked and each.correct},
        "1": {each.case for each in decisions if each.clicked and not each.correct},
        "22": {each.case for each in decisions if not each.clicked},
        "18": {each.case for each in decisions if not each.clicked and each.correct},
    }
    for count, cases in expected.items():
        visit("review.html")
        page.get_by_role("row", name=rule.name).get_by_role("link", name=count, exact=True).click()
        assert listed() == cases
        expect(page.get_by_label("Review study: peak cutoff")).to_be_visible()

    scores = sorted(case.confidence for case in read_run(ARTIFACTS / "gui-actor-screenspot").cases)
    visit("cutoffs.html", f"#cutoff.connected_region={scores[-8]}")
    explorer = page.locator(".explorer").first
    expect(explorer.locator(".counts dd")).to_have_text(list(expected))
    expect(explorer).to_contain_text("its counts are of other cases")
    explorer.locator(".counts a").nth(2).click()
    assert listed() != expected["22"]


def test_a_finger_scrolls_past_the_chart_and_slides_only_sideways(browser, site):
    with browser.new_context(viewport={"width": 390, "height": 720}, has_touch=True) as context:
        page = context.new_page()
        page.goto((site / "cutoffs.html").as_uri())
        touch, slider = context.new_cdp_session(page), page.get_by_role("slider").first

        def swipe(across, down):
            page.locator(".band").first.scroll_into_view_if_needed()
            band = page.locator(".band").first.bounding_box()
            x, y = band["x"] + 20, band["y"] + 150
            for step, kind in enumerate(["touchStart", *["touchMove"] * 10]):
                points = [{"x": x + step * across, "y": y + step * down}]
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        swipe(30, 0)
        expect(slider).to_have_value(slider.get_attribute("max"))
        top = page.evaluate("scrollY")
        swipe(1, -12)
        page.wait_for_function("(top) => scrollY > top", arg=top)
        expect(slider).to_have_value(slider.get_attribute("max"))


def test_the_cutoff_outlasts_a_reload_and_back(page, visit):
    visit("cutoffs.html")
    slider = page.get_by_role("slider").nth(1)
    slider.fill("5")
    page.reload()
    expect(slider).to_have_value("5")
    page.locator(".counts").nth(1).get_by_role("link").first.click()
    page.go_back()
    expect(slider).to_have_value("5")


@pytest.mark.parametrize(
    ("name", "state"), [(REPLAY, "#case=20"), ("cutoffs.html", "#cutoff.max_patch=0.2")]
)
def test_the_skip_link_keeps_the_state(page, visit, name, state):
    visit(name, state)
    page.locator(".skip").press("Enter")
    expect(page.locator("main")).to_be_focused()
    assert page.url.endswith(state)


def test_a_held_key_stays_within_safaris_limit_on_history_changes(page, visit):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.add_init_script(SAFARIS_LIMIT)
    visit(APPS_REPLAY)
    page.evaluate("""() => {
      for (let press = 0; press < 125; press++) {
        const key = press < 120 && press % 2 ? "ArrowLeft" : "ArrowRight";
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      }
    }""")
    expect(page.locator("#case")).to_have_attribute("data-id", APPS.cases[5].id)
    expect(page).to_have_url(re.compile(f"#case={APPS.cases[5].id}$"))
    assert not errors


def test_right_refusals_plainly_count(page, visit):
    refusals = sum(case.declined and not case.target for case in APPS.cases)
    visit("apps-failures.html")
    table = page.get_by_role("table", name="Accuracy")
    expect(table.locator("thead")).to_contain_text(
        "Right answers over casesOf them, hitsOf them, r"
    )
    total, hits, declined = table.locator("tbody tr").first.locator("td a").all_inner_texts()[:3]
    right = int(total.split("/")[0])
    assert (int(hits), int(declined)) == (right - refusals, refusals)
    printed = command("score", ARTIFACTS / "open-apps/results").stdout
    assert f"{right} right = {hits} hit + {refusals} rightly declined" in printed
    assert "hits over cases" not in printed


@pytest.mark.parametrize("has_target", [True, False])
def test_a_declined_case_is_no_click_and_shows_the_threshold(page, visit, has_target):
    case = next(c for c in APPS.cases if c.declined and bool(c.target) == has_target)
    visit(APPS_REPLAY, f"#case={case.id}")
    threshold = APPS.about.provenance.settings["decline_below"]
    expect(page.locator("#story")).to_contain_text(f"it declines below {threshold}.")
    expect(page.locator("#click-loupe figcaption")).to_contain_text("not clicked")
    expect(page.locator("#frame .pin use:not([href='#pin-declined'])")).to_have_count(0)
    expect(page.locator(".legend")).to_contain_text(re.compile("declined.*attention.*candidate"))


@pytest.mark.parametrize(("width", "height"), [(390, 720), (1280, 800)])
def test_a_linked_case_its_click_and_badge_1_are_in_view(page, visit, width, height):
    page.set_viewport_size({"width": width, "height": height})
    visit(APPS_REPLAY, f"#case={APPS.cases[-1].id}")
    expect(page.locator("#frame")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate(EACH_CASE, [case.id for case in APPS.cases if case.candidates]) == []


def test_a_readout_does_not_swap_the_case_silently(page, visit):
    visit(REPLAY, "#readout=max_patch&outcome=miss&agreement=some+right")
    case = page.locator("#case")
    expect(page.locator("#story")).not_to_be_empty()
    first = case.get_attribute("data-id")
    visit(REPLAY, f"#case={first}&readout=max_patch&outcome=miss")
    page.get_by_role("radio", name="Connected region").check()
    expect(page.locator("#selection")).to_contain_text("this one is outside the filters")
    expect(case).to_have_attribute("data-id", first)
    page.get_by_role("radio", name="Highest patch").check()
    expect(page.locator("#selection")).not_to_contain_text("outside")
    expect(case).to_have_attribute("data-id", first)


def test_focus_goes_to_the_case_after_a_tile_or_clearing_filters(page, visit):
    visit(REPLAY, "#view=sheet")
    page.locator(".tiles a").nth(3).press("Enter")
    expect(page.locator("#case-instruction")).to_be_focused()
    page.get_by_label("Search instructions").fill("nothing says this")
    expect(page.get_by_label("Search instructions")).to_be_focused()
    page.locator("#no-match button").press("Enter")
    expect(page.locator("#case-instruction")).to_be_focused()


def test_a_wide_font_scrolls_the_tables_and_not_the_page(browser, site):
    def is_shaded(scroller):
        picture = Image.open(io.BytesIO(scroller.screenshot())).convert("L")
        return picture.getpixel((picture.width - 2, 1)) < 220

    with browser.new_context(viewport={"width": 320, "height": 720}, bypass_csp=True) as context:
        page = context.new_page()
        for name in ("method.html", "review.html"):
            page.goto((site / name).as_uri())
            page.add_style_tag(content='body { font-family: "DejaVu Sans", Verdana }')
            assert page.evaluate("document.documentElement.scrollWidth") == 320
        scroller = page.locator(".scroller").first
        assert is_shaded(scroller)
        page.set_viewport_size({"width": 1280, "height": 720})
        assert not is_shaded(scroller)


def test_the_styles_suit_older_browsers(page, site, visit):
    styles = next(site.glob("assets/site.*.css")).read_text()
    assert ": light-dark(" not in styles
    assert styles.count(" user-select:") == styles.count("-webkit-user-select:")
    visit("method.html")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 27)")
