import random
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from site_builder import api
from site_builder.checks import visits
from site_builder.checks.run import check_site
from site_builder.checks.views import View
from site_builder.report.build import KINDS
from tests.made_logs import row, scattered_rows, write_lines, write_pictures
from tests.report.count_links import followed_counts

HOSTILE = "</script><img src=x onerror=alert(1)>&#\"'|{{7*7}}"
SIZE = (640, 400)
REPLAY = "screenshot-demo.html"


def made_rows(seed, confidence):
    """Every outcome, tags that could be taken for controls, and a few cases of its own."""
    model = random.Random(seed)
    rows = scattered_rows(66, 0.7, seed, [SIZE])[3 * seed :]
    for each in rows:
        number = int(each["image"].removesuffix(".png"))
        each |= {
            "platform": ["web", HOSTILE][number % 2],
            "kind": ["icon", "text", None][number % 3],
            "outcome": number % 2,
            "elements": model.choice("ab"),
            "confidence": None if number == 8 else confidence(model.random()),
            "declined": number % 7 == 0,
            "correct": True,
            "reply": HOSTILE,
        }
    rows[4]["click"] = rows[5]["box"] = None
    rows[9]["click"] = [rows[9]["box"][2] + 2, rows[9]["box"][1]]
    rows[0]["instruction"] = HOSTILE
    return rows


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    images = write_pictures(folder / "images", [f"{n}.png" for n in range(56)], SIZE)
    logs = {
        "small a": made_rows(0, lambda share: share**9),
        f"{HOSTILE}\x0c": made_rows(1, lambda share: -20 * share),
    }
    runs = [
        api.read(write_lines(folder / "log.jsonl", rows), name=name, notes=HOSTILE)
        for name, rows in logs.items()
    ]
    api.build_report(runs, folder / "site", images=images, title=HOSTILE, error_rates=[0.05, 0.7])
    return folder / "site"


def test_every_count_opens_exactly_its_cases(page, report):
    stated, opened = followed_counts(page, report)
    assert opened == stated
    assert len(stated) > 350
    page.goto((report / "cutoffs.html").as_uri())
    unlinked = page.locator("tr:has(th:text-is('All folds')) td:not(:has(a))").all_text_contents()
    assert {text.strip() for text in unlinked} - {"0"} == {"–"}


def test_the_count_of_reworded_cases_opens_them(page, tmp_path):
    runs = [
        api.read(
            write_lines(tmp_path / f"{word}.jsonl", [row(id="a"), row(id="b", instruction=word)])
        )
        for word in ("shut", "quit")
    ]
    api.build_report(runs, tmp_path / "site")
    page.goto((tmp_path / "site/compare.html").as_uri())
    page.get_by_role("table", name="Paired cases").get_by_role("link").last.click()
    expect(page.locator("#position")).to_have_text("1 of 1")
    expect(page.locator("#case-instruction")).to_have_text("“shut”")


def test_hostile_text_is_shown_as_text(page, report):
    for name in ("index.html", "failures.html", "compare.html", "cutoffs.html", REPLAY):
        page.goto((report / name).as_uri())
        expect(page.locator(".brand")).to_have_text(HOSTILE)
        expect(page.locator("[onerror]")).to_have_count(0)
    expect(page.locator("#case-instruction")).to_have_text(f"“{HOSTILE}”")
    expect(page.locator("#case-reply pre")).to_have_text(HOSTILE)
    page.locator("[name=platform]").select_option(HOSTILE)
    expect(page.locator("#position")).to_have_text("1 of 33")
    charts = [ElementTree.parse(file).getroot() for file in report.glob("assets/*.svg")]
    assert len(charts) == 6
    assert not any(element.tag.endswith(("img", "script")) for c in charts for element in c.iter())


def test_a_case_shows_every_runs_click_and_its_own_id(page, report):
    page.goto(f"{(report / REPLAY).as_uri()}#case=12")
    expect(page.locator("#frame .pin")).to_have_count(2)
    page.locator("#case-series a").click()
    expect(page.locator("#case-facts")).to_contain_text("Its id in this run9")


def test_dragging_the_cutoff_moves_the_counts(page, report):
    page.goto((report / "cutoffs.html").as_uri())
    explorer = page.locator(".explorer").first
    plot = explorer.locator(".band").bounding_box()
    page.mouse.move(plot["x"] + plot["width"] / 3, plot["y"] + 50)
    page.mouse.down()
    expect(explorer.locator(".standing")).to_contain_text("clicks in 33% of cases")
    page.mouse.move(plot["x"] + plot["width"] + 30, plot["y"] + 50)
    correct, wrong, review, _ = map(int, explorer.locator(".counts dd").all_inner_texts())
    assert (correct + wrong, review) == (64, 2)
    expect(explorer.locator(".still-wrong a")).to_have_count(8)
    page.mouse.up()
    explorer.locator(".counts a").nth(1).click()
    expect(page.locator("#position")).to_have_text(f"1 of {wrong}")


def test_the_contact_sheet_pages_through_crops_and_can_hide_blanks(page, report):
    requested = set()
    page.on("request", lambda request: requested.add(request.url))
    page.goto(f"{(report / REPLAY).as_uri()}#view=sheet")
    expect(page.locator(".tiles li")).to_have_count(48)
    expect(page.locator(".tiles img").first).to_have_js_property("naturalWidth", 240)
    assert sum("/cases." in address for address in requested) == 1
    absent = page.locator(".tiles li", has_text="No target").count()
    assert sum("/screenshots/" in address for address in requested) <= absent < 48
    page.get_by_role("link", name="Show only the 56 with a screenshot").click()
    expect(page.locator("#sheet .stepper span")).to_have_text("1–48 of 56")
    page.get_by_label("Next page").click()
    expect(page.locator(".tiles li")).to_have_count(8)
    page.locator(".tiles a").first.click()
    expect(page.locator("#case-instruction")).to_have_text("“press 48”")


def test_a_table_copies_as_markdown_with_its_names_unchanged(page, report):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto((report / "failures.html").as_uri())
    page.get_by_role("button", name="Copy as Markdown").nth(1).click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("Table: Outcomes\n\n| Outcome | small a (1 unparsable) | \\<")


def test_a_compact_report_passes_the_browser_checks(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(visits, "VIEWS", [View(320, "dark")])  # One view of six, for speed.
    images = write_pictures(tmp_path / "images", ["a.png"], (2000, 1200))
    rows = [row(confidence=0.9), row(image="b.png", click=[300, 5], confidence=0.2)]
    run = api.read(write_lines(tmp_path / "log.jsonl", rows))
    api.build_report([run], tmp_path / "site", images=images, compact=True)
    record = check_site(browser, tmp_path / "site", tmp_path / "check", KINDS)
    assert record.pages[REPLAY].figures["measured"] == 2
